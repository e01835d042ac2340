//! Finds what HEAD points to in a repository that keeps its refs in binary tables.

use std::io::Read;
use std::path::Path;

use super::varint::read_varint;

/// What the HEAD file holds in such a repository.
pub(super) const PLACEHOLDER: &str = "refs/heads/.invalid";
/// The file that lists the tables, the oldest first.
pub(super) const LIST: &str = "reftable/tables.list";
/// Refs are sorted, so only a few such as AUTO_MERGE come before HEAD.
const BYTES_READ: u64 = 4096;

/// Returns the ref that HEAD points to, which is empty on a detached head.
pub(super) fn head(git_folder: &Path, table_list: &str) -> Option<String> {
    let in_table = |name: &str| {
        let path = Some(git_folder.join("reftable").join(name)).filter(|path| path.is_file())?;
        let mut table = Vec::new();
        std::fs::File::open(path).ok()?.take(BYTES_READ).read_to_end(&mut table).ok()?;
        find_head(&table)
    };
    table_list.lines().rev().find_map(in_table)
}

fn find_head(table: &[u8]) -> Option<String> {
    let (header_bytes, hash_bytes) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 => (28, if table.get(24..28)? == b"s256" { 32 } else { 20 }),
        _ => return None,
    };
    let [b'r', high, middle, low] = *table.get(header_bytes..)?.first_chunk()? else { return None };
    let block_end = u32::from_be_bytes([0, high, middle, low]) as usize;
    let mut rest = table.get(header_bytes + 4..block_end.min(table.len()))?;
    let number = |rest: &mut &[u8]| read_varint(|| rest.split_off_first().copied());
    let mut name = Vec::new();
    while name.as_slice() < b"HEAD".as_slice() {
        name.truncate(number(&mut rest)?);
        let length_and_kind = number(&mut rest)?;
        name.extend(rest.split_off(..length_and_kind >> 3)?);
        let _update = number(&mut rest)?;
        let is_symbolic = length_and_kind & 7 == 3;
        let length = if is_symbolic { number(&mut rest)? } else { (length_and_kind & 7) * hash_bytes };
        let value = rest.split_off(..length)?;
        if name == b"HEAD" {
            return Some(if is_symbolic { String::from_utf8_lossy(value).into() } else { String::new() });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn a_damaged_table_names_no_branch(records: Vec<u8>) {
            let table = [b"REFT\x01".as_slice(), &[0; 19], b"r\0\x10\0", &records].concat();
            prop_assert!(super::find_head(&table).is_none());
        }
    }
}
