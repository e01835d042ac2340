//! Keeps the search index in step with `state.db` and the Markdown.

mod fixes;
mod markdown;
mod overlay;
mod sources;
pub mod turns;
mod update;

pub use update::{Coverage, check, read, update};
