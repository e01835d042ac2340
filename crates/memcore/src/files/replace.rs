//! Replaces a file through a sibling and a rename, so that a reader sees the old bytes or the new.

use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{create_parent, if_present, naming, remove_if_present};
use crate::{Error, Result};

const MAX_LINK_DEPTH: usize = 16;

/// For files that can be made again: nothing is synced.
pub fn replace_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    rename(write_sibling(path, bytes)?, path)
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
    let sibling = write_sibling(&target, bytes)?;
    if let Some(original) = if_present(fs_err::metadata(&target))? {
        fs_err::set_permissions(sibling.path(), original.permissions())?;
        // Only root may give a file away, and for anyone else the owner is already right.
        let _ = fchown(sibling.as_file(), Some(original.uid()), Some(original.gid()));
    }
    sibling.as_file().sync_all().map_err(|error| naming("write", &target, &error))?;
    // Compared after the slow sync, to leave another writer the smallest possible window.
    if !unchanged()? {
        return Ok(false);
    }
    rename(sibling, &target)?;
    fs_err::File::open(create_parent(&target)?)?.sync_all()?;
    Ok(true)
}

/// A rename would get past a read-only mode, but the user set that mode to stop changes.
pub fn ensure_writable(path: &Path) -> Result<()> {
    match if_present(fs_err::metadata(path))? {
        Some(metadata) if metadata.permissions().readonly() => Err(Error::ReadOnly(path.to_owned())),
        _ => Ok(()),
    }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINK_DEPTH).last().unwrap_or_default()
}

fn write_sibling(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = create_parent(path)?;
    let write = || {
        let mut sibling = tempfile::Builder::new().prefix(".memcore-").suffix(".tmp").tempfile_in(folder)?;
        sibling.as_file_mut().write_all(bytes)?;
        Ok(sibling)
    };
    write().map_err(|error| naming("write", path, &error))
}

fn rename(sibling: NamedTempFile, path: &Path) -> io::Result<()> {
    sibling.persist(path).map(drop).map_err(|failure| naming("replace", path, &failure.error))
}
