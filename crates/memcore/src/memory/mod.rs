//! Reads any Markdown file as entries, and edits it without touching the other bytes.

pub mod archive;
pub mod decisions;
mod diff;
mod document;
mod draft;
mod entry;
pub mod folder;
pub mod journal;
mod key;
mod load_limit;
mod placement;
pub(crate) mod redaction;
mod replay;
mod stable_read;
pub mod topic;

pub use document::Document;
pub use draft::{Draft, Edit, FileEdits};
pub use entry::{
    Category, Entry, PIN, Scope, entry_line, is_block, without_imports, without_imports_outside_code,
};
pub use key::{caseless_key, entry_key, whole_key};
pub use load_limit::{LOAD_LIMIT, Size, loaded_part};
pub use stable_read::read_when_stable;

#[cfg(test)]
mod tests;
