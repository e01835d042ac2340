//! Follows the processes that a test has caused. Workers are not its children, so it cannot wait for them.
//!
//! A `Batch` is the processes that were started between one `Home::settle` and the next, and all that they start.

use std::sync::atomic::{AtomicU32, Ordering};

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::{Batch, spawn};
#[cfg(windows)]
pub(crate) use windows::{Batch, spawn};

/// The variable that gives every program the name of its batch.
const BATCH: &str = "TESTKIT_BATCH";

fn new_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("testkit-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}
