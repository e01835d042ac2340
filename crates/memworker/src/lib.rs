//! Runs the jobs in the queue.
//!
//! `intake` has new turns stored, `plan` puts them in a job, and `queue` runs it. `learn` shows them to the
//! model, checks the answer, and changes memory.

pub mod cleanup;
pub mod conversation;
mod error;
mod evidence;
mod handles;
pub mod intake;
pub mod learn;
pub mod maintenance;
mod operation;
pub mod plan;
pub mod queue;
mod refusal;
mod session_notes;
pub mod sharing;
pub mod upkeep;

pub use error::{Error, Result};
