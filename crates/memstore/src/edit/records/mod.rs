//! Keeps the records of one memory file in step with the file, whoever has written to it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use memcore::memory::{Document, Draft, Entry, FileEdits, Scope, caseless_key, entry_key};
use memcore::{Project, Time, files, redact, redact_markdown};

use super::commit::{last_seen, open_draft};
use super::rule_file;
use crate::db::{Actor, Departure, Line, Record, RecordChange, State, Summary, Verb, WriteSet};
use crate::{Context, Result, notices, stale};

/// Past this many pairs of vanished and new entries, the file was rewritten and not edited.
const MAX_COMPARISONS: usize = 2_500;
/// The client touches this file in the memory folder when it consolidates MEMORY.md.
const CONSOLIDATION_LOCK: &str = ".consolidate-lock";
const CONSOLIDATION_LASTS: TimeDelta = TimeDelta::hours(1);

/// Holds the records of one memory file by entry key, both as they are stored and as they are now.
pub(super) struct EntryRecords {
    scope: Scope,
    path: PathBuf,
    stored: BTreeMap<String, Record>,
    pub current: BTreeMap<String, Record>,
}

impl EntryRecords {
    pub fn new(scope: Scope, path: &Path, stored: BTreeMap<String, Record>) -> Self {
        Self { scope, path: path.to_owned(), current: stored.clone(), stored }
    }

    /// Loads the records. What other writers have done to the file is stored at once, as a change of its own.
    pub fn open(context: &Context, project: &Project, scope: Scope, file: &Draft) -> Result<Self> {
        let (store, path, now) = (&context.store, file.path(), context.now());
        let mut this = Self::new(scope, path, store.records(path)?);
        let (before, after) = (last_seen(context, path)?, redact_markdown(file.text()));
        let changed_at = path.metadata().and_then(|file| file.modified()).map_or(now, Time::from).min(now);
        let lines = this.align(project, file.document(), before.is_some().then_some(changed_at), changed_at);
        if context.is_read_only() || this.changes().is_empty() && before.as_ref() == Some(&after) {
            return Ok(this);
        }
        let rule_edits = this.follow_in_rule_file(context, project).map_err(|error| context.log(error));
        let records = this.changes();
        let id = store.transaction(|| {
            records
                .iter()
                .try_for_each(|change| store.set_record(path, &change.key, change.after.as_ref()))?;
            store.set_snapshot(path, &after)?;
            let Some(before) = before.filter(|_| !lines.is_empty()) else { return Ok(None) };
            let edits = FileEdits::observed(path, &Document::parse(before), &Document::parse(after));
            let summary = Summary { lines, ..Summary::new(Actor::OtherWriter, changed_at) };
            let id = store.add_pending_change(project, &summary, &WriteSet::default())?;
            let files = [edits].into_iter().chain(rule_edits.ok().flatten()).collect();
            store.save_write_set(id, &WriteSet { files, records, ..WriteSet::default() })?;
            Ok(Some(id))
        })?;
        this.stored = this.current.clone();
        id.map_or(Ok(()), |id| notices::update(context, project, id))?;
        Ok(this)
    }

    /// Moves the triggers of the entries that another writer has changed, and returns what that did to the file.
    fn follow_in_rule_file(&mut self, context: &Context, project: &Project) -> Result<Option<FileEdits>> {
        let mut rules = open_draft(context, &memrules::file::path(&context.layout, project, self.scope))?;
        let mut records = self.current.clone();
        rule_file::follow(&mut rules, self.scope, &mut records);
        // If someone is editing the file, the next change tries again.
        if !rules.save()? {
            return Ok(None);
        }
        self.current = records;
        Ok(rules.edits())
    }

