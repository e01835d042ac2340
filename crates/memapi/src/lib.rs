//! One function for each thing that a user can do. The command line, the viewer and the MCP server all call these.
//!
//! Nearly all are methods of [`Memory`]. To add one, start it with `self.stored`, `self.read` or `self.write`.

mod backfill;
mod brief;
mod entries;
mod error;
mod expand;
mod extract;
mod forget;
mod history;
mod jobs;
mod memory;
mod preferences;
mod recall;
mod recharge;
mod reword;
mod rules;
mod search;
mod session_name;
mod sessions;
mod show;
mod skills;
mod spread;
mod stats;
mod suggestions;
mod timeline;
mod transfer;

pub use backfill::Estimate;
pub use entries::Note;
pub use error::{Error, Result};
pub use expand::Expansion;
pub use extract::{Preview, Verdict};
pub use forget::{ForgetOptions, Lookup, ensure_finished};
pub use history::{History, HistoryItem, Step};
pub use jobs::{flush, release_held_events};
pub use memindex::Kind;
pub use memory::Memory;
pub use memrules::{Before, MAX_HELD_PERCENT, Trial, Trigger};
pub use memstore::db::{Actor, Line, SharingStatus, State, Summary};
pub use memstore::edit::WhichCopy;
pub use memstore::erase::{ErasedPassage, PurgePlan, Target};
pub use memworker::Error as Failure;
pub use memworker::cleanup::{Cleaned, Options as CleanUpOptions};
pub use memworker::queue::{Outcome, Report, serve};
pub use recall::Recalled;
pub use recharge::Recharged;
pub use rules::{RuleOrigin, RuleState, RuleView};
pub use search::{Hit, Results, Search};
pub use session_name::SessionName;
pub use sessions::{SessionFilter, SessionView, Sessions};
pub use show::{EntryView, FileView, Provenance};
pub use stats::{FileStats, QueuedJob, Stats};
pub use suggestions::Suggestion;
pub use transfer::{ImportOptions, ImportReport};
