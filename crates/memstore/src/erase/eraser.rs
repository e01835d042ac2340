//! Erases a text from prose, from Markdown and from our records, and notes what else went with it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use memcore::memory::{Document, Edit, Scope, decisions, entry_key, journal, topic};
use memcore::{Project, SessionId, redact};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::closeness::Closeness;
use super::passages::Finder;
use super::sentence::MASK;
use crate::Result;
use crate::db::{
    Actor, Origin, Proposal, ProposalChange, Record, RecordChange, State, Summary, Verb, WriteSet,
};
use crate::edit::Change;

#[derive(Default)]
pub(super) struct Eraser {
    entries: Vec<String>,
    keys: HashSet<String>,
    origins: Vec<Origin>,
    /// The sessions that go whole.
    sessions: HashSet<SessionId>,
    /// The names of files that go although no entry links them.
    files: Vec<String>,
    finder: Finder,
    /// The places of each passage that is not simply an entry's text, by the passage and its sentence.
    noted: RefCell<BTreeMap<(String, String), BTreeSet<String>>>,
}

/// Something that a purge erases besides the entry's own words.
#[derive(Debug, Serialize)]
pub struct ErasedPassage {
    pub text: String,
    /// The same as `text`, unless the rest of the sentence stays.
    pub sentence: String,
    pub places: BTreeSet<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub closeness: Closeness,
    /// The name that the user is told. It is `None` for a second copy of what is shown elsewhere.
    pub name: Option<&'a str>,
}

impl Place<'_> {
    pub const fn unnamed(closeness: Closeness) -> Self {
        Self { closeness, name: None }
    }
}

impl Eraser {
    /// Makes an eraser that leaves rewordings, which only the user can judge.
    pub fn of_copies() -> Self {
        Self { finder: Finder::of_copies(), ..Self::default() }
    }

    pub fn add_entry(&mut self, text: &str) {
        if !text.is_empty() && self.entries.iter().all(|known| known != text) {
            self.keys.insert(entry_key(text));
            self.entries.push(text.to_owned());
            self.finder.add_entry(topic::summary(text));
        }
    }

    pub fn add_detail(&mut self, text: &str) {
        self.finder.add_detail(text);
    }

    pub fn add_file(&mut self, name: &str, text: &str) {
        self.files.push(name.to_owned());
        self.add_detail(text);
    }

    pub fn add_origin(&mut self, origin: Origin) {
        self.finder.add_evidence(&origin.evidence);
        self.origins.push(origin);
    }

    pub fn add_session(&mut self, session: &SessionId) {
        self.sessions.insert(session.clone());
    }

    /// Tells whether a proposal must go. It goes whole, since what is left of it could mislead.
    fn covers(&self, proposal: &Proposal) -> bool {
        let Proposal { session, text, detail, why, alternatives, tags, triggers, origin, .. } = proposal;
        let evidence = origin.iter().map(|origin| &origin.evidence);
        let mut texts =
            [text, detail, why, alternatives].into_iter().chain(tags).chain(triggers).chain(evidence);
        self.sessions.contains(session)
            || proposal.targets.iter().chain([&entry_key(text)]).any(|key| self.has_key(key))
            || texts.any(|text| self.finds(text, self.closeness_of(Some(session))))
    }

    /// Takes the proposals that must go out of a stored change, with their lines and rejections. Returns whether it had any.
    fn drop_proposals(&self, summary: &mut Summary, writes: &mut WriteSet) -> bool {
        let is_covered = |change: &mut ProposalChange| {
            change.before.iter().chain(&change.after).any(|one| self.covers(one))
        };
        let ids = Vec::from_iter(writes.proposals.extract_if(.., is_covered).map(|change| change.id));
        let is_about_queue = |verb| matches!(verb, Verb::Proposed | Verb::Rejected | Verb::Reverted);
        summary.lines.retain(|line| !is_about_queue(line.verb) || !ids.contains(&line.id));
        let was_live = |own: &RecordChange| own.live_before().or(own.live_after()).is_some();
        writes.records.retain(|own| was_live(own) || !ids.contains(&own.scope.id(&own.key)));
        !ids.is_empty()
    }

    pub fn add_key(&mut self, key: &str) {
        self.keys.insert(key.to_owned());
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        self.keys.iter().flat_map(|key| Scope::ALL.map(|scope| scope.id(key)))
    }

    pub fn closeness_of(&self, session: Option<&SessionId>) -> Closeness {
        let is_source = self.origins.iter().any(|origin| Some(&origin.session) == session);
        if is_source { Closeness::Source } else { Closeness::Elsewhere }
    }

    /// A fork has its own copy of the message, under the same id.
    pub fn closeness_of_turn(&self, session: &SessionId, message_id: &str) -> Closeness {
        let is_quoted = self.origins.iter().any(|origin| origin.message_id == message_id);
        if is_quoted { Closeness::Message } else { self.closeness_of(Some(session)) }
    }

    pub fn finds(&self, text: &str, closeness: Closeness) -> bool {
        !self.finder.find(text, closeness).is_empty()
    }

