//! Marks an index as damaged, so that the next process builds it again.
//!
//! Checksums cost too much for each query, and tantivy may panic on corrupt bytes. A release
//! build cannot catch a panic, so the marker is written by the panic hook.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, Weak};

use crate::error::{Result, damaged};

const MARKER_FILE: &str = "distrusted";

/// The marker file of each guard. The first use installs the panic hook.
static MARKERS: LazyLock<Mutex<Vec<Weak<PathBuf>>>> = LazyLock::new(|| {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if let Ok(markers) = MARKERS.lock() {
            markers.iter().filter_map(Weak::upgrade).for_each(|marker| write_marker(&marker));
        }
        report(panic);
    }));
    Mutex::default()
});

/// Marks the index as damaged if any thread panics while the guard is alive.
pub(crate) struct CorruptionGuard {
    marker: Arc<PathBuf>,
}

impl CorruptionGuard {
    /// Starts guarding an index, or fails if it is already marked as damaged.
    pub fn new(folder: &Path) -> Result<Self> {
        let marker = Arc::new(folder.join(MARKER_FILE));
        if marker.exists() {
            return Err(damaged("reading it has failed before"));
        }
        if let Ok(mut markers) = MARKERS.lock() {
            markers.retain(|marker| marker.strong_count() > 0);
            markers.push(Arc::downgrade(&marker));
        }
        Ok(Self { marker })
    }

    /// Marks the index as damaged if reading it failed.
    pub fn check<T>(&self, read: Result<T>) -> Result<T> {
        read.inspect_err(|_| write_marker(&self.marker))
    }
}

/// Writes the marker. If that fails, the daily check still finds the damage.
fn write_marker(marker: &Path) {
    let _ = memcore::files::open_private(marker);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_marks_only_the_indexes_that_are_in_use() {
        let [in_use, closed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let _guard = CorruptionGuard::new(in_use.path()).unwrap();
        drop(CorruptionGuard::new(closed.path()).unwrap());
        assert!(std::panic::catch_unwind(|| panic!("corrupt bytes")).is_err());
        assert!(CorruptionGuard::new(in_use.path()).is_err());
        assert!(CorruptionGuard::new(closed.path()).is_ok());
    }
}
