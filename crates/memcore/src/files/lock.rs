//! Kernel locks, which a crash releases.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use super::{if_present, naming, open_private};

#[must_use = "the lock is released when this is dropped"]
pub struct Lock(Option<File>);

impl Lock {
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = open_private(path)?.into_file();
        file.lock().map_err(|error| naming("lock", path, &error))?;
        Ok(Self(Some(file)))
    }

    /// Waits for whoever holds it to write, and needs no write access itself. A missing file has no holder.
    pub fn wait_shared(path: &Path) -> io::Result<Self> {
        let file = if_present(fs_err::File::open(path))?.map(fs_err::File::into_file);
        file.iter().try_for_each(File::lock_shared).map_err(|error| naming("lock", path, &error))?;
        Ok(Self(file))
    }

    /// `None` when another process holds it.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let file = open_private(path)?.into_file();
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(Some(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(naming("lock", path, &error)),
        }
    }

    /// Whether the file is gone, as when the user deletes our whole folder.
    pub fn is_orphaned(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        self.0.as_ref().and_then(|file| file.metadata().ok()).is_none_or(|metadata| metadata.nlink() == 0)
    }
}
