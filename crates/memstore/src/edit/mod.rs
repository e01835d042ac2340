//! Changes memory in transactions: each is drafted, recorded, and only then written.

mod change;
mod commit;
mod companions;
mod copies;
mod dropped;
mod entries;
mod history;
mod imports;
mod ledger;
mod masks;
pub(crate) mod news;
mod publish;
mod reword;
mod stale;
mod user;
pub(crate) mod view;

pub use change::Change;
pub use commit::recover;
pub use copies::WhichCopy;
pub use entries::NewEntry;
pub use history::{HistoryItem, Step, history, steps};
pub(crate) use imports::import_folders;
pub use imports::{imported_names, service_copy};
pub use ledger::notice_other_writers;
pub(crate) use publish::publish_missing;
pub use reword::{Current, archive, forget_copy, reword};
pub use stale::stale_paths;
pub use user::{Note, compact_archive, remember, restore, set_copy_pinned, set_pinned};
pub use view::{EntryView, FileView, Provenance, archive_view, index_view, why};
