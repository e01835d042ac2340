//! The slow half of memcore: it follows transcripts, asks the model, and changes memory.
//!
//! A sentence travels in one direction: `intake` stores it as a turn, `plan` puts it in a job, which
//! `queue` runs. `learn` shows it to the `model` and checks the answer, and `edit` writes the Markdown.

pub mod brief;
pub mod cleanup;
mod context;
mod conversation;
mod derived;
pub mod edit;
mod error;
mod evidence;
mod git;
pub mod health;
pub mod history;
pub mod installation;
mod intake;
pub mod learn;
mod literals;
pub mod maintenance;
mod model;
mod namesakes;
mod operation;
mod plan;
pub mod queue;
pub mod remote;
pub mod search;
mod session_notes;
pub mod sharing;
mod spend;
pub mod stats;
mod store;
pub mod transfer;

pub use context::Context;
pub use error::{Error, Result};
pub use model::Task;
pub use session_notes::refresh_session_notes;
pub use spend::cap_advice;
