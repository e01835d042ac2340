//! Shows memory: the entries with their ids, where each came from, the decisions, and the projects.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use memcore::files::TextFile;
use memcore::memory::{Document, Entry, Scope, Size, topic};
use memcore::{Project, Time, redact, redact_markdown};
use memstore::db::{Record, State};
use memstore::edit::{self, Found, Snapshot, WhichCopy};
use memstore::ingest;
use memstore::stale::stale_paths;
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

/// The files that could be read. One that cannot be read does not hide the others.
#[derive(Debug, Default, Serialize)]
pub struct Listing {
    pub files: Vec<FileView>,
    #[serde(skip)]
    pub errors: Vec<Error>,
}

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
    /// Is set where the memory file has several lines with this id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<WhichCopy>,
    pub section: Option<String>,
    pub text: String,
    pub pinned: bool,
    /// Says whether the client loads it at the start of a session.
    pub loaded: bool,
    /// Says when it was said or written, if that is known.
    pub since: Option<Time>,
    /// Lists the paths that it names and that have left the repository.
    pub stale_paths: Vec<String>,
}

/// Where an entry came from, and what has become of it.
#[derive(Debug, Serialize)]
pub struct Provenance {
    pub id: String,
    pub scope: Scope,
    #[serde(flatten)]
    pub record: Record,
    pub topic_file: Option<PathBuf>,
    pub topic_type: Option<String>,
    /// Holds the topic file's text, without its front matter.
    #[serde(skip)]
    pub topic: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ProjectView {
    pub key: String,
    pub name: String,
    pub root: String,
    pub size: Size,
}

impl Memory {
    /// Lists the entries of the memory files, or of their archives.
    pub fn show(&self, scopes: &[Scope], archives: bool) -> Result<Listing> {
        self.stored()?;
        let mut listing = Listing::default();
        for &scope in scopes {
            match if archives { self.archive_view(scope) } else { self.memory_view(scope) } {
                Ok(file) => listing.files.push(file),
                Err(error) => listing.errors.push(error),
            }
        }
        Ok(listing)
    }

    pub(crate) fn memory_view(&self, scope: Scope) -> Result<FileView> {
        let Opened { context, project, .. } = self.read(Depth::MemoryFiles(&[scope]))?;
        let Snapshot { document, records, .. } = Snapshot::read(context, project, scope)?;
        let mut view = FileView::new(scope, scope.memory_file(&self.layout, project), &document);
        let stale = stale_paths(project, scope, &records);
        let loaded_length = if scope == Scope::Global { usize::MAX } else { document.loaded_length() };
        let (mut totals, mut counts) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
        document.entries().iter().for_each(|entry| *totals.entry(&entry.key).or_default() += 1);
        for (shown, entry) in view.entries.iter_mut().zip(document.entries()) {
            let number = counts.entry(&entry.key).or_default();
            *number += 1;
            shown.copy = Some(WhichCopy { number: *number, of: totals[entry.key.as_str()] })
                .filter(|copy| copy.of > 1);
            shown.loaded = entry.span.end <= loaded_length;
            shown.since = records.get(&entry.key).and_then(Record::said_at);
            shown.stale_paths = stale.get(&entry.key).cloned().unwrap_or_default();
        }
        Ok(view)
    }

    fn archive_view(&self, scope: Scope) -> Result<FileView> {
        let path = scope.archive(&self.layout, &self.project);
        let document = Document::parse(TextFile::read_text(&path)?);
        Ok(FileView::new(scope, path, &document))
    }

    /// Says where an entry came from. The entry may have left memory.
    pub fn why(&self, id: &str) -> Result<Provenance> {
        // The entry may be in the other file, if one cannot be read.
        let Opened { context, project, .. } =
            self.read(Depth::MemoryFiles(&Scope::ALL)).or_else(|_| self.read(Depth::Nothing))?;
        let Found { scope, key, text } = Snapshot::find_id(context, project, id)?;
        let older_than_memcore =
            || Record { text: redact(&text), state: State::Archived, ..Record::default() };
        let record =
            Snapshot::read(context, project, scope)?.records.remove(&key).unwrap_or_else(older_than_memcore);
        let topic_file = topic_file(project, scope, &text);
        let file = topic_file.as_ref().and_then(|path| TextFile::read_text(path).ok());
        let topic_type = file.as_deref().and_then(topic::kind);
        let topic = file.map(|file| redact_markdown(topic::body(&file)));
        Ok(Provenance { id: scope.id(&key), scope, record, topic_file, topic_type, topic })
    }

    /// Returns the text of the project's decision log.
    pub fn decisions(&self) -> Result<String> {
        Ok(redact_markdown(&TextFile::read_text(&self.project.decisions())?))
    }

    /// Lists this project, and then the others that have memory or conversations.
    pub fn projects(&self) -> Result<Vec<ProjectView>> {
        let view = |project: &Project| ProjectView {
            key: project.key(),
            name: project.name(),
            root: project.root.to_string_lossy().into_owned(),
            size: Document::parse(TextFile::read_text(&project.memory_file()).unwrap_or_default()).size(),
        };
        let (context, project) = self.stored()?;
        let others = ingest::all_projects(context)?.into_iter().filter(|other| other.key() != project.key());
        Ok([project.clone()].into_iter().chain(others).map(|project| view(&project)).collect())
    }

    /// Switches to the project that `projects` lists under this key.
    pub fn into_project(self, key: &str) -> Result<Self> {
        let (context, project) = self.stored()?;
        if key == project.key() {
            return Ok(self);
        }
        let found = ingest::all_projects(context)?.into_iter().find(|project| project.key() == key);
        let unknown = || Error::Refused("there is no such project. Choose one from the list.".into());
        Ok(Self::new(self.layout, self.environment, found.ok_or_else(unknown)?))
    }

    /// Says whether the client loads this project's MEMORY.md by itself.
    pub fn has_auto_memory(&self) -> bool {
        self.project.has_auto_memory(&self.layout, &self.environment)
    }
}

/// Returns the topic file that an entry links to, if that exists.
pub(crate) fn topic_file(project: &Project, scope: Scope, entry_text: &str) -> Option<PathBuf> {
    let path = project.memory.join(topic::link(entry_text)?.file);
    (scope == Scope::Project && edit::is_topic(project, &path)).then_some(path)
}

impl Listing {
    /// Takes the entries out of a listing of archives, newest first. Each comes once, and none that is in `live`.
    pub fn take_archived(&mut self, live: &Self) -> Vec<EntryView> {
        let mut seen: HashSet<String> =
            live.files.iter().flat_map(|file| &file.entries).map(|entry| entry.id.clone()).collect();
        let archived = self.files.drain(..).flat_map(|file| file.entries.into_iter().rev());
        archived.filter(|entry| seen.insert(entry.id.clone())).collect()
    }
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
