//! Reads Claude Code's transcripts. Lines become records (`record`), which become redacted turns (`parser`).

mod generated_text;
mod header;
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
mod user_text;

pub use header::memory_folder_in;
pub use reader::read_again;
pub(crate) use source::Transcripts;
pub use source::newest;
pub use user_text::author_by_wording;
pub(crate) use user_text::own_words;

#[cfg(test)]
mod tests;
