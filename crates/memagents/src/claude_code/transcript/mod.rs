//! Reads Claude Code's transcripts. Lines become records (`record`), which become redacted turns (`parser`).

mod header;
mod injections;
mod parser;
mod planning;
mod prompt_queue;
mod reader;
mod record;
mod rewinds;
mod sender;
mod source;
mod titles;
mod tool_calls;

pub use header::memory_folder_in;
pub use injections::{Cause, Injection, injections};
pub use reader::read_again;
pub use source::{Transcripts, newest};

pub use crate::user_text::author_by_wording;

#[cfg(test)]
mod tests;