    /// Tells whether what stays is worth naming. Where an entry came from, one long word of it is enough.
    pub fn finds_trace(&self, text: &str, closeness: Closeness) -> bool {
        closeness >= Closeness::Source && self.finder.shares_rare_word(text)
            || self.finds(text, Closeness::Source)
    }

    pub fn noted(&self) -> Vec<ErasedPassage> {
        let passage = |((text, sentence), places)| ErasedPassage { text, sentence, places };
        self.noted.borrow().clone().into_iter().map(passage).collect()
    }

    fn note(&self, passage: &str, sentence: &str, place: Place) {
        if let Some(name) = place.name.filter(|_| !self.finder.is_entry(passage)) {
            let sentence = redact(sentence);
            // By itself a secret has lost the name that shows it to be one.
            let passage = if sentence.contains(passage) { passage.to_owned() } else { sentence.clone() };
            self.noted.borrow_mut().entry((passage, sentence)).or_default().insert(name.to_owned());
        }
    }

    /// Returns the text with its passages masked, or `None` if it has none.
    pub fn erase_prose(&self, text: &str, place: Place) -> Option<String> {
        let (mut erased, mut copied) = (String::new(), 0);
        for passage in self.finder.find(text, place.closeness) {
            self.note(&text[passage.span.clone()], &text[passage.sentence], place);
            erased.extend([&text[copied..passage.span.start], MASK]);
            copied = passage.span.end;
        }
        (copied > 0).then(|| erased + &text[copied..]).filter(|erased| erased != text)
    }

    /// Works like `erase_prose`, and also drops the entries and decisions themselves, and lines of which nothing is left.
    pub fn erase_markdown(&self, text: &str, place: Place) -> Option<String> {
        let mut rest = text.to_owned();
        for entry in self.entries.iter().filter(|_| text.contains("Choice")) {
            let spans = decisions::records_of(&Document::parse(rest.as_str()), entry);
            spans.into_iter().for_each(|span| rest.replace_range(span, ""));
        }
        let document = Document::parse(rest.as_str());
        for entry in document.entries().iter().rev().filter(|entry| self.keys.contains(&entry.key)) {
            rest.replace_range(entry.span.clone(), "");
        }
        // Wherever a journal's text is kept, its blocks say which session they are about.
        for origin in self.origins.iter().filter(|origin| text.contains(origin.session.as_str())) {
            for block in journal::blocks_of(&Document::parse(rest.as_str()), &origin.session) {
                let erased =
                    self.erase_lines(&rest[block.clone()], Place { closeness: Closeness::Source, ..place });
                rest.replace_range(block, &erased);
            }
        }
        Some(self.erase_lines(&rest, place)).filter(|erased| erased != text)
    }

    fn erase_lines(&self, text: &str, place: Place) -> String {
        let Some(erased) = self.erase_prose(text, place) else { return text.to_owned() };
        let has_words = |line: &str| line.replace(MASK, "").contains(char::is_alphanumeric);
        let lines = erased.split_inclusive('\n').zip(text.split_inclusive('\n'));
        lines.filter(|(line, old)| line == old || has_words(line)).map(|(line, _)| line).collect()
    }

    /// Erases from every text in a stored value. `None` when there is nothing to erase.
    fn erase_value<T: Serialize + DeserializeOwned>(&self, value: &T, closeness: Closeness) -> Option<T> {
        let mut value = serde_json::to_value(value).ok()?;
        self.erase_json(&mut value, false, closeness).then(|| serde_json::from_value(value).ok()).flatten()
    }

    fn erase_summary(&self, mut summary: Summary, closeness: Closeness) -> Option<Summary> {
        let mut has_changed = false;
        for line in summary.lines.iter_mut().filter(|line| !line.text.is_empty()) {
            // A trigger may give away what its entry said.
            if matches!(line.verb, Verb::Trigger | Verb::Reverted) && self.ids().any(|id| id == line.id) {
                (line.text, has_changed) = (String::new(), true);
            }
        }
        // Such a line starts with a label, as in `PROJECT.md: …`, whose words would hide a rewording.
        for line in summary.lines.iter_mut().filter(|line| line.id.is_empty()) {
            if let Some((label, text)) = line.text.split_once(": ")
                && let Some(erased) = self.erase_prose(text, Place::unnamed(closeness))
            {
                (line.text, has_changed) = (format!("{label}: {erased}"), true);
            }
        }
        self.erase_value(&summary, closeness).or(has_changed.then_some(summary))
    }

