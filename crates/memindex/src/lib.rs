//! Keeps the search index. It holds copies only, and can be built again from `state.db` and the Markdown.
//!
//! tantivy stores the postings and the texts. The scoring is our own, in `rank`, because a turn is
//! scored together with its neighbours without their words being indexed five times over. It also keeps
//! the vectors for search by meaning, but runs no model.

mod chunks;
mod corruption;
mod dates;
mod directory;
mod error;
mod excerpt;
mod exchange;
mod item;
mod names;
mod query;
mod rank;
mod reader;
mod rerank;
mod schema;
mod segment;
mod spelling;
mod term_set;
mod terms;
mod vectors;
mod writer;

pub use dates::When;
pub use error::{Error, Result};
pub use excerpt::Excerpt;
pub use exchange::RestOfExchange;
pub use item::{EntryPlace, Item, Kind, Owner, Role, SessionKind, TITLE_ORIGIN};
pub use query::Query;
pub use rank::{Filter, Meaning};
pub use reader::{Hit, Reader};
pub use rerank::rerank;
pub use term_set::TermSet;
pub use terms::{fold, is_generic, terms_of};
pub use vectors::{Pending, Vectors};
pub use writer::{MAX_PASSAGE_ITEMS, Writer};
