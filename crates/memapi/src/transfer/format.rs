//! The export file. A later version may add fields, and raises `VERSION` only when an older one would misread it.

use std::collections::BTreeSet;

use memcore::Time;
use memstore::db::Record;
use serde::{Deserialize, Serialize};

pub(super) const NAME: &str = "memcore-export";
pub(super) const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Export {
    pub(super) format: String,
    pub(super) version: u64,
    pub(super) exported_at: Time,
    /// Unset, the one project goes into whichever imports it.
    pub(super) all_projects: bool,
    pub(super) global: Vec<Entry>,
    #[serde(default)]
    pub(super) global_index: String,
    pub(super) projects: Vec<ProjectMemory>,
    /// Unset in an export of version 0.1.0, whose keys do not tell `-d` from `-D`.
    #[serde(default)]
    pub(super) whole_keys: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ProjectMemory {
    pub name: String,
    pub root: String,
    /// Such as `example.com/team/shop`.
    pub remote: Option<String>,
    pub entries: Vec<Entry>,
    /// MEMORY.md as it stands, for its headings and its order.
    #[serde(default)]
    pub index: String,
    /// Topic files and DECISIONS.md.
    pub files: Vec<File>,
    pub imported: Vec<File>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub key: String,
    /// Its lines as they stand. Empty for what was forgotten, deleted or purged.
    pub markdown: String,
    pub pinned: bool,
    pub record: Record,
}

#[derive(Serialize, Deserialize)]
pub(super) struct File {
    pub name: String,
    pub modified: Option<Time>,
    pub text: String,
    /// Hashes of this text, and of those that the file had when it was exported or imported before.
    #[serde(default)]
    pub versions: BTreeSet<String>,
}
