//! Defines the versions of entries and sessions, which count changes and hold no time. Joining them gives the same result in any order.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Says whether an entry or a session is there. The greater one wins, so a purge wins over all that it did not see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Presence {
    purges: u32,
    /// How often it has come or gone since the last purge. It is there while this is odd.
    flips: u32,
}

impl Presence {
    pub fn is_there(self) -> bool {
        self.flips % 2 == 1
    }

    pub fn is_purged(self) -> bool {
        self.purges > 0 && self.flips == 0
    }

    pub fn set_there(&mut self, is_there: bool) {
        self.flips = self.flips.saturating_add((self.is_there() != is_there).into());
    }

    pub fn purge(&mut self) {
        *self = Self { purges: self.purges.saturating_add(1), flips: 0 };
    }
}

/// A set of hashes, each with how often it has joined or left. One is in the set while its count is odd.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Members(BTreeMap<String, u32>);

impl Members {
    pub fn has(&self, member: &str) -> bool {
        self.0.get(member).is_some_and(|count| count % 2 == 1)
    }

    /// Makes these the members.
    pub fn set(&mut self, members: &BTreeSet<String>) {
        for member in members {
            self.0.entry(member.clone()).or_default();
        }
        for (member, count) in &mut self.0 {
            *count = count.saturating_add(((*count % 2 == 1) != members.contains(member)).into());
        }
    }

    pub fn join(&mut self, other: &Self) {
        for (member, theirs) in &other.0 {
            let ours = self.0.entry(member.clone()).or_default();
            *ours = (*ours).max(*theirs);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct EntryVersion {
    pub presence: Presence,
    /// Its pin and its triggers.
    #[serde(default, skip_serializing_if = "Members::is_empty")]
    pub settings: Members,
}
