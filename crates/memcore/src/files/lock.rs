//! Takes file locks. The kernel releases them after a crash.

use std::fs::TryLockError;
use std::io;
use std::path::Path;

use fs_err::File;

use super::{if_present, open_private, with_context};
use crate::platform;

#[must_use = "the lock is released when this is dropped"]
pub struct Lock(Option<File>);

impl Lock {
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = open_private(path)?;
        file.lock()?;
        Ok(Self(Some(file)))
    }

    /// Waits for a shared lock, which needs no write access. A missing file is not locked.
    pub fn wait_shared(path: &Path) -> io::Result<Self> {
        let file = if_present(File::open(path))?;
        file.iter().try_for_each(File::lock_shared)?;
        Ok(Self(file))
    }

    /// Takes the lock, or returns `None` if another process holds it.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let file = open_private(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(Some(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(with_context("lock", path, &error)),
        }
    }

    /// Tells whether the lock file was deleted, as when the user deletes our whole folder.
    pub fn is_orphaned(&self) -> bool {
        self.0.as_ref().is_none_or(|file| platform::is_unlinked(file.file()).unwrap_or(true))
    }
}
