//! The state that memcore keeps: `state.db`, the Markdown that it describes, and the caches made from both.
//!
//! Each module uses only those before it: `db`, `edit`, `merge`, `ingest`, `sessions`, `caches`, and then
//! `erase`, `undo`, `transfer`, `relink` and `sync`.

pub mod caches;
mod context;
pub mod db;
pub mod edit;
pub mod erase;
mod error;
pub mod git;
pub mod identity;
pub mod ingest;
pub mod instructions;
mod key_collisions;
pub mod merge;
mod notices;
mod open;
mod past_calls;
pub mod relink;
pub mod sessions;
pub mod stale;
pub mod sync;
pub mod transfer;
mod undo;

pub use context::{Context, LockKind};
pub use error::{Error, Result};
pub use past_calls::past_calls;
pub use undo::{Undone, undo};