    fn erase_json(&self, value: &mut Value, is_text: bool, closeness: Closeness) -> bool {
        const TEXT_FIELDS: [&str; 7] =
            ["text", "removed", "inserted", "replaced", "evidence", "reason", "tags"];
        let any = |erased: Vec<bool>| erased.contains(&true);
        match value {
            Value::String(text) if is_text => {
                self.erase_markdown(text, Place::unnamed(closeness)).map(|erased| *text = erased).is_some()
            }
            Value::Array(items) => {
                any(items.iter_mut().map(|item| self.erase_json(item, is_text, closeness)).collect())
            }
            Value::Object(fields) => {
                // A change or a quotation names its session, and so does the path of a session's notes.
                let mut names = ["session", "path"].into_iter().filter_map(|name| fields.get(name)?.as_str());
                let is_source = names
                    .any(|name| self.origins.iter().any(|origin| name.contains(origin.session.as_str())));
                let closeness = if is_source { Closeness::Source } else { closeness };
                let erase = |(name, field): (&String, &mut Value)| {
                    self.erase_json(field, TEXT_FIELDS.contains(&name.as_str()), closeness)
                };
                any(fields.iter_mut().map(erase).collect())
            }
            _ => false,
        }
    }

    pub fn linked_files(&self) -> impl Iterator<Item = String> {
        let linked = self.entries.iter().flat_map(|entry| topic::links(entry)).map(|link| link.file);
        linked.chain(self.files.iter().cloned())
    }
}

impl Change<'_> {
    /// Returns the file's name if what stays in it resembles the text.
    pub(super) fn erase_from_file(
        &mut self,
        path: &Path,
        eraser: &Eraser,
        closeness: Closeness,
    ) -> Result<Option<String>> {
        let draft = self.draft(path)?;
        let place = Place { closeness, name: Some(&path.to_string_lossy()) };
        if let Some(erased) = eraser.erase_markdown(draft.text(), place) {
            draft.write_whole(&erased);
        }
        Ok(eraser.finds_trace(draft.text(), closeness).then(|| path.display().to_string()))
    }

    /// Erases from an ARCHIVE.md or a DECISIONS.md. If the user began it, the part above our additions stays.
    pub(super) fn erase_from_log(&mut self, path: &Path, eraser: &Eraser) -> Result<()> {
        let users = memcore::memory::folder::user_prefix_length(&self.context.layout, self.project, path);
        let draft = self.draft(path)?;
        let Some((kept, ours)) = draft.text().split_at_checked(users) else { return Ok(()) };
        let place = Place { closeness: Closeness::Elsewhere, name: Some(&path.to_string_lossy()) };
        if let Some(erased) = eraser.erase_markdown(ours, place) {
            draft.write_whole(&format!("{kept}{erased}"));
        }
        Ok(())
    }

    /// Erases from the archives, and from other entries' records. An entry that is in memory keeps its text.
    pub(super) fn erase_from_memory(&mut self, eraser: &Eraser) -> Result<()> {
        for scope in Scope::ALL {
            self.erase_from_log(&scope.archive(&self.context.layout, self.project), eraser)?;
            for record in self.records(scope)?.values_mut() {
                if let Some(erased) = eraser.erase_value(record, Closeness::Elsewhere) {
                    let text = if record.state == State::Live { &record.text } else { &erased.text }.clone();
                    *record = Record { text, ..erased };
                }
            }
        }
        Ok(())
    }

    /// Erases from a project's list of changes and its review queue. Unlike the rest of a change, this happens at once.
    pub(super) fn erase_from_changes(&self, project: &Project, eraser: &Eraser) -> Result<()> {
        let store = &self.context.store;
        let topics: Vec<String> = eraser.linked_files().collect();
        let (rules, ids) = (self.context.layout.rules(), Vec::from_iter(eraser.ids()));
        let has_trigger =
            |edit: &Edit| ids.iter().any(|id| edit.removed.starts_with(id) || edit.inserted.starts_with(id));
        store.transaction(|| {
            for proposal in store.proposals(project)?.values().filter(|proposal| eraser.covers(proposal)) {
                ProposalChange::new(project, Some(proposal), None)
                    .iter()
                    .try_for_each(|gone| store.change_proposal(gone))?;
            }
            for mut stored in store.changes(project, 0)? {
                let mut writes = store.write_set(stored.id)?;
                let had_proposals = eraser.drop_proposals(&mut stored.summary, &mut writes);
                if had_proposals {
                    store.set_summary(stored.id, &stored.summary)?;
                }
                let closeness = match stored.summary.actor {
                    Actor::Maintenance => Closeness::Source,
                    _ => eraser.closeness_of(stored.summary.session.as_ref()),
                };
                if let Some(summary) = eraser.erase_summary(stored.summary, closeness) {
                    store.set_summary(stored.id, &summary)?;
                }
                let size = |writes: &WriteSet| {
                    writes.files.iter().map(|file| 1 + file.edits.len()).sum::<usize>() + writes.records.len()
                };
                let before = size(&writes);
                writes.files.retain(|file| !topics.iter().any(|topic| file.path.ends_with(topic)));
                for file in writes.files.iter_mut().filter(|file| file.path.starts_with(&rules)) {
                    file.edits.retain(|edit| !has_trigger(edit));
                }
                writes.records.retain(|record| !eraser.has_key(&record.key));
                let shrank = size(&writes) < before || had_proposals;
                if let Some(writes) = eraser.erase_value(&writes, closeness).or(shrank.then_some(writes)) {
                    store.save_write_set(stored.id, &writes)?;
                }
            }
            Ok(())
        })
    }
}
