//! One function for each thing that a user can do. The command line, the viewer and the MCP server all call these.

mod backfill;
mod brief;
mod entries;
mod error;
mod expand;
mod extract;
mod index;
mod preferences;
mod recharge;
mod search;
mod skills;
mod stats;
mod timeline;
mod transfer;

pub use backfill::{Estimate, backfill, estimate_backfill};
pub use brief::brief;
pub use entries::{
    archive, compact_archive, forget, forget_copy, plan_purge, purge, remember, restore, reword, session_ids,
    set_copy_pinned, set_pinned, undo,
};
pub use error::{Error, Result};
pub use expand::{Expansion, expand};
pub use extract::{Preview, Verdict, choose_session, extract, preview_extraction};
pub use index::index_all;
pub use memstore::Context;
pub use memstore::Error as StoreError;
pub use memstore::db::{Actor, Line, SharingStatus, State, Summary, rescue_database};
pub use memstore::edit::{
    EntryView, FileView, HistoryItem, Note, Provenance, Step, WhichCopy, archive_view, history, index_view,
    steps, why,
};
pub use memstore::erase::{ErasedPassage, PurgePlan, Target, text_of};
pub use memstore::ingest::all_projects;
pub use memstore::transfer::export;
pub use memworker::cleanup::{Cleaned, Options as CleanUpOptions, clean_up};
pub use memworker::maintenance::maintain;
pub use memworker::queue::{Outcome, Report, flush, serve};
pub use memworker::sharing::{check as check_service, follow_settings, pending_withdrawals, sync};
pub use preferences::preferences;
pub use recharge::refresh_session_notes;
pub use search::{Hit, Kind, Results, Search, parse_since, search};
pub use skills::{dismiss_skill, find_skill, install_skill, skills};
pub use stats::{FileStats, QueuedJob, Stats, stats, usage_by_day};
pub use timeline::timeline;
pub use transfer::{ImportOptions, ImportReport, import, merge_folder};
