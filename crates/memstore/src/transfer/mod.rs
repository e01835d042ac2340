//! Writes exports, and turns each source of memory into the plain data that `merge` takes.

mod export;
mod folders;
mod matching;
mod validate;

pub use export::{Export, ExportOptions, FORMAT_NAME, FORMAT_VERSION, export, projects_to_export};
pub(crate) use export::{entries_in, portable, portable_name};
pub use folders::{MAX_MEMORIES, is_markdown, markdown_memories, memory_folder};
pub use matching::match_projects;
pub use validate::validate;
pub(crate) use validate::{is_hash, safe_entries, safe_file, safe_text};
