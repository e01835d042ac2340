//! Keeps the search index in step with `state.db` and the Markdown.

mod embed;
mod markdown;
mod overlay;
mod overview;
mod sources;
pub mod turns;
mod update;

pub use embed::{embed, pending};
pub use update::{Coverage, check, read, update};
