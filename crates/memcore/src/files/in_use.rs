//! Renames and deletes files that another program may have open for a moment, which Windows does not allow.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::{if_present, with_context};
use crate::platform;

/// The pauses double from a millisecond, so these add up to half a second.
const PAUSES: u32 = 9;

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    let removed = if_present(patiently(|| std::fs::remove_file(path)));
    removed.map(drop).map_err(|error| with_context("remove file", path, &error))
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| std::fs::rename(from, to))
        .map_err(|error| with_context(&format!("rename `{}` to", from.display()), to, &error))
}

/// Tries again while the file seems to be in use. That is told from the system's own error, which `fs_err` hides.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in 0..PAUSES {
        match attempt() {
            Err(error) if platform::may_be_in_use(&error) => {
                std::thread::sleep(Duration::from_millis(1 << pause))
            }
            outcome => return outcome,
        }
    }
    attempt()
}
