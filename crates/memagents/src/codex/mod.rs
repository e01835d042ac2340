//! Implements Codex's formats: its hooks, and its transcripts, which it calls rollouts.

mod hooks;
mod meta;
mod parser;
mod patch;
mod prompt;
mod reader;
mod rollout;
mod script;
mod source;
mod tool_calls;

pub(crate) use hooks::Hooks;
pub use hooks::{HOOK_MARK, HOOKS_FILE, is_second_copy};
pub(crate) use source::Transcripts;

#[cfg(test)]
mod tests;
