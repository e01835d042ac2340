//! Turns memory files, archives, journals and session notes into items.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use memagents::Agent;
use memcore::extra_notes::{ExtraNote, NoteSource};
use memcore::files::{self, TextFile};
use memcore::journals::{self, Day};
use memcore::memory::{Document, Scope, archive, decisions, topic};
use memcore::session::Notes;
use memcore::{Forgotten, Passage, SessionId, Time, redact, redact_markdown, text};
use memindex::{EntryPlace, Item, Kind, Owner};

use crate::db::{self, Record, State};
use crate::{Context, Result};

/// Reads files as items. What is forgotten is left out.
pub(super) struct ItemReader<'a> {
    pub context: &'a Context,
    pub forgotten: Forgotten,
    /// Has a line for each file that could not be read.
    pub warnings: Vec<String>,
}

impl ItemReader<'_> {
    /// An entry is one item with its topic files and its logged decision. Those of no entry stand alone.
    pub fn memory(
        &mut self,
        scope: Scope,
        owner: &Owner,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Vec<Item>> {
        let mut read = |path: &Path| {
            TextFile::read_text(path)
                .inspect_err(|error| self.warnings.push(error.to_string()))
                .unwrap_or_default()
        };
        let log_path = file.with_file_name(decisions::FILE_NAME);
        let mut texts: BTreeMap<&Path, String> =
            others.iter().map(|path| (path.as_path(), redact_markdown(&read(path)))).collect();
        let mut logged = decisions::parse(&texts.remove(log_path.as_path()).unwrap_or_default());
        // Taken before the file is read, so that it never stands for a later version.
        let stamp = files::stamp_of(file);
        let (document, records) = (Document::parse(read(file)), self.context.store.records(file)?);
        // A secret may span several entries, which shows only in the whole file.
        let is_clean = redact_markdown(document.text()) == document.text();
        let loaded_length = document.loaded_length();
        let (mut items, mut seen, mut linked) = (Vec::new(), HashSet::new(), HashSet::new());
        for entry in document.entries().iter().filter(|entry| seen.insert(&entry.key)) {
            let mut item =
                entry_item(scope.id(&entry.key), &entry.text, owner, file, records.get(&entry.key));
            let mut details = Vec::new();
            for path in topic::links(&entry.text).iter().map(|link| file.with_file_name(&link.file)) {
                if let Some(text) = texts.get(path.as_path()).filter(|_| !item.files.contains(&path)) {
                    details.push(topic::with_new_description(text, &item.text));
                    linked.insert(path.clone());
                    if item.undated {
                        item = dated(item, files::modified(&path));
                    }
                    item.files.push(path);
                }
            }
            for decision in logged.extract_if(.., |decision| decision.is_about(&entry.text)) {
                details.extend(decision.subject.into_iter().chain([decision.reasons]));
                item.files.push(log_path.clone());
            }
            let is_within_load_limit = entry.span.end <= loaded_length;
            let place = is_clean.then(|| EntryPlace { stamp: stamp.clone(), is_within_load_limit });
            items.push(Item { detail: details.join("\n\n"), place, ..item });
        }

        for (path, text) in texts.iter().filter(|(path, _)| !linked.contains(**path)) {
            let item = file_item(Kind::Memory, topic::with_description(text), owner, path);
            items.extend((!item.text.is_empty()).then_some(Item { undated: false, ..item }));
        }
        self.forgotten.entries = db::tombstones(&records);
        for decision in logged {
            let kind = if decision.is_outdated(&self.forgotten) { Kind::Archive } else { Kind::Memory };
            items.push(dated(file_item(kind, decision.text(), owner, &log_path), decision.time));
        }
        Ok(items)
    }

    /// Leaves out the forgotten entries, which stay in the file only so that they can be restored.
    pub fn archive(&self, scope: Scope, owner: &Owner, memory_file: &Path, path: &Path) -> Result<Vec<Item>> {
        let document = Document::parse(TextFile::read_text(path)?);
        let records = self.context.store.records(memory_file)?;
        let mut seen = HashSet::new();
        let entries = document.entries().iter().rev().filter(|entry| seen.insert(&entry.key));
        let items = entries.filter_map(|entry| {
            let record = records.get(&entry.key);
            let item = entry_item(scope.id(&entry.key), &entry.text, owner, path, record);
            let time = record.and_then(Record::said_at).or_else(|| archive::archived_at(&document, entry));
            let is_archived = record.is_none_or(|record| record.state == State::Archived);
            is_archived.then(|| dated(Item { kind: Kind::Archive, ..item }, time))
        });
        Ok(items.collect())
    }

    pub fn journal(&self, owner: &Owner, day: &Day) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        let origin = day.is_tracked().then(|| journals::REPOSITORY.to_owned());
        for block in day.blocks()? {
            let owner = if *owner == Owner::Global { self.owner_of_shared(&block)? } else { owner.clone() };
            let key =
                if let Owner::Project(root) = &owner { Some(self.context.layout.key_of(root)) } else { None };
            if !self.forgotten.hides(Passage::of_journal(&block, key.as_deref())) {
                let item = file_item(Kind::Journal, block.lines.join("\n"), &owner, &day.path);
                let session = block.session.filter(|_| origin.is_none());
                items.push(Item { session, origin: origin.clone(), ..dated(item, Some(block.time)) });
            }
        }
        Ok(items)
    }

    /// The session knows its folder exactly, where the name of the client's folder may fit several.
    fn owner_of_shared(&self, block: &journals::Block) -> Result<Owner> {
        let Context { layout, environment, store, .. } = self.context;
        let recorded = block.session.as_ref().map(|session| store.project_root(session)).transpose()?;
        let guessed = || {
            let folder = layout.projects().join(block.client_folder(layout)?);
            Some(Agent::ClaudeCode.transcripts().project(&folder, None, layout, environment).root)
        };
        Ok(recorded.flatten().or_else(guessed).map_or(Owner::Global, Owner::Project))
    }

    pub fn notes(&self, owner: &Owner, session: &SessionId, path: &Path) -> Result<Vec<Item>> {
        let is_hidden = self.forgotten.hides(Passage { session: Some(session), ..Passage::default() });
        let Some(notes) = Notes::load(path)?.filter(|_| !is_hidden) else { return Ok(Vec::new()) };
        let Notes { goal, decisions, corrections, preferences, context, state, blockers, .. } = notes;
        let lines = [vec![goal], decisions, corrections, preferences, context, state, blockers].concat();
        let item = file_item(Kind::Session, lines.join("\n").trim().to_owned(), owner, path);
        Ok(vec![Item { session: Some(session.clone()), undated: false, ..item }])
    }

    pub fn extra_notes(&mut self, owner: &Owner, source: &NoteSource) -> Vec<Item> {
        let key = source.is_foreign.then(|| self.context.layout.key_of(owner.label()));
        let item = |note: ExtraNote| {
            let item = dated(file_item(Kind::Memory, redact(&note.text), owner, &note.path), note.time);
            let passage = Passage { time: item.time, project_key: key.as_deref(), ..Passage::default() };
            (!self.forgotten.hides(passage)).then(|| Item {
                id: note.id(),
                origin: Some(note.origin),
                ..item
            })
        };
        source.read(&mut self.warnings).into_iter().filter_map(item).collect()
    }
}

fn entry_item(id: String, text: &str, owner: &Owner, path: &Path, record: Option<&Record>) -> Item {
    dated(Item { id, ..file_item(Kind::Memory, redact(text), owner, path) }, record.and_then(Record::said_at))
}

fn file_item(kind: Kind, text: String, owner: &Owner, path: &Path) -> Item {
    Item {
        // One digit longer than an entry's id, so that neither is taken for the other.
        id: text::fingerprint(format!("{}{text}", path.display()))[..8].to_owned(),
        kind,
        owner: owner.clone(),
        time: files::modified(path).unwrap_or_default(),
        undated: true,
        text,
        files: vec![path.to_owned()],
        ..Item::default()
    }
}

fn dated(item: Item, time: Option<Time>) -> Item {
    Item { time: time.unwrap_or(item.time), undated: time.is_none(), ..item }
}
