//! The memory files: any Markdown, read as entries and changed only where we mean to.

pub mod archive;
pub mod decisions;
mod document;
mod draft;
mod entry;
pub mod folder;
pub mod journal;
mod key;
mod load;
mod observed;
mod placement;
mod replay;
mod retired;
pub mod topic;

pub use document::Document;
pub use draft::{Draft, Edit, FileEdits};
pub use entry::{Category, Entry, PIN, Scope, entry_line, is_block, without_imports};
pub use key::{caseless_key, entry_key, whole_key};
pub use load::{LOAD_LIMIT, Size, loaded_part};
pub use retired::Retired;

#[cfg(test)]
mod tests;
