//! Reads and writes caches, and tells when the file that one was made from has changed.

use std::io;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde::de::DeserializeOwned;

use super::replace_cache;
use crate::platform;

/// A file that changed less than this long ago may change again and keep its modification time.
pub const CLOCK_TICK: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 10 });

/// Reads a JSON cache. A missing or damaged one gives the default value.
pub fn read_cache<T: DeserializeOwned + Default>(path: &Path) -> T {
    serde_json::from_slice(&std::fs::read(path).unwrap_or_default()).unwrap_or_default()
}

/// Writes a cache, unless it already holds these bytes.
pub fn update_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { replace_cache(path, bytes) }
}

/// Returns a text that changes whenever the file does: its inode, size and modification time.
pub fn stamp(file: &std::fs::Metadata) -> String {
    let time = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{}:{}:{}.{}", platform::generation(file), file.len(), time.as_secs(), time.subsec_nanos())
}

/// Returns the `stamp` of a path, which is empty if there is no such file.
pub fn stamp_of(path: &Path) -> String {
    path.metadata().map(|file| stamp(&file)).unwrap_or_default()
}

/// Tells whether a file's stamp differs from `since`. A deleted file counts as unchanged.
pub fn has_changed(path: &Path, since: &str) -> bool {
    path.metadata().is_ok_and(|file| stamp(&file) != since)
}

/// Returns the modification time in a stamp, in seconds and nanoseconds.
pub fn stamp_time(stamp: &str) -> Option<(i64, u32)> {
    let (seconds, nanoseconds) = stamp.rsplit(':').next()?.split_once('.')?;
    seconds.parse().ok().zip(nanoseconds.parse().ok())
}
