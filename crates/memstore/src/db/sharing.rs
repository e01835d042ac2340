//! Stores what has passed between each project and the team's service.

use std::collections::BTreeMap;

use memcore::{Project, Time};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Store;
use super::columns::{Json, json};
use crate::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Push {
    /// The service's id for it.
    pub hash: String,
    pub stage: PushStage,
    /// A fingerprint of the text before it was shortened, which shows when its topic file has changed.
    #[serde(default)]
    pub fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PushStage {
    /// It may have arrived.
    Sending,
    /// The same, for one that we had withdrawn.
    Resending,
    Sent,
    /// The service had it from someone else, or has deleted it. It is not ours to withdraw.
    Declined,
    Withdrawn,
}

impl Push {
    pub fn may_be_there(&self) -> bool {
        !matches!(self.stage, PushStage::Declined | PushStage::Withdrawn)
    }

    pub fn is_under_way(&self) -> bool {
        matches!(self.stage, PushStage::Sending | PushStage::Resending)
    }
}

/// How the last attempt went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SharingStatus {
    pub tried_at: Option<Time>,
    /// When the copy was made.
    pub pulled_at: Option<Time>,
    pub protocol: Option<String>,
    /// The service's tag for the project.
    pub known_as: String,
    /// How many memories the copy has.
    pub memories: usize,
    pub pushed: usize,
    pub withdrawn: usize,
    /// Pushes and withdrawals that are not done yet.
    pub waiting: usize,
    /// Entries that stay here, being from before push was switched on.
    pub older: usize,
    pub error: Option<String>,
    /// Warnings, and the limits that left something out.
    pub notes: Vec<String>,
}

pub struct SharedProject {
    pub project: Project,
    pub push_since: Option<Time>,
    pub status: SharingStatus,
}

impl Store {
    pub fn shared_projects(&self) -> Result<Vec<SharedProject>> {
        self.all("SELECT * FROM shared_projects", [], read_shared_project)
    }

    pub fn shared_project(&self, project: &Project) -> Result<Option<SharedProject>> {
        self.one("SELECT * FROM shared_projects WHERE project_key = ?", [project.key()], read_shared_project)
    }

    pub fn set_push_since(&self, project: &Project, since: Option<Time>) -> Result<()> {
        let sql = "INSERT INTO shared_projects (project_key, project, push_since) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET project = ?2, push_since = ?3";
        self.execute(sql, params![project.key(), Json(project), since]).map(drop)
    }

    pub fn set_sharing_status(&self, project: &Project, status: &SharingStatus) -> Result<()> {
        let sql = "UPDATE shared_projects SET status = ? WHERE project_key = ?";
        self.execute(sql, params![Json(status), project.key()]).map(drop)
    }

    /// Forgets that the project is shared. Its pushes stay on record, so that they can still be withdrawn.
    pub fn stop_sharing(&self, project: &Project) -> Result<()> {
        self.execute("DELETE FROM shared_projects WHERE project_key = ?", [project.key()]).map(drop)
    }

    /// Returns the pushes by entry key.
    pub fn pushes(&self, project: &Project) -> Result<BTreeMap<String, Push>> {
        let sql = "SELECT key, push FROM pushes WHERE project_key = ?";
        let pushes = self.all(sql, [project.key()], |row| Ok((row.get("key")?, json(row, "push")?)))?;
        Ok(pushes.into_iter().collect())
    }

    pub fn rename_push(&self, project: &Project, key: &str, new_key: &str) -> Result<()> {
        let sql = "UPDATE pushes SET key = ? WHERE project_key = ? AND key = ?";
        self.execute(sql, params![new_key, project.key(), key]).map(drop)
    }

    pub fn set_push(&self, project: &Project, key: &str, push: &Push) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO pushes VALUES (?, ?, ?)";
        self.execute(sql, params![project.key(), key, Json(push)]).map(drop)
    }
}

pub(super) fn read_shared_project(row: &Row) -> rusqlite::Result<SharedProject> {
    Ok(SharedProject {
        project: json(row, "project")?,
        push_since: row.get("push_since")?,
        status: json(row, "status")?,
    })
}
