//! Files that can be made again, and telling when they must be.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::replace_cache;

/// A file or folder that changed this lately may change again without its time moving.
pub const CLOCK_TICK: Duration = Duration::from_millis(10);

/// A missing or damaged cache is an empty one.
pub fn read_cache<T: DeserializeOwned + Default>(path: &Path) -> T {
    serde_json::from_slice(&std::fs::read(path).unwrap_or_default()).unwrap_or_default()
}

/// Writes only what differs.
pub fn update_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { replace_cache(path, bytes) }
}

/// Changes whenever the file does.
pub fn stamp(file: &std::fs::Metadata) -> String {
    format!("{}:{}:{}.{}", file.ino(), file.len(), file.mtime(), file.mtime_nsec())
}

/// Empty for a file that is not there.
pub fn stamp_of(path: &Path) -> String {
    path.metadata().map(|file| stamp(&file)).unwrap_or_default()
}

/// A file that is gone has nothing new to read, so it counts as unchanged.
pub fn has_changed(path: &Path, since: &str) -> bool {
    path.metadata().is_ok_and(|file| stamp(&file) != since)
}

/// The time of the change that a stamp stands for, in seconds and nanoseconds.
pub fn stamp_time(stamp: &str) -> Option<(i64, u32)> {
    let (seconds, nanoseconds) = stamp.rsplit(':').next()?.split_once('.')?;
    seconds.parse().ok().zip(nanoseconds.parse().ok())
}
