//! Reads what a merge must know about the memory here.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use memcore::files::{self, TextFile};
use memcore::memory::{Scope, folder, topic};
use memcore::{Project, redact_markdown, text};

use super::incoming::Incoming;
use super::seen::{SeenVersions, version_of};
use crate::db::Record;
use crate::edit::{Change, is_topic};
use crate::{Context, Result};

/// The folder, inside the project's `forgotten` folder, that keeps the text which a merge replaced.
pub(crate) const REPLACED: &str = "replaced";

#[derive(Default)]
pub(super) struct LocalMemory {
    /// By entry key, for the entries in memory and those that have left it.
    pub records: BTreeMap<String, Record>,
    /// The keys of the pinned entries, and of the entries in the archive.
    pub pinned: HashSet<String>,
    pub archived: HashSet<String>,
    /// By file name.
    pub topics: BTreeMap<String, LocalTopic>,
    /// The names of incoming files that were forgotten here, and of those that are symlinks here.
    pub forgotten_files: HashSet<String>,
    pub symlinked_files: HashSet<String>,
    pub seen: SeenVersions,
    /// The file names of imported and forgotten memories, and of those in the team's copy.
    pub import_names: HashSet<String>,
    pub team_names: HashSet<String>,
    /// A hash of each imported memory's text, by its path inside the folder.
    pub import_texts: HashMap<PathBuf, String>,
}

pub(super) struct LocalTopic {
    /// It is redacted, as the other side would have got it.
    pub text: String,
    pub version: String,
}

impl LocalMemory {
    /// Reads only the kinds of things that `incoming` has.
    pub fn read(change: &mut Change, scope: Scope, incoming: &Incoming) -> Result<Self> {
        let (context, project) = (change.context, change.project);
        let mut local = Self::default();
        if !incoming.entries.is_empty() {
            local.records = change.records(scope)?.clone();
            let pinned = change.document(scope)?.entries().iter().filter(|entry| entry.pinned);
            local.pinned = pinned.map(|entry| entry.key.clone()).collect();
            let archived = change.archive(scope)?.document().entries().iter();
            local.archived = archived.map(|entry| entry.key.clone()).collect();
        }
        if scope == Scope::Project && incoming.mode.has_versions() {
            local.seen = SeenVersions::load(context, project)?;
            let paths = folder::own_files(&context.layout, project)?.into_iter();
            let topics =
                paths.filter(|path| is_topic(change.project, path) && !change.is_symlinked_topic(path));
            local.topics.extend(topics.filter_map(|path| {
                let name = files::name_in(&project.memory, &path)?;
                let text = redact_markdown(&TextFile::read_text(&path).ok()?).replace("\r\n", "\n");
                Some((name, LocalTopic { version: version_of(&text), text }))
            }));
            let forgotten = context.layout.forgotten(project);
            let names = incoming.files.iter().map(|file| file.name.clone());
            local.forgotten_files = names.clone().filter(|name| forgotten.join(name).exists()).collect();
            local.symlinked_files =
                names.filter(|name| change.is_symlinked_topic(&project.memory.join(name))).collect();
        }
        if !incoming.imports.is_empty() {
            local.import_names = imported_names(context, project)?;
            let (imported, copy) = (context.layout.imported(project), service_copy(context, project));
            for path in files::markdown_in(&imported)? {
                if let Ok(name) = path.strip_prefix(&copy) {
                    local.team_names.insert(files::slashed(name));
                } else if let Ok(name) = path.strip_prefix(&imported) {
                    let file = TextFile::read_text(&path).unwrap_or_default();
                    local.import_texts.insert(name.to_owned(), text::fingerprint(topic::body(&file)));
                }
            }
        }
        Ok(local)
    }
}

/// Returns the file names of the imported memories, forgotten ones too, but not of the team's copy.
pub fn imported_names(context: &Context, project: &Project) -> Result<HashSet<String>> {
    let copy = service_copy(context, project);
    let mut names = HashSet::new();
    for folder in import_folders(context, project) {
        let paths = files::markdown_in(&folder)?.into_iter().filter(|path| !path.starts_with(&copy));
        names.extend(paths.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())));
    }
    Ok(names)
}

/// Returns the folder of imported memories, and the folder to which they move when they are forgotten.
pub(crate) fn import_folders(context: &Context, project: &Project) -> [PathBuf; 2] {
    [context.layout.imported(project), context.layout.forgotten(project).join("imported")]
}

/// Returns the folder that holds the local copy of the team's memories.
pub fn service_copy(context: &Context, project: &Project) -> PathBuf {
    context.layout.imported(project).join("service")
}

/// Returns the hash by which all machines know a topic file or an imported memory.
pub(crate) fn file_id(is_import: bool, name: &str) -> String {
    text::fingerprint(format!("{is_import} {name}"))
}

/// Returns the `file_id` of the file at this path, or of the one whose forgotten or replaced text is kept there.
pub(crate) fn copy_id(context: &Context, project: &Project, path: &Path) -> Option<String> {
    let forgotten = context.layout.forgotten(project);
    let topics = [forgotten.join(REPLACED), forgotten, project.memory.clone()].map(|folder| (false, folder));
    let mut folders = import_folders(context, project).map(|folder| (true, folder)).into_iter().chain(topics);
    folders.find_map(|(is_import, folder)| Some(file_id(is_import, &files::name_in(&folder, path)?)))
}
