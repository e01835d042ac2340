//! Describes all that a change writes. It is stored, so that the change can be finished after a crash, and undone.

use std::path::{Path, PathBuf};

use memcore::memory::{FileEdits, Scope};
use memcore::{Project, SessionId};
use serde::{Deserialize, Serialize};

use super::{Forgetting, ProposalChange, Record};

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

/// Says what `relink` has moved from a project's old folder to its new one, besides files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relink {
    pub from: Project,
    pub to: Project,
    /// Each file or folder of the old project, with that of the new one.
    pub paths: Vec<(PathBuf, PathBuf)>,
    /// The ids of the rows that moved, by their table.
    pub rows: Vec<(String, Vec<String>)>,
}

impl Relink {
    pub fn rows_of(&self, table: &str) -> &[String] {
        self.rows.iter().find(|(name, _)| name == table).map_or(&[], |(_, ids)| ids)
    }

    /// Returns where a path of the old project is now. Any other path stays as it is.
    pub(crate) fn moved(&self, path: &Path) -> PathBuf {
        let moved =
            |(old, new): &(PathBuf, PathBuf)| Some(new.iter().chain(path.strip_prefix(old).ok()?).collect());
        self.paths.iter().find_map(moved).unwrap_or_else(|| path.to_owned())
    }

    pub(super) fn reversed(&self) -> Self {
        let paths = self.paths.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
        Self { from: self.to.clone(), to: self.from.clone(), paths, rows: self.rows.clone() }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WriteSet {
    pub files: Vec<FileEdits>,
    pub records: Vec<RecordChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<ProposalChange>,
    pub forgetting: Option<Forgetting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relink: Option<Relink>,
    /// The conversations that came from other machines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrived: Vec<SessionId>,
    /// Earlier changes, and whether each is undone from now on.
    pub undone: Vec<(i64, bool)>,
    /// Purges and withdrawals keep no copy of what they remove.
    pub irreversible: bool,

    // The rest is needed only until the change is complete.
    pub snapshots: Vec<(PathBuf, String)>,
    pub finished_job: Option<i64>,
    pub left_off: Option<(SessionId, String, Vec<String>)>,
    pub deleted_changes: Vec<i64>,
    /// A memory file, and its versions after a sync, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync_state: Option<(PathBuf, String)>,
}

impl WriteSet {
    /// Points a change at its project's new place, so that it can still be undone and purged there.
    pub(super) fn follow(&mut self, relink: &Relink) {
        let earlier = self.relink.as_mut().map(|earlier| {
            earlier.to = relink.to.clone();
            &mut earlier.paths
        });
        let paths = (self.files.iter_mut().map(|file| &mut file.path))
            .chain(self.records.iter_mut().map(|record| &mut record.file))
            .chain(earlier.into_iter().flatten().map(|(_, path)| path));
        paths.for_each(|path| *path = relink.moved(path));
        let own = self.proposals.iter_mut().filter(|change| !change.project_key.is_empty());
        own.for_each(|change| change.project_key = relink.to.key());
        self.forgetting.iter_mut().for_each(|forgetting| forgetting.project_key = relink.to.key());
    }
}
