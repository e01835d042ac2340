//! Keeps the records of one memory file in step with the file, whoever has written to it.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use memcore::files::TextFile;
use memcore::memory::{Document, Draft, Entry, FileEdits, Scope, caseless_key, entry_key};
use memcore::{Project, Time, redact, redact_markdown};

use super::{Change, dropped, stale};
use crate::db::{Actor, Departure, Effects, Line, Record, RecordChange, State, Summary, Verb};
use crate::{Context, Result};

/// Past this many pairs of vanished and new entries, the file was rewritten and not edited.
const MAX_COMPARISONS: usize = 2_500;

pub(crate) struct Ledger {
    scope: Scope,
    path: PathBuf,
    stored: BTreeMap<String, Record>,
    pub records: BTreeMap<String, Record>,
}

/// Records what others have changed in the project's and the global memory.
pub fn notice_other_writers(context: &Context, project: &Project) -> Result<()> {
    for scope in Scope::ALL {
        let path = scope.index(&context.layout, project);
        let snapshot = context.store.memory_file(&path)?.map(|file| file.snapshot);
        // A file that cannot be read may be half saved, and a change waits for that.
        if !TextFile::read_text(&path).is_ok_and(|text| snapshot == Some(redact_markdown(&text))) {
            Change::begin(context, project, Actor::OtherWriter)?.document(scope)?;
        }
    }
    Ok(())
}

impl Ledger {
    /// What has happened to the file since we last saw it is stored at once, as a change of its own.
    pub fn open(context: &Context, project: &Project, scope: Scope, index: &Draft) -> Result<Self> {
        let store = &context.store;
        let path = index.path();
        let now = context.now();
        let stored = store.records(path)?;
        let mut ledger = Self { scope, path: path.to_owned(), records: stored.clone(), stored };
        let known = store.memory_file(path)?.map(|file| file.snapshot);
        let snapshot = redact_markdown(index.text());
        let changed_at = path.metadata().and_then(|file| file.modified()).map_or(now, Time::from).min(now);
        let lines =
            ledger.align(project, index.document(), known.is_some().then_some(changed_at), changed_at);
        let records = ledger.changes();
        if context.is_read_only() || records.is_empty() && known.as_ref() == Some(&snapshot) {
            return Ok(ledger);
        }
        let mut noticed = None;
        store.transaction(|| {
            records
                .iter()
                .try_for_each(|change| store.set_record(path, &change.key, change.after.as_ref()))?;
            store.set_snapshot(path, &snapshot)?;
            if let Some(known) = known.filter(|_| !lines.is_empty()) {
                let edits = FileEdits::observed(path, &Document::parse(known), &Document::parse(snapshot));
                let effects = Effects { files: vec![edits], records, ..Effects::default() };
                let summary = Summary { lines, ..Summary::new(Actor::OtherWriter, changed_at) };
                let id = store.add_pending_change(project, &summary, &Effects::default())?;
                store.set_effects(*noticed.insert(id), &effects)?;
            }
            Ok(())
        })?;
        ledger.stored = ledger.records.clone();
        ledger.publish(context)?;
        noticed.map_or(Ok(()), |id| dropped::update_notice(context, project, id))?;
        Ok(ledger)
    }

    /// Makes exactly the document's entries live, and says what that took.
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
            if self.records.get(&entry.key).is_none_or(|record| record.state == State::Purged) {
                note(Verb::Added);
                self.records.insert(entry.key.clone(), Record::found(entry, new_since));
            }
            let record = self.records.entry(entry.key.clone()).or_default();
            if record.state != State::Live {
                note(Verb::Restored);
                record.revive();
            } else if dropped::is_pinned(record) != entry.pinned {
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

    /// A redacted record does not show its whole key, so one from version 0.1.0 gets it from its entry.
    fn complete_key(&mut self, entry: &Entry, present: &HashSet<&String>) {
        let caseless = caseless_key(&entry.key).to_owned();
        let is_its_own = |record: &Record| record.state == State::Live && entry_key(&record.text) != caseless;
        if !present.contains(&caseless)
            && !self.records.contains_key(&entry.key)
            && self.records.get(&caseless).is_some_and(is_its_own)
        {
            let record = self.records.remove(&caseless);
            self.records.extend(record.map(|record| (entry.key.clone(), record)));
        }
    }

    /// A live record whose entry is gone was either edited into another entry, or removed.
    fn follow_vanished(&mut self, project: &Project, entries: &[&Entry], now: Time) -> Vec<Line> {
        let present: HashSet<&String> = entries.iter().map(|entry| &entry.key).collect();
        let is_vanished =
            |(key, record): &(&String, &Record)| record.state == State::Live && !present.contains(key);
        let vanished: Vec<(String, Record)> = self
            .records
            .iter()
            .filter(is_vanished)
            .map(|(key, record)| (key.clone(), record.clone()))
            .collect();
        let mut unknown: Vec<&Entry> =
            entries.iter().copied().filter(|entry| !self.records.contains_key(&entry.key)).collect();
        if vanished.len() * unknown.len() > MAX_COMPARISONS {
            unknown.clear();
        }
        let mut lines = Vec::new();
        let was_consolidated =
            !vanished.is_empty() && self.scope == Scope::Project && dropped::was_consolidating(project, now);
        for (key, mut record) in vanished {
            let was_pinned = dropped::is_pinned(&record);
            let successor = Document::successor(&record.text, &unknown);
            if let Some(entry) = successor {
                unknown.retain(|other| other.key != entry.key);
                let text = redact(&entry.text);
                let replaced = vec![record.text.clone()];
                self.records.insert(
                    entry.key.clone(),
                    Record { text, replaced, author: Actor::OtherWriter, ..record.clone() },
                );
                let line = |verb| Line::about(verb, self.scope, &entry.key, &entry.text);
                lines.push(line(Verb::Edited));
                lines.extend((was_pinned && !entry.pinned).then(|| line(Verb::Unpinned)));
            } else {
                lines.push(Line::about(Verb::Removed, self.scope, &key, &record.text));
            }
            let (departure, reason) = match successor {
                Some(_) => (Departure::Replaced, "it was edited"),
                None if was_pinned || was_consolidated => {
                    (Departure::Dropped, "it was deleted from the file")
                }
                None => (Departure::TakenOut, "it was deleted from the file"),
            };
            record.leave(State::Removed, departure, reason, now);
            self.records.insert(key, record);
        }
        lines
    }

    pub fn publish(&self, context: &Context) -> Result<()> {
        super::publish::publish(context, &self.path, &self.records)
    }

    pub fn changes(&self) -> Vec<RecordChange> {
        let keys =
            self.records.keys().chain(self.stored.keys().filter(|key| !self.records.contains_key(*key)));
        let change = |key: &String| RecordChange {
            scope: self.scope,
            file: self.path.clone(),
            key: key.clone(),
            before: self.stored.get(key).cloned(),
            after: self.records.get(key).cloned(),
        };
        keys.filter(|key| self.stored.get(*key) != self.records.get(*key)).map(change).collect()
    }
}
