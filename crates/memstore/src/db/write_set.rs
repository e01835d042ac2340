//! Describes all that a change writes. It is stored, so that the change can be finished after a crash, and undone.

use std::path::PathBuf;

use memcore::SessionId;
use memcore::memory::{FileEdits, Scope};
use serde::{Deserialize, Serialize};

use super::{Forgetting, Record};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordChange {
    pub scope: Scope,
    pub file: PathBuf,
    pub key: String,
    pub before: Option<Record>,
    pub after: Option<Record>,
}

impl RecordChange {
    /// Returns the entry's text, if it was in memory before the change.
    pub fn live_before(&self) -> Option<&str> {
        self.before.as_ref()?.live_text()
    }

    pub fn live_after(&self) -> Option<&str> {
        self.after.as_ref()?.live_text()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WriteSet {
    pub files: Vec<FileEdits>,
    pub records: Vec<RecordChange>,
    pub forgetting: Option<Forgetting>,
    /// Earlier changes, and whether each is undone from now on.
    pub undone: Vec<(i64, bool)>,
    /// Purges and withdrawals keep no copy of what they remove.
    pub irreversible: bool,

    // The rest is needed only until the change is complete.
    pub snapshots: Vec<(PathBuf, String)>,
    pub finished_job: Option<i64>,
    pub left_off: Option<(SessionId, String, Vec<String>)>,
    pub deleted_changes: Vec<i64>,
}
