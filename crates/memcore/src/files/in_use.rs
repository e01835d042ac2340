//! Renames, deletes and shortens files that another program may have open for a moment, which Windows does not allow.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::{if_present, with_context};
use crate::platform;

/// The pauses double from a millisecond, so these add up to half a second.
static PAUSES: AtomicU32 = AtomicU32::new(9);

/// Makes this process give up on a file in use after a few milliseconds, as a hook must.
pub fn give_up_early() {
    PAUSES.store(3, Ordering::Relaxed);
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    let removed = if_present(patiently(|| std::fs::remove_file(path)));
    removed.map(drop).map_err(|error| with_context("remove file", path, &error))
}

/// Removes a folder with all that is in it, and returns whether it was there.
pub fn remove_folder(folder: &Path) -> io::Result<bool> {
    let removed = if_present(patiently(|| std::fs::remove_dir_all(folder)));
    removed.map(|removed| removed.is_some()).map_err(|error| with_context("remove directory", folder, &error))
}

/// Shortens a file that is longer than this. Windows does not let a handle that appends do it.
pub fn truncate(path: &Path, length: u64) -> io::Result<()> {
    if fs_err::metadata(path)?.len() <= length {
        return Ok(());
    }
    patiently(|| std::fs::File::options().write(true).open(path)?.set_len(length))
        .map_err(|error| with_context("shorten", path, &error))
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| std::fs::rename(from, to))
        .map_err(|error| with_context(&format!("rename `{}` to", from.display()), to, &error))
}

/// Tries again while the file seems to be in use. That is told from the system's own error, which `fs_err` hides.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in 0..PAUSES.load(Ordering::Relaxed) {
        match attempt() {
            Err(error) if platform::may_be_in_use(&error) => {
                std::thread::sleep(Duration::from_millis(1 << pause))
            }
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(windows)]
#[cfg(test)]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_that_a_scanner_holds_is_tried_again_and_one_that_stays_held_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("MEMORY.md");
        std::fs::write(&path, "old").unwrap();
        let mut scanner = Some(std::fs::File::options().read(true).share_mode(1).open(&path).unwrap());
        assert!(crate::files::replace_unless_changed(&path, Some(b"old"), Some(b"new")).is_err());
        assert_eq!(crate::files::list(folder.path()).unwrap(), [&*path]);
        patiently(|| std::fs::remove_file(&path).inspect_err(|_| scanner = None)).unwrap();
        assert!(scanner.is_none() && !path.exists());
    }
}
