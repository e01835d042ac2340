//! Describes a change for people to read.

use memcore::memory::Scope;
use memcore::{SessionId, Time};
use serde::{Deserialize, Serialize};

/// Says who made a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Learning,
    CleanUp,
    /// The project review, the user profile or skill distillation.
    Maintenance,
    Import,
    /// What came from another of the user's machines.
    Sync,
    /// Through one of our commands.
    User,
    /// Claude, an editor or another tool.
    #[default]
    OtherWriter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Added,
    Replaced,
    Merged,
    Moved,
    Edited,
    Confirmed,
    Pinned,
    Unpinned,
    /// The entry's triggers were set.
    Trigger,
    Restored,
    Archived,
    Removed,
    Forgot,
    Purged,
    Tidied,
    Reverted,
    /// It waits for review.
    Proposed,
    Rejected,
    Promoted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub verb: Verb,
    pub scope: Scope,
    /// The entry's id; empty when the line is about more than an entry.
    pub id: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// Its number in the history. Only a change that has just been made has it here.
    #[serde(skip)]
    pub change: Option<i64>,
    pub at: Time,
    pub actor: Actor,
    /// The session that was learnt from.
    pub session: Option<SessionId>,
    /// The change that this one reverses.
    pub undoes: Option<i64>,
    pub lines: Vec<Line>,
}

impl Summary {
    pub fn new(actor: Actor, at: Time) -> Self {
        Self { change: None, at, actor, session: None, undoes: None, lines: Vec::new() }
    }

    pub fn is_global(&self) -> bool {
        self.lines.iter().any(|line| line.scope == Scope::Global)
    }

    /// Counts the lines by their verb, as in `2 added, 1 archived`.
    pub fn tally(&self) -> String {
        let mut verbs: Vec<Verb> = self.lines.iter().map(|line| line.verb).collect();
        verbs.sort();
        let counts = verbs.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0].name()));
        if verbs.is_empty() { "no change".into() } else { counts.collect::<Vec<_>>().join(", ") }
    }
}

impl Line {
    pub fn about(verb: Verb, scope: Scope, key: &str, text: &str) -> Self {
        Self { verb, scope, id: scope.id(key), text: memcore::redact(text) }
    }
}

impl Verb {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
