//! Implements Claude Code's formats: its transcripts, its hooks, its accounts and its plugins.

pub mod account;
mod hooks;
pub mod legacy;
mod tools;
pub mod transcript;

pub(crate) use hooks::Hooks;
pub(crate) use transcript::Transcripts;
