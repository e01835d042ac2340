//! Merges memory from elsewhere into a project.
//!
//! Every source is first turned into plain `Incoming` data. `plan` compares that with the `LocalMemory` and
//! decides what to do, without touching a file. `apply` carries the plan out as one change.

mod apply;
mod apply_files;
mod incoming;
mod lines;
mod local;
mod plan;
mod seen;
#[cfg(test)]
mod tests;
mod texts;

pub use apply::{Merged, merge, preview};
pub(crate) use apply::{commit, draft};
pub(crate) use incoming::parse_entry;
pub use incoming::{ImportedEntry, ImportedFile, Incoming, MergeMode};
pub(crate) use lines::{common_lines, line_hash, merge_lines, says_something};
pub(crate) use local::{REPLACED, copy_id, file_id, import_folders};
pub use local::{imported_names, service_copy};
pub(crate) use seen::{SeenVersions, version_of};
