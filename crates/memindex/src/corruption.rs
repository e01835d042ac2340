//! Marks an index as damaged, so that the next process builds it again.
//!
//! Checksums cost too much for each query, and tantivy may panic on corrupt bytes. A release
//! build cannot catch a panic, so the marker is written by the panic hook.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};

use crate::error::{Result, damaged};

const MARKER_FILE: &str = "distrusted";

/// The marker file of each guard that is alive.
static MARKERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Marks the index as damaged if any thread panics while the guard is alive.
pub(crate) struct CorruptionGuard {
    marker: PathBuf,
}

impl CorruptionGuard {
    /// Starts guarding an index, or fails if it is already marked as damaged.
    pub fn new(folder: &Path) -> Result<Self> {
        let marker = folder.join(MARKER_FILE);
        if marker.exists() {
            return Err(damaged("reading it has failed before"));
        }
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                MARKERS
                    .lock()
                    .iter()
                    .flat_map(|markers| markers.iter())
                    .for_each(|marker| write_marker(marker));
                report(panic);
            }));
        });
        if let Ok(mut markers) = MARKERS.lock() {
            markers.push(marker.clone());
        }
        Ok(Self { marker })
    }

    /// Marks the index as damaged if reading it failed.
    pub fn check<T>(&self, read: Result<T>) -> Result<T> {
        read.inspect_err(|_| write_marker(&self.marker))
    }
}

impl Drop for CorruptionGuard {
    fn drop(&mut self) {
        if let Ok(mut markers) = MARKERS.lock()
            && let Some(at) = markers.iter().position(|marker| *marker == self.marker)
        {
            markers.swap_remove(at);
        }
    }
}

/// Writes the marker. If that fails, the daily check still finds the damage.
fn write_marker(marker: &Path) {
    let _ = memcore::files::open_private(marker);
}
