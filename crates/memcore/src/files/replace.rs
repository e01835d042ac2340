//! Replaces a file through a sibling and a rename, so that a reader sees the old bytes or the new.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{create_parent, if_present, patiently, remove_if_present, with_context};
use crate::platform::{self, try_lock_readable};
use crate::{Error, Result};

const MAX_LINK_DEPTH: usize = 16;
const MAX_SIBLINGS: usize = 10_000;
/// Windows refuses the name of a file that is being deleted just as it refuses a folder that we may not write.
const MAX_REFUSED_NAMES: usize = 16;

/// Replaces a file that can be made again, without syncing it to disk.
pub fn replace_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut sibling = write_sibling(path, bytes)?;
    patiently(|| rename(&mut sibling, path)).map_err(|error| with_context("replace", path, &error))
}

/// Makes the file hold `new` (`None` removes it), provided that it still holds `expected`.
/// Returns whether it did. The mode, the owner and a symlink to the file are kept.
pub fn replace_unless_changed(path: &Path, expected: Option<&[u8]>, new: Option<&[u8]>) -> Result<bool> {
    ensure_writable(path)?;
    let target = follow_links(path);
    let unchanged = || Ok::<_, io::Error>(if_present(fs_err::read(&target))?.as_deref() == expected);
    let Some(bytes) = new else {
        let unchanged = unchanged()?;
        if unchanged {
            remove_if_present(path)?;
        }
        return Ok(unchanged);
    };
    let mut sibling = write_sibling(&target, bytes)?;
    if let Some(original) = if_present(fs_err::metadata(&target))? {
        fs_err::set_permissions(sibling.path(), original.permissions())?;
        // Only root may give a file away, and for anyone else the owner is already right.
        let _ = platform::copy_owner(&original, sibling.as_file());
    }
    sibling.as_file().sync_all().map_err(|error| with_context("write", &target, &error))?;
    // Compared after the slow sync, to leave another writer the smallest possible window. A program that
    // makes us wait may be such a writer, so each attempt compares again.
    let attempt = || unchanged()?.then(|| rename(&mut sibling, &target)).transpose();
    if patiently(attempt).map_err(|error| with_context("replace", &target, &error))?.is_none() {
        return Ok(false);
    }
    // The file is replaced by now. Reporting a failure would have the caller take back the other half
    // of a move, and some file systems cannot sync a folder at all.
    let _ = target.parent().map(platform::sync_folder);
    Ok(true)
}

/// Fails for a read-only file. A rename would succeed, but the user set that mode to stop changes.
pub fn ensure_writable(path: &Path) -> Result<()> {
    match if_present(fs_err::metadata(path))? {
        Some(metadata) if metadata.permissions().readonly() => Err(Error::ReadOnly(path.to_owned())),
        _ => Ok(()),
    }
}

/// Returns the file that a path leads to. Unlike `canonicalize`, it also follows a link to a missing file.
fn follow_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINK_DEPTH).last().unwrap_or_default()
}

fn write_sibling(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = create_parent(path)?;
    let written =
        new_sibling(folder).and_then(|sibling| sibling.as_file().write_all(bytes).map(|()| sibling));
    written.map_err(|error| with_context("write", path, &error))
}

/// Creates a temporary file, which is locked while in use. Its name is a number and not random, so that the
/// next write in the folder finds and removes what a killed process left, without listing the folder.
fn new_sibling(folder: &Path) -> io::Result<NamedTempFile> {
    for number in 0..MAX_SIBLINGS {
        let name = format!(".memcore-{number}.tmp");
        let path = folder.join(&name);
        if path.symlink_metadata().is_ok_and(|file| file.is_file())
            && let Ok(left) = File::open(&path)
            && try_lock_readable(&left).is_ok()
            && is_at(&left, &path)
        {
            let _ = std::fs::remove_file(&path);
        }
        // Not `tempfile_in`, whose files Windows would go on treating as temporary after the rename.
        let create = |path: &Path| platform::private_file_options().write(true).create_new(true).open(path);
        let mut sibling = match tempfile::Builder::new().prefix(&name).rand_bytes(0).make_in(folder, create) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
            Err(error) if platform::may_be_in_use(&error) && number < MAX_REFUSED_NAMES => continue,
            created => created?,
        };
        let is_taken = matches!(try_lock_readable(sibling.as_file()), Err(TryLockError::WouldBlock));
        if !is_taken && is_at(sibling.as_file(), &path) {
            return Ok(sibling);
        }
        // Before we had the lock, another process took it for a leftover. The name is no longer ours.
        sibling.disable_cleanup(true);
    }
    Err(io::Error::other("its folder is full of .memcore-*.tmp files"))
}

fn is_at(file: &File, path: &Path) -> bool {
    platform::file_number(file)
        .is_ok_and(|open| platform::file_number_at(path).is_ok_and(|named| named == open))
}

/// Not `persist`, which on Windows cannot replace a file that a reader has open.
fn rename(sibling: &mut NamedTempFile, path: &Path) -> io::Result<()> {
    std::fs::rename(sibling.path(), path)?;
    sibling.disable_cleanup(true);
    Ok(())
}
