//! Adapts each coding agent's formats to memcore.
//!
//! An agent has one module, which implements `TranscriptSource` and `HookDialect`, and one row in `Agent`.
//! `claude_code` also knows the client's accounts, which the model calls need whoever ran a session.

mod agent;
pub mod claude_code;
mod error;
mod hook;
mod jsonl;
mod recharge;
pub mod spool;
mod transcript;
pub mod wake;

pub use agent::Agent;
pub use error::{Error, Result};
pub use hook::{HookDialect, HookEvent, HookInput, Response, StartCause};
pub use recharge::load_recharge;
pub use transcript::{Header, Progress, Reading, TranscriptSource};
