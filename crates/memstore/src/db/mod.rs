//! Reads and writes `state.db`. All SQL is here, with one file for each group of tables.
//!
//! Only SQLite may open the database or its side files. Closing any other descriptor of one of them drops
//! every POSIX lock that this process has on it, and another process may then delete the live log.

mod changes;
mod columns;
mod conversations;
mod counters;
mod forgotten;
mod identities;
mod jobs;
mod key_collisions;
mod memory_files;
mod open;
mod properties;
mod proposals;
mod record;
mod relinks;
mod rescue;
mod salvage;
mod scrub;
mod session_lists;
mod sessions;
mod sharing;
mod spend;
mod store;
mod summary;
mod syncing;
mod titles;
mod turns;
mod typed_messages;
mod watermarks;
mod write_set;

pub use changes::StoredChange;
pub use conversations::StoredTurn;
pub use counters::Counter;
pub use forgotten::Forgetting;
pub(crate) use forgotten::tombstones;
pub use identities::Place;
pub use jobs::{Job, JobKind, MaintenanceTask, Span, WorkCounts};
pub use open::{database_damage, rescue_database};
pub use properties::Property;
pub use proposals::{Action, Proposal, ProposalChange};
pub use record::{Departure, Origin, Record, State, UserChoice};
pub use sessions::Session;
pub use sharing::{Push, PushStage, SharingStatus};
pub use spend::{DayUsage, Pause, Usage};
pub use store::Store;
pub use summary::{Actor, Line, Summary, Verb};
pub use syncing::{OwnSession, SessionState};
pub use watermarks::Watermarks;
pub use write_set::{RecordChange, Relink, WriteSet};
