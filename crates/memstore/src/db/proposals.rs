//! Stores the changes to memory that wait for the user's review.

use std::collections::BTreeMap;

use memcore::memory::{Category, Scope, entry_key};
use memcore::{Project, SessionId, Time};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::columns::{Json, json};
use super::{Origin, Store};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Add,
    Replace,
    Merge,
    Archive,
    /// Gives an entry a trigger.
    Trigger,
}

/// One operation of the learning model that has passed its checks. All of its text is redacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub action: Action,
    pub scope: Scope,
    pub session: SessionId,
    pub at: Time,
    /// The keys of the entries that it acts on.
    pub targets: Vec<String>,
    /// The new entry. It is empty for an action that makes none.
    pub text: String,
    pub category: Option<Category>,
    pub detail: String,
    /// The reason for a decision, or for archiving.
    pub why: String,
    pub alternatives: String,
    pub tags: Vec<String>,
    /// The options of each trigger.
    pub triggers: Vec<String>,
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProposalChange {
    /// Is empty for global memory.
    pub project_key: String,
    pub id: String,
    pub before: Option<Proposal>,
    pub after: Option<Proposal>,
}

impl Proposal {
    pub fn new(action: Action, scope: Scope, session: SessionId, at: Time) -> Self {
        Self {
            action,
            scope,
            session,
            at,
            targets: Vec::new(),
            text: String::new(),
            category: None,
            detail: String::new(),
            why: String::new(),
            alternatives: String::new(),
            tags: Vec::new(),
            triggers: Vec::new(),
            origin: None,
        }
    }

    /// Returns the id by which people name it. One that makes an entry has the id of that entry's text.
    pub fn id(&self) -> String {
        match self.action {
            Action::Add | Action::Replace | Action::Merge => self.scope.id(&entry_key(&self.text)),
            Action::Archive => self.scope.id(&format!("archive {}", self.targets.concat())),
            Action::Trigger => self.scope.id(&format!("trigger {}", self.targets.concat())),
        }
    }
}

impl ProposalChange {
    pub(crate) fn new(
        project: &Project,
        before: Option<&Proposal>,
        after: Option<&Proposal>,
    ) -> Option<Self> {
        let either = before.or(after).filter(|_| before != after)?;
        let project_key = if either.scope == Scope::Project { project.key() } else { String::new() };
        Some(Self { project_key, id: either.id(), before: before.cloned(), after: after.cloned() })
    }
}

impl Store {
    /// Returns the proposals for this project's and for the global memory, by their ids.
    pub fn proposals(&self, project: &Project) -> Result<BTreeMap<String, Proposal>> {
        let sql = "SELECT id, proposal FROM proposals WHERE project_key IN ('', ?)";
        let rows = self.all(sql, [project.key()], |row| Ok((row.get("id")?, json(row, "proposal")?)))?;
        Ok(rows.into_iter().collect())
    }

    pub fn change_proposal(
        &self,
        ProposalChange { project_key, id, after, .. }: &ProposalChange,
    ) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?)";
        match after {
            Some(proposal) => self.execute(insert, params![project_key, id, Json(proposal)]),
            None => self.execute("DELETE FROM proposals WHERE project_key = ? AND id = ?", [project_key, id]),
        }
        .map(drop)
    }
}
