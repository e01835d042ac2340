//! Keeps the review queue: what waits, and what the user has rejected.

use memcore::Project;
use memcore::memory::{Scope, entry_key, entry_line};
use memrules::file::{Setting, Switch};

use super::change::Change;
use super::snapshot::Snapshot;
use super::waiting::Waiting;
use crate::db::{Action, Actor, Departure, Proposal, Record, State, UserChoice, Verb};
use crate::{Context, Result};

impl Waiting {
    /// Lists what waits for this project's and the global memory, oldest first.
    pub fn list(context: &Context, project: &Project) -> Result<Vec<Self>> {
        let (all, mut waiting) = (context.store.proposals(project)?, Vec::new());
        for scope in Scope::ALL.into_iter().filter(|scope| all.values().any(|one| one.scope == *scope)) {
            let Snapshot { document, records } = Snapshot::read(context, project, scope)?;
            let own = all.values().filter(|proposal| proposal.scope == scope);
            waiting.extend(own.filter_map(|proposal| Self::of(proposal, &document, &records)));
        }
        let said_at = |proposal: &Proposal| proposal.origin.as_ref().map(|origin| origin.said_at);
        waiting.sort_by_key(|one| (one.proposal.at, said_at(&one.proposal)));
        Ok(waiting)
    }
}

impl Change<'_> {
    /// Puts a proposal in the queue, in place of any with the same id.
    pub fn propose(&mut self, waiting: Waiting) -> Result<()> {
        let line = waiting.line(Verb::Proposed);
        if self.proposals()?.insert(line.id.clone(), waiting.proposal).is_none() {
            self.summary.lines.push(line);
        }
        Ok(())
    }

    /// Takes a proposal out of the queue. Returns `None` if it is not there, or no longer applies.
    pub fn take_proposal(&mut self, id: &str) -> Result<Option<Waiting>> {
        let Some(proposal) = self.proposals()?.remove(id) else { return Ok(None) };
        self.as_it_stands(&proposal)
    }

    /// Records the user's no, so that the model cannot propose the same again.
    pub fn reject(&mut self, waiting: &Waiting) -> Result<()> {
        let (Waiting { proposal, entries }, now) = (waiting, self.summary.at);
        let scope = proposal.scope;
        match (proposal.action, entries.first()) {
            // Only newer words can have it archived, and those may be right.
            (Action::Archive, _) => {}
            // No model may change the triggers of an entry that has one switched off.
            (Action::Trigger, Some(entry)) => {
                let mut settings = self.triggers(scope, &entry.key)?;
                let rejected = proposal.triggers.iter().flat_map(|options| Setting::from_options(options));
                settings.extend(rejected.take(1).map(|setting| Setting { switch: Switch::Off, ..setting }));
                self.set_triggers(scope, &entry.key, &settings)?;
            }
            _ => {
                let never_added = Record {
                    text: proposal.text.clone(),
                    state: State::Removed,
                    departure: Some(Departure::TakenOut),
                    reason: Record::REJECTED.into(),
                    left_at: Some(now),
                    author: Actor::Learning,
                    section: proposal.category.map(|category| category.section().to_owned()),
                    since: Some(proposal.at),
                    origin: proposal.origin.clone(),
                    ..Record::default()
                };
                let record = self.records(scope)?.entry(entry_key(&proposal.text)).or_insert(never_added);
                if record.state != State::Live {
                    record.user_choice = Some(UserChoice::Rejected);
                }
            }
        }
        self.summary.lines.push(waiting.line(Verb::Rejected));
        Ok(())
    }

    /// Lists the entries that say `text` and that the user has rejected or promoted, from either file.
    pub fn user_choices_about(&mut self, text: &str) -> Result<Vec<Record>> {
        let (text, mut found) = (entry_line(text, Scope::Project), Vec::new());
        for scope in Scope::ALL {
            let chosen = self.records(scope)?.iter().filter(|(_, record)| record.user_choice.is_some());
            found.extend(chosen.filter(|(key, own)| own.says(key, &text)).map(|(_, own)| own.clone()));
        }
        Ok(found)
    }
}
