//! Runs the jobs in the queue.
//!
//! `catch_up` has new turns stored, `plan` puts them in a job, and `queue` runs it. `learn` shows them to the
//! model, checks the answer, and changes memory.

mod catch_up;
pub mod cleanup;
pub mod conversation;
pub mod embedding;
mod error;
mod evidence;
pub mod git_sync;
pub mod housekeeping;
pub mod learn;
pub mod maintenance;
mod operation;
pub mod plan;
pub mod queue;
mod refresh;
mod refusal;
pub mod repeats;
mod session_notes;
pub mod sharing;
mod shown_entries;
#[cfg(test)]
mod tests;

pub use catch_up::{CaughtUp, Depth, catch_up};
pub use error::{Error, Result, SwitchedOff};
pub use refresh::refresh;
