//! Changes memory in transactions: each is drafted, recorded, and only then written.

mod attachments;
mod change;
mod commit;
mod copies;
mod entries;
mod find;
mod pins;
mod promotion;
mod proposals;
mod records;
mod reverse;
mod rule_file;
mod snapshot;
mod triggers;
mod waiting;

pub use attachments::is_topic;
pub use change::Change;
pub use commit::recover;
pub use copies::WhichCopy;
pub use entries::NewEntry;
pub use find::{Found, id_matcher};
pub(crate) use pins::without_pin;
pub use snapshot::{Snapshot, record_outside_edits};
pub use triggers::Triggers;
pub use waiting::Waiting;
