//! Tells from git's index whether a path is tracked.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::varint::read_varint;
use crate::files;

/// The sizes of SHA-1 and SHA-256. Git's index does not say which it uses, so both are tried.
const HASH_BYTES: [usize; 2] = [20, 32];
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0xfff;

/// Tells whether git tracks a path or a link or submodule above it. An unreadable index counts as yes.
pub(crate) fn is_tracked(git_folder: &Path, relative: &Path) -> bool {
    // Some file systems ignore case.
    let wanted = files::slashed(relative).into_bytes().to_ascii_lowercase();
    let is_index =
        |path: &&PathBuf| path.ends_with("index") || files::name_of(path).starts_with("sharedindex.");
    let lists = |index: &Path| HASH_BYTES.iter().find_map(|&hash_bytes| search(index, &wanted, hash_bytes));
    let paths = files::list(git_folder).unwrap_or_default();
    paths.iter().filter(is_index).any(|index| !index.is_file() || lists(index).unwrap_or(true))
}

/// Looks for a name. Names are sorted and ours start with a dot, so little of a large index is read.
fn search(index: &Path, wanted: &[u8], hash_bytes: usize) -> Option<bool> {
    let mut reader = BufReader::new(File::open(index).ok()?);
    let [b'D', b'I', b'R', b'C', 0, 0, 0, version @ 2..=4] = bytes(&mut reader)? else { return None };
    let mut name = Vec::new();
    for _ in 0..u32::from_be_bytes(bytes(&mut reader)?) {
        read_entry(&mut reader, version, hash_bytes, &mut name)?;
        let tracked = name.strip_suffix(b"/").unwrap_or(&name).to_ascii_lowercase();
        if matches!(wanted.strip_prefix(tracked.as_slice()), Some([] | [b'/', ..])) {
            return Some(true);
        }
        if name.as_slice() > wanted {
            break;
        }
    }
    Some(false)
}

/// Reads the next entry into `name`, which must hold the previous one: version 4 stores only the difference.
fn read_entry(file: &mut BufReader<File>, version: u8, hash_bytes: usize, name: &mut Vec<u8>) -> Option<()> {
    file.seek_relative((STAT_BYTES + hash_bytes) as i64).ok()?;
    let flags = u16::from_be_bytes(bytes(file)?);
    let more_flag_bytes = if flags & HAS_MORE_FLAGS == 0 { 0 } else { bytes::<2>(file)?.len() };
    let dropped = if version == 4 { read_varint(|| bytes(file).map(|[byte]| byte))? } else { name.len() };
    name.truncate(name.len().checked_sub(dropped)?);
    file.read_until(0, name).ok()?;
    name.pop_if(|last| *last == 0)?;
    if version < 4 {
        let length = STAT_BYTES + hash_bytes + 2 + more_flag_bytes + name.len() + 1;
        file.seek_relative((length.next_multiple_of(8) - length) as i64).ok()?;
    }
    (name.len().min(NAME_LENGTH.into()) == usize::from(flags & NAME_LENGTH)).then_some(())
}

fn bytes<const COUNT: usize>(reader: &mut impl Read) -> Option<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    reader.read_exact(&mut bytes).ok().map(|()| bytes)
}
