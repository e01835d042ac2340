//! Codex and Gemini CLI, through the real binaries.

mod codex_hooks;
mod history;
mod learning;
mod setup;
mod support;

testkit::every_file_is_declared!();
