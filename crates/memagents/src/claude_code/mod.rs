//! Implements Claude Code's formats: its transcripts, its hooks, its accounts and its plugins.

pub mod account;
pub(crate) mod hooks;
pub mod legacy;
mod tools;
pub mod transcript;

pub use hooks::Hooks;
pub use transcript::Transcripts;