    /// Makes exactly the document's entries live, and returns a summary line for each difference.
    /// An entry that has no record yet gets the date `new_since`.
    pub fn align(
        &mut self,
        project: &Project,
        document: &Document,
        new_since: Option<Time>,
        now: Time,
    ) -> Vec<Line> {
        let mut present = HashSet::new();
        let entries: Vec<&Entry> =
            document.entries().iter().filter(|entry| present.insert(&entry.key)).collect();
        entries.iter().for_each(|entry| self.complete_key(entry, &present));
        let mut lines = self.follow_vanished(project, &entries, now);
        for entry in entries {
            let mut note = |verb| lines.push(Line::about(verb, self.scope, &entry.key, &entry.text));
            if self.current.get(&entry.key).is_none_or(|record| record.state == State::Purged) {
                note(Verb::Added);
                self.current.insert(entry.key.clone(), Record::found(entry, new_since));
            }
            let record = self.current.entry(entry.key.clone()).or_default();
            if record.state != State::Live {
                note(Verb::Restored);
                record.revive();
            } else if record.is_pinned() != entry.pinned {
                note(if entry.pinned { Verb::Pinned } else { Verb::Unpinned });
            }
            if record.text != entry.text {
                record.text = redact(&entry.text);
            }
            record.section = entry.section.as_deref().map(redact);
            if self.scope == Scope::Project {
                stale::note_existing_paths(project, record);
            }
        }
        lines
    }

    /// Gives a record from version 0.1.0 its entry's whole key, which a redacted text does not show.
    fn complete_key(&mut self, entry: &Entry, present: &HashSet<&String>) {
        let caseless = caseless_key(&entry.key).to_owned();
        let is_its_own = |record: &Record| record.state == State::Live && entry_key(&record.text) != caseless;
        if !present.contains(&caseless)
            && !self.current.contains_key(&entry.key)
            && self.current.get(&caseless).is_some_and(is_its_own)
        {
            let record = self.current.remove(&caseless);
            self.current.extend(record.map(|record| (entry.key.clone(), record)));
        }
    }

    /// Marks each live record whose entry is gone as either edited into another entry, or removed.
    fn follow_vanished(&mut self, project: &Project, entries: &[&Entry], now: Time) -> Vec<Line> {
        let present: HashSet<&String> = entries.iter().map(|entry| &entry.key).collect();
        let is_vanished =
            |(key, record): &(&String, &Record)| record.state == State::Live && !present.contains(key);
        let vanished = self.current.iter().filter(is_vanished);
        let vanished: Vec<_> = vanished.map(|(key, record)| (key.clone(), record.clone())).collect();
        let mut unknown: Vec<&Entry> =
            entries.iter().copied().filter(|entry| !self.current.contains_key(&entry.key)).collect();
        if vanished.len() * unknown.len() > MAX_COMPARISONS {
            unknown.clear();
        }
        let mut lines = Vec::new();
        let was_consolidated =
            !vanished.is_empty() && self.scope == Scope::Project && was_consolidating(project, now);
        for (key, mut record) in vanished {
            let was_pinned = record.is_pinned();
            let successor = Document::successor(&record.text, &unknown);
            if let Some(entry) = successor {
                unknown.retain(|other| other.key != entry.key);
                let (text, replaced) = (redact(&entry.text), vec![record.text.clone()]);
                let edited = Record { text, replaced, author: Actor::OtherWriter, ..record.clone() };
                self.current.insert(entry.key.clone(), edited);
                let line = |verb| Line::about(verb, self.scope, &entry.key, &entry.text);
                lines.push(line(Verb::Edited));
                lines.extend((was_pinned && !entry.pinned).then(|| line(Verb::Unpinned)));
            } else {
                lines.push(Line::about(Verb::Removed, self.scope, &key, &record.text));
            }
            let departure = match successor {
                Some(_) => Departure::Replaced,
                None if was_pinned || was_consolidated => Departure::Dropped,
                None => Departure::TakenOut,
            };
            let reason = if successor.is_some() { "it was edited" } else { Record::DELETED };
            record.leave(State::Removed, departure, reason, now);
            self.current.insert(key, record);
        }
        lines
    }

    /// Returns the records that differ from the stored ones.
    pub fn changes(&self) -> Vec<RecordChange> {
        let keys =
            self.current.keys().chain(self.stored.keys().filter(|key| !self.current.contains_key(*key)));
        let change = |key: &String| RecordChange {
            scope: self.scope,
            file: self.path.clone(),
            key: key.clone(),
            before: self.stored.get(key).cloned(),
            after: self.current.get(key).cloned(),
        };
        keys.filter(|key| self.stored.get(*key) != self.current.get(*key)).map(change).collect()
    }
}

fn was_consolidating(project: &Project, at: Time) -> bool {
    files::modified(&project.memory.join(CONSOLIDATION_LOCK))
        .is_some_and(|time| (at - time).abs() < CONSOLIDATION_LASTS)
}

#[cfg(test)]
mod tests;
