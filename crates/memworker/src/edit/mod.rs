//! Every change to memory goes through here: drafted in memory, recorded, and only then written.

mod aftermath;
mod change;
mod commit;
mod entries;
mod erase;
mod forget;
mod history;
mod ledger;
mod merge;
mod news;
mod publish;
mod purge;
mod record;
mod reword;
mod summary;
mod undo;
mod user;
mod view;

pub(crate) use aftermath::finish_interrupted;
pub(crate) use change::Change;
pub(crate) use commit::{Effects, recover};
pub(crate) use entries::NewEntry;
pub use forget::{Target, forget};
pub use history::{HistoryItem, Step, history, steps};
pub(crate) use ledger::notice_other_writers;
pub use merge::merge_folder;
pub(crate) use publish::publish_missing;
pub use purge::{Purged, purge};
pub use record::{Origin, Record, State};
pub use reword::{Current, archive, reword};
pub use summary::{Actor, Line, Summary, Verb};
pub(crate) use undo::withdraw;
pub use undo::{Undone, undo};
pub use user::{Note, compact_archive, remember, restore, set_pinned};
pub use view::{EntryView, FileView, Provenance, archive_view, index_view, why};
