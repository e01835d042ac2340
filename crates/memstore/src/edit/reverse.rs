//! Drafts the opposite of an earlier change, on the files as they are now.

use memcore::memory::{Scope, topic};
use memcore::{redact, text};

use super::change::Change;
use super::rule_file;
use crate::Result;
use crate::db::{Departure, ProposalChange, Record, RecordChange, State, WriteSet};

impl Change<'_> {
    /// Returns the texts that stay, because they have been changed since.
    pub(crate) fn reverse(&mut self, writes: &WriteSet, leave_tombstones: bool) -> Result<Vec<String>> {
        let mut left_alone = Vec::new();
        for file in writes.files.iter().rev() {
            let is_it = |scope: &Scope| scope.memory_file(&self.context.layout, self.project) == file.path;
            let is_rule_file = |scope: &Scope| {
                writes.records.is_empty()
                    && memrules::file::path(&self.context.layout, self.project, *scope) == file.path
            };
            if let Some(scope) = Scope::ALL.into_iter().find(is_it) {
                let left = self.memory_file(scope)?.replay(&file.reversed());
                left_alone.extend(left.iter().map(|text| text::one_line(&redact(text))));
            } else if let Some(scope) = Scope::ALL.into_iter().find(is_rule_file) {
                let records = self.records(scope)?.clone();
                rule_file::reverse(self.rule_file(scope)?, file, scope, &records);
            } else {
                self.draft(&file.path)?.replay(&file.reversed());
            }
        }
        if !left_alone.is_empty() && self.is_drafted(&self.project.memory_file()) {
            self.keep_linked_topics(writes)?;
        }
        let now = self.summary.at;
        for record in &writes.records {
            if record.file != record.scope.memory_file(&self.context.layout, self.project) {
                // It belongs to the folder that the project was in before a relink.
                let (before, after) = (record.after.clone(), record.before.clone());
                self.writes.records.push(RecordChange { before, after, ..record.clone() });
                continue;
            }
            let records = self.records(record.scope)?;
            // An entry that the user takes back is one that they removed.
            let was_added = |current: &Record| leave_tombstones && !current.was_never_added();
            let tombstone = records.remove(&record.key).filter(was_added).map(|mut current| {
                current.leave(
                    State::Removed,
                    Departure::TakenOut,
                    "the change that added it was undone",
                    now,
                );
                current
            });
            records
                .extend(record.before.clone().or(tombstone).map(|restored| (record.key.clone(), restored)));
        }
        for ProposalChange { id, before, .. } in &writes.proposals {
            self.proposals()?.remove(id);
            self.proposals()?.extend(before.clone().map(|proposal| (id.clone(), proposal)));
        }
        Ok(left_alone)
    }

    /// An entry that stays, because it has been changed since, still needs its topic file.
    fn keep_linked_topics(&mut self, writes: &WriteSet) -> Result<()> {
        let memory = &self.project.memory;
        let links =
            self.document(Scope::Project)?.entries().iter().flat_map(|entry| topic::links(&entry.text));
        for path in links.map(|link| memory.join(link.file)).collect::<Vec<_>>() {
            if writes.files.iter().any(|file| file.path == path) && self.draft(&path)?.text().is_empty() {
                let text = self.draft(&path)?.original_text().to_owned();
                self.draft(&path)?.write_whole(&text);
            }
        }
        Ok(())
    }
}
