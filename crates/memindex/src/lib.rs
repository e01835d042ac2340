//! The search index. It holds copies only, and can be built again from `state.db` and the Markdown.
//!
//! tantivy stores the postings and the texts. The scoring is our own, in `rank`, because a turn is
//! scored together with its neighbours without their words being indexed five times over.

mod dates;
mod distrust;
mod excerpt;
mod failure;
mod item;
mod query;
mod rank;
mod reader;
mod schema;
mod segment;
mod term_set;
mod terms;
mod writer;

pub use dates::parse_since;
pub use excerpt::Excerpt;
pub use failure::error_signature;
pub use item::{Fix, Item, Kind, Owner, Role, SessionKind};
pub use query::Query;
pub use rank::Filter;
pub use reader::{Hit, Reader};
pub use term_set::TermSet;
pub use terms::terms_of;
pub use writer::{MAX_PASSAGE_ITEMS, Writer};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the search index cannot be used ({0}). `claude-memory index --rebuild` builds it again.")]
    Damaged(String),
    #[error(
        "the search index cannot be written ({0}). Check the disk's free space and the folder's permissions."
    )]
    Unwritable(String),
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    // tantivy quotes a whole file when it cannot parse one.
    Error::Damaged(memcore::text::short_line(&cause.to_string(), 120))
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::Unwritable(cause.to_string())
}
