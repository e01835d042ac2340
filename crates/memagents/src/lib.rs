//! Adapts each coding agent's formats to memcore.
//!
//! An agent has one module, which implements `TranscriptSource` and, if we have hooks in it, `HookDialect`.
//! `Agent` chooses among them.
//! `claude_code` also knows the client's accounts, which the model calls need whoever ran a session.

mod agent;
pub mod claude_code;
pub mod codex;
mod error;
mod gemini;
mod generated_text;
pub mod homes;
mod hook;
mod jsonl;
mod recharge;
pub mod spool;
pub mod switch;
mod task_list;
#[cfg(test)]
mod test_reader;
mod transcript;
mod turn_part;
mod user_text;
pub mod wake;

pub use agent::Agent;
pub use error::{Error, Result};
pub use hook::{HookDialect, HookEvent, HookInput, Response, StartCause};
pub use recharge::load_recharge;
pub use transcript::{Header, Progress, Reading, Stay, TranscriptSource};
