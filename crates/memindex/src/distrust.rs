//! Remembers that an index misbehaved, so that the next process builds it again.
//!
//! Checksums cost too much for each query, and tantivy may panic on bytes that have rotted. A release
//! build cannot catch a panic, so the note is left from the panic hook.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};

use crate::{Result, damaged};

const NOTE: &str = "distrusted";

/// One for each `Watch`.
static NOTES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this lives, a panic on any thread counts against the index.
pub(crate) struct Watch {
    note: PathBuf,
}

impl Watch {
    pub fn begin(folder: &Path) -> Result<Self> {
        let note = folder.join(NOTE);
        if note.exists() {
            return Err(damaged("reading it has failed before"));
        }
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                NOTES.lock().iter().flat_map(|notes| notes.iter()).for_each(|note| leave(note));
                report(panic);
            }));
        });
        if let Ok(mut notes) = NOTES.lock() {
            notes.push(note.clone());
        }
        Ok(Self { note })
    }

    pub fn check<T>(&self, read: Result<T>) -> Result<T> {
        read.inspect_err(|_| leave(&self.note))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Ok(mut notes) = NOTES.lock()
            && let Some(at) = notes.iter().position(|note| *note == self.note)
        {
            notes.swap_remove(at);
        }
    }
}

/// If it cannot be written, the daily check still finds the damage.
fn leave(note: &Path) {
    let _ = memcore::files::open_private(note);
}
