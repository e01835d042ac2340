//! Kernel locks, which a crash releases.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use super::{naming, open_private};

#[must_use = "the lock is released when this is dropped"]
pub struct Lock(File);

impl Lock {
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = open_private(path)?.into_file();
        file.lock().map_err(|error| naming("lock", path, &error))?;
        Ok(Self(file))
    }

    /// `None` when another process holds it.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let file = open_private(path)?.into_file();
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(naming("lock", path, &error)),
        }
    }

    /// Whether the file is gone, as when the user deletes our whole folder.
    pub fn is_orphaned(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        self.0.metadata().map_or(true, |metadata| metadata.nlink() == 0)
    }
}
