//! Adapts each coding agent to memcore, so that no other crate needs to know an agent's formats.
//!
//! An agent has one module, which implements `TranscriptSource` and `HookDialect`, and one row in `Agent`.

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
