//! Memory as it is shown: entries with their ids, and where each came from.

use std::collections::HashMap;
use std::path::PathBuf;

use memcore::files::TextFile;
use memcore::memory::{Document, Entry, Scope, Size, caseless_key, topic};
use memcore::{Project, redact};
use serde::Serialize;

use super::{Change, WhichCopy};
use crate::db::{Actor, Record, State};
use crate::stale::stale_paths;
use crate::{Context, Error, Result};

const MIN_ID_CHARS: usize = 4;

#[derive(Debug, Serialize)]
pub struct FileView {
    pub scope: Scope,
    pub path: PathBuf,
    pub size: Size,
    pub entries: Vec<EntryView>,
}

#[derive(Debug, Serialize)]
pub struct EntryView {
    pub id: String,
    /// Set where the memory file has several lines with this id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<WhichCopy>,
    pub section: Option<String>,
    pub text: String,
    pub pinned: bool,
    /// Whether the client loads it at the start of a session.
    pub loaded: bool,
    /// When it was said or written, if that is known.
    pub since: Option<memcore::Time>,
    /// Paths that it names and that have left the repository.
    pub stale_paths: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Provenance {
    pub id: String,
    pub scope: Scope,
    #[serde(flatten)]
    pub record: Record,
    pub topic_file: Option<PathBuf>,
    pub topic_type: Option<String>,
}

pub(crate) struct Found {
    pub scope: Scope,
    pub key: String,
    pub text: String,
}

pub fn index_view(context: &Context, project: &Project, scope: Scope) -> Result<FileView> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let document = change.document(scope)?.clone();
    let records = change.records(scope)?.clone();
    drop(change);
    let mut view = FileView::new(scope, scope.index(&context.layout, project), &document);
    let stale = stale_paths(project, scope, &records);
    let loaded_length = if scope == Scope::Global { usize::MAX } else { document.loaded_length() };
    let (mut totals, mut counts) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
    document.entries().iter().for_each(|entry| *totals.entry(&entry.key).or_default() += 1);
    for (shown, entry) in view.entries.iter_mut().zip(document.entries()) {
        let number = counts.entry(&entry.key).or_default();
        *number += 1;
        shown.copy =
            Some(WhichCopy { number: *number, of: totals[entry.key.as_str()] }).filter(|copy| copy.of > 1);
        shown.loaded = entry.span.end <= loaded_length;
        shown.since = records.get(&entry.key).and_then(Record::said_at);
        shown.stale_paths = stale.get(&entry.key).cloned().unwrap_or_default();
    }
    Ok(view)
}

pub fn archive_view(context: &Context, project: &Project, scope: Scope) -> Result<FileView> {
    let path = scope.archive(&context.layout, project);
    let document = Document::parse(TextFile::read_text(&path)?);
    Ok(FileView::new(scope, path, &document))
}

pub fn why(context: &Context, project: &Project, id: &str) -> Result<Provenance> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, text } = find_id(&mut change, id)?;
    let archived_before_us = || Record { text: redact(&text), state: State::Archived, ..Record::default() };
    let record = change.records(scope)?.get(&key).cloned().unwrap_or_else(archived_before_us);
    let topic_file = topic::link(&text)
        .map(|link| project.memory.join(link.file))
        .filter(|path| scope == Scope::Project && change.is_topic(path));
    let topic_type = topic_file.as_ref().and_then(|path| topic::kind(&TextFile::read_text(path).ok()?));
    Ok(Provenance { id: scope.id(&key), scope, record, topic_file, topic_type })
}

impl FileView {
    fn new(scope: Scope, path: PathBuf, document: &Document) -> Self {
        let view = |entry: &Entry| EntryView {
            id: scope.id(&entry.key),
            copy: None,
            section: entry.section.as_deref().map(redact),
            text: redact(&entry.text),
            pinned: entry.pinned,
            loaded: false,
            since: None,
            stale_paths: Vec::new(),
        };
        Self { scope, path, size: document.size(), entries: document.entries().iter().map(view).collect() }
    }
}

/// Looks in memory, then among what has left it. The start of an id will do.
pub(crate) fn find_id(change: &mut Change, id: &str) -> Result<Found> {
    let wanted = id.trim().trim_matches(['[', ']']).to_ascii_lowercase();
    let (mut found, mut unreadable) = (Vec::new(), None);
    // The ids of version 0.1.0 come last, since one may be today's id of another entry.
    for (as_released, in_archives) in [(false, false), (false, true), (true, false), (true, true)] {
        for scope in Scope::ALL {
            let is_wanted = |key: &str| {
                let key = if as_released { caseless_key(key) } else { key };
                wanted.len() >= MIN_ID_CHARS && scope.id(key).starts_with(&wanted)
            };
            let texts: Result<Vec<(String, String)>> = if in_archives {
                change.archive(scope).map(|log| {
                    log.document()
                        .entries()
                        .iter()
                        .filter(|entry| is_wanted(&entry.key))
                        .map(|entry| (entry.key.clone(), entry.text.clone()))
                        .collect()
                })
            } else {
                change.records(scope).map(|records| {
                    records
                        .iter()
                        .filter(|(key, _)| is_wanted(key))
                        .map(|(key, record)| (key.clone(), record.text.clone()))
                        .collect()
                })
            };
            match texts {
                Ok(texts) => found.extend(texts.into_iter().map(|(key, text)| Found { scope, key, text })),
                // One file that cannot be read should not lock the user out of the other.
                Err(error) => unreadable = Some(error),
            }
        }
        if let Some(last) = found.pop() {
            let is_only = found.iter().all(|other| other.key == last.key && other.scope == last.scope);
            return if is_only { Ok(last) } else { Err(Error::AmbiguousId(id.to_owned())) };
        }
    }
    Err(unreadable.unwrap_or_else(|| Error::NoEntry(memcore::text::shorten(id, 40))))
}
