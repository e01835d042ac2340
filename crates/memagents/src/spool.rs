//! Stores the markers that hooks leave for the worker. They are hints: the transcript is the durable record.

use std::io;
use std::path::PathBuf;

use memcore::{Environment, Layout, Project, SessionId, Time, files};
use serde::{Deserialize, Serialize};

use crate::Agent;
use crate::claude_code::account::Account;

const WAITING: &str = "json";
const CLAIMED: &str = "claimed";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Started,
    Resumed,
    Changed,
    Compacting,
    Ended,
    CleanUpDue,
}

/// An event of a session, with all that depends on its environment: the worker may have another one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marker {
    pub event: Event,
    pub at: Time,
    #[serde(default)]
    pub agent: Agent,
    pub session: SessionId,
    pub transcript: PathBuf,
    pub project: Project,
    /// The stored text of an [`Account`].
    #[serde(rename = "provider")]
    pub account: String,
    pub attended: bool,
    pub opted_out: bool,
    /// Whether MEMORY.md existed. One that appears later does not predate us.
    pub had_memory: bool,
}

impl Marker {
    pub fn new(
        event: Event,
        session: SessionId,
        (agent, transcript): (Agent, PathBuf),
        account: Account,
        project: Project,
        environment: &Environment,
    ) -> Self {
        Self {
            event,
            at: environment.now(),
            agent,
            session,
            transcript,
            had_memory: project.memory_file().exists(),
            project,
            account: account.into_stored(),
            attended: environment.session_attended(),
            opted_out: environment.session_opted_out(),
        }
    }

    /// Writes the marker. A session has one file for each event, so the spool stays small without a worker.
    pub fn post(&self, layout: &Layout) -> io::Result<()> {
        // An opt-out has its own name, so that no later marker can overwrite it.
        let opt_out = if self.opted_out { "-out" } else { "" };
        let name = format!("{}-{:?}{opt_out}.{WAITING}", self.session, self.event);
        files::replace_cache(&layout.spool().join(name), &serde_json::to_vec(self)?)
    }
}

/// A marker that has been set apart from new ones. If it is not finished, it is claimed again.
pub struct Claim {
    /// `None` when the file is damaged.
    pub marker: Option<Marker>,
    path: PathBuf,
}

impl Claim {
    pub fn finish(self) -> io::Result<()> {
        files::remove_if_present(&self.path)
    }
}

pub fn is_empty(layout: &Layout) -> bool {
    let mut entries = std::fs::read_dir(layout.spool()).into_iter().flatten().flatten();
    !entries.any(|entry| [WAITING, CLAIMED].iter().any(|state| files::has_extension(&entry.path(), state)))
}

/// Claims every marker, oldest first. Only one process may do so at a time.
pub fn claim_all(layout: &Layout) -> io::Result<Vec<Claim>> {
    let in_state = |state| {
        let paths = files::list(&layout.spool())?.into_iter();
        io::Result::Ok(paths.filter(move |path| files::has_extension(path, state)))
    };
    for path in in_state(WAITING)? {
        files::rename(&path, &path.with_extension(CLAIMED))?;
    }
    // A hook may have run before projects had keys of their own.
    let keyed = |marker: Marker| Marker { project: marker.project.with_own_key(layout), ..marker };
    let read = |path: PathBuf| Claim {
        marker: fs_err::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()).map(keyed),
        path,
    };
    let mut claims: Vec<Claim> = in_state(CLAIMED)?.map(read).collect();
    claims.sort_by_key(|claim| claim.marker.as_ref().map(|marker| marker.at));
    Ok(claims)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_without_an_agent_is_claude_codes() {
        let released = serde_json::json!({
            "event": "ended", "at": "2026-01-02T03:04:05Z", "session": "00000003-0000-4000-8000-000000000000",
            "transcript": "/t.jsonl", "project": {"root": "/shop", "directory": "/shop", "memory": "/m"},
            "provider": "e3b0c44298fc1c14", "attended": true, "opted_out": false, "had_memory": false,
        });
        let marker: Marker = serde_json::from_value(released).unwrap();
        assert_eq!((marker.agent, marker.account.as_str()), (Agent::ClaudeCode, "e3b0c44298fc1c14"));
    }
}
