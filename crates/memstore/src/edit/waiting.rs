//! Works out what a proposal would act on by now, since memory may change while it waits for review.

use std::collections::BTreeMap;

use memcore::memory::{Document, Entry, entry_key, topic};

use super::rule_file;
use crate::db::{Action, Line, Proposal, Record, UserChoice, Verb};

/// A proposal, with the entries that it would act on as they are now.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub proposal: Proposal,
    pub entries: Vec<Entry>,
}

impl Waiting {
    /// Describes it for a change's summary: the new text, or else what it does to an entry.
    pub fn line(&self, verb: Verb) -> Line {
        let Self { proposal, entries } = self;
        let target = entries.first().map(|entry| proposal.scope.id(&entry.key)).unwrap_or_default();
        let text = match proposal.action {
            Action::Archive => format!("archive entry {target}"),
            Action::Trigger => format!("a trigger for entry {target}"),
            _ => proposal.text.clone(),
        };
        Line { verb, scope: proposal.scope, id: proposal.id(), text }
    }

    /// Returns `None` if memory has changed so that there is nothing left to decide.
    pub(super) fn of(
        proposal: &Proposal,
        document: &Document,
        records: &BTreeMap<String, Record>,
    ) -> Option<Self> {
        let now = |key: &String| match proposal.action {
            // These are about what the entry says, in whichever wording.
            Action::Replace | Action::Trigger => document.find(&rule_file::successor(records, key)?).cloned(),
            _ => document.find(key).cloned(),
        };
        let entries: Vec<Entry> = proposal.targets.iter().filter_map(now).collect();
        let key = entry_key(&proposal.text);
        let is_known = document.entries().iter().any(|entry| entry_key(topic::summary(&entry.text)) == key);
        let is_pinned =
            document.entries().iter().any(|pin| pin.pinned && entries.iter().any(|own| own.key == pin.key));
        // An undo can put back a proposal whose twin from a later session was rejected.
        let is_rejected =
            records.get(&key).is_some_and(|record| record.user_choice == Some(UserChoice::Rejected));
        let said_at = |record: &Record| Some(record.origin.as_ref()?.said_at);
        let is_newer = |entry: &Entry| {
            !proposal.targets.contains(&entry.key)
                && records.get(&entry.key).and_then(said_at)
                    > proposal.origin.as_ref().map(|origin| origin.said_at)
        };
        let action = match proposal.action {
            _ if is_pinned || is_rejected => None,
            Action::Replace if entries.iter().any(is_newer) => None,
            Action::Add | Action::Replace if entries.is_empty() => (!is_known).then_some(Action::Add),
            Action::Replace if entries[0].key == key && proposal.detail.is_empty() => None,
            action => (entries.len() == proposal.targets.len()).then_some(action),
        };
        Some(Self { proposal: Proposal { action: action?, ..proposal.clone() }, entries })
    }
}
