//! Turns memory files, archives, journals and session notes into items.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use memagents::Agent;
use memcore::files::{self, TextFile};
use memcore::journals::{self, Day};
use memcore::memory::{Document, Retired, Scope, archive, decisions, topic};
use memcore::session::Notes;
use memcore::supplements::NoteSource;
use memcore::{SessionId, Time, redact, redact_markdown, text};
use memindex::{Item, Kind, Owner};

use crate::db::{Record, State};
use crate::{Context, Result};

/// An entry is one item with its topic files and its logged decision. Those of no entry stand alone.
pub(super) fn memory(
    context: &Context,
    scope: Scope,
    owner: &Owner,
    index: &Path,
    others: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut read = |path: &Path| {
        TextFile::read_text(path).inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default()
    };
    let log_path = index.with_file_name(decisions::FILE_NAME);
    let mut texts: BTreeMap<&Path, String> =
        others.iter().map(|path| (path.as_path(), redact_markdown(&read(path)))).collect();
    let mut logged = decisions::parse(&texts.remove(log_path.as_path()).unwrap_or_default());
    let records = context.store.records(index)?;
    let mut items = Vec::new();
    let (mut seen, mut linked) = (HashSet::new(), HashSet::new());

    let document = Document::parse(read(index));
    for entry in document.entries().iter().filter(|entry| seen.insert(&entry.key)) {
        let mut item = entry_item(scope.id(&entry.key), &entry.text, owner, index, records.get(&entry.key));
        let mut details = Vec::new();
        for path in topic::links(&entry.text).iter().map(|link| index.with_file_name(&link.file)) {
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
        items.push(Item { detail: details.join("\n\n"), ..item });
    }

    for (path, text) in texts.iter().filter(|(path, _)| !linked.contains(**path)) {
        let text = topic::with_description(text);
        items.extend(
            (!text.is_empty()).then(|| Item { undated: false, ..file_item(Kind::Memory, text, owner, path) }),
        );
    }
    let retired = Retired::load(&context.layout, index);
    for decision in logged {
        let kind = if decision.is_outdated(&retired) { Kind::Archive } else { Kind::Memory };
        let item = file_item(kind, decision.text(), owner, &log_path);
        items.push(dated(item, decision.time));
    }
    Ok(items)
}

/// Without what was forgotten, which stays in the file only so that it can be restored.
pub(super) fn archive(
    context: &Context,
    scope: Scope,
    owner: &Owner,
    index: &Path,
    path: &Path,
) -> Result<Vec<Item>> {
    let document = Document::parse(TextFile::read_text(path)?);
    let records = context.store.records(index)?;
    let mut seen = HashSet::new();
    let entries = document.entries().iter().rev().filter(|entry| seen.insert(&entry.key));
    let items = entries.filter_map(|entry| {
        let record = records.get(&entry.key);
        let item = Item {
            kind: Kind::Archive,
            ..entry_item(scope.id(&entry.key), &entry.text, owner, path, record)
        };
        let time = record.and_then(Record::said_at).or_else(|| archive::archived_at(&document, entry));
        record.is_none_or(|record| record.state == State::Archived).then(|| dated(item, time))
    });
    Ok(items.collect())
}

pub(super) fn journal(context: &Context, owner: &Owner, day: &Day) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let origin = day.is_tracked().then(|| journals::REPOSITORY.to_owned());
    for block in day.blocks()? {
        let owner = if *owner == Owner::Global { owner_of_shared(context, &block)? } else { owner.clone() };
        let key = if let Owner::Project(root) = &owner { Some(context.layout.key_of(root)) } else { None };
        if !context.store.is_kept_out(block.session.as_ref(), key.as_deref(), block.time)? {
            let item = file_item(Kind::Journal, block.lines.join("\n"), &owner, &day.path);
            let session = block.session.filter(|_| origin.is_none());
            items.push(Item { session, origin: origin.clone(), ..dated(item, Some(block.time)) });
        }
    }
    Ok(items)
}

/// The session knows its folder exactly, where the name of the client's folder may fit several.
fn owner_of_shared(context: &Context, block: &journals::Block) -> Result<Owner> {
    let recorded =
        block.session.as_ref().map(|session| context.store.project_root(session)).transpose()?.flatten();
    let guessed = || {
        let folder = context.layout.projects().join(block.client_folder(&context.layout)?);
        Some(
            Agent::ClaudeCode
                .transcripts()
                .project(&folder, None, &context.layout, &context.environment)
                .root,
        )
    };
    Ok(recorded.or_else(guessed).map_or(Owner::Global, Owner::Project))
}

pub(super) fn notes(context: &Context, owner: &Owner, session: &SessionId, path: &Path) -> Result<Vec<Item>> {
    let Some(notes) = Notes::load(path)? else { return Ok(Vec::new()) };
    let lists =
        [notes.decisions, notes.corrections, notes.preferences, notes.context, notes.state, notes.blockers];
    let lines = [vec![notes.goal], lists.concat()].concat();
    let item = file_item(Kind::Session, lines.join("\n").trim().to_owned(), owner, path);
    let is_kept_out = context.store.is_kept_out(Some(session), None, item.time)?;
    if is_kept_out {
        return Ok(Vec::new());
    }
    Ok(vec![Item { session: Some(session.clone()), undated: false, ..item }])
}

pub(super) fn supplements(
    context: &Context,
    owner: &Owner,
    shelf: &NoteSource,
    warnings: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let key = context.layout.key_of(owner.label());
    for supplement in shelf.read(warnings) {
        let item = dated(
            file_item(Kind::Memory, redact(&supplement.text), owner, &supplement.path),
            supplement.time,
        );
        if !(shelf.is_foreign && context.store.is_kept_out(None, Some(&key), item.time)?) {
            items.push(Item { id: supplement.id(), origin: Some(supplement.origin), ..item });
        }
    }
    Ok(items)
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
