//! Changes memory in transactions: each is drafted, recorded, and only then written.

mod attachments;
mod change;
mod commit;
mod copies;
mod entries;
mod history;
mod masks;
mod pins;
mod publish;
mod records;
mod reword;
mod snapshot;
mod user;
pub(crate) mod view;

pub use change::Change;
pub use commit::recover;
pub use copies::WhichCopy;
pub use entries::NewEntry;
pub use history::{HistoryItem, Step, history, steps};
pub(crate) use publish::publish_missing;
pub use reword::{Current, archive, forget_copy, reword};
pub use snapshot::{Snapshot, record_outside_edits};
pub use user::{Note, compact_archive, remember, restore, set_copy_pinned, set_pinned};
pub use view::{EntryView, FileView, Provenance, archive_view, index_view, why};

pub use crate::stale::stale_paths;
pub use snapshot::record_outside_edits as notice_other_writers;
