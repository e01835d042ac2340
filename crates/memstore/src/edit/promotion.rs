//! Takes an entry out of memory because it now stands in a file such as CLAUDE.md.

use memcore::memory::{Entry, Scope};

use super::change::Change;
use super::find::Found;
use crate::Result;
use crate::db::{Departure, State, UserChoice, Verb};

impl Change<'_> {
    /// Archives the copies of an entry. `file` is the name that its new place is shown by.
    pub fn mark_promoted(&mut self, scope: Scope, copies: &[Entry], file: &str) -> Result<()> {
        let (Some(entry), now) = (copies.first(), self.summary.at) else { return Ok(()) };
        self.copy_to_archive(scope, copies)?;
        self.memory_file(scope)?.remove(copies);
        if scope == Scope::Project {
            // Their text has gone along, and the brief would otherwise repeat it.
            self.move_topics(
                &entry.text,
                &self.project.memory,
                &self.context.layout.forgotten(self.project),
            )?;
        }
        if let Some(record) = self.records(scope)?.get_mut(&entry.key) {
            let reason = format!("you moved it to {}", memcore::redact(file));
            record.leave(State::Archived, Departure::Replaced, &reason, now);
            record.user_choice = Some(UserChoice::Promoted);
        }
        self.report_entry(Verb::Promoted, scope, &entry.key, &entry.text);
        Ok(())
    }

    /// Finds an entry that can have triggers: one that is in memory, or was promoted.
    pub fn find_rule(&mut self, id: &str) -> Result<Found> {
        let found = self.find_id(id)?;
        let is_promoted =
            self.records(found.scope)?.get(&found.key).is_some_and(|record| record.is_promoted());
        if is_promoted { Ok(found) } else { self.find_live(id) }
    }
}
