//! Reads what this machine has of a memory file, in the form in which it leaves: redacted, and with safe names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use memcore::files::{self, TextFile};
use memcore::memory::{Scope, entry_key, folder};
use memcore::text::fingerprint;
use memcore::{redact, redact_markdown};

use super::replica::{FileContent, file_id};
use crate::Result;
use crate::db::{Record, SessionState, State};
use crate::edit::Change;
use crate::erase::TOMBSTONE;
use crate::merge::{ImportedEntry, REPLACED, import_folders, service_copy};
use crate::transfer::{entries_in, safe_file, safe_text};

#[derive(Default)]
pub(super) struct Local {
    pub index: String,
    /// Those in memory come first, in their order.
    pub entries: Vec<ImportedEntry>,
    pub files: BTreeMap<String, FileContent>,
    /// The ids of the imported memories that were purged.
    pub purged_imports: BTreeSet<String>,
    /// By a hash of their ids.
    pub sessions: BTreeMap<String, SessionState>,
    pub whole_purges: u32,
}

impl Local {
    /// Reads the files as the change has left them so far.
    pub fn read(change: &mut Change, scope: Scope) -> Result<Self> {
        let (context, project) = (change.context, change.project);
        let (triggers, memory) = (change.all_triggers(scope)?, change.document(scope)?.clone());
        let start =
            folder::user_prefix_length(&context.layout, project, &scope.archive(&context.layout, project));
        let archive = change.archive(scope)?.document().clone();
        let mut entries = entries_in(&memory, (&archive, start), change.records(scope)?, &triggers);
        for record in entries.iter_mut().map(|entry| &mut entry.record) {
            record.known_paths.clear();
            // A global entry may quote a project that has been excluded since.
            let origin = record.origin.as_ref().filter(|_| scope == Scope::Global);
            let session = origin.map(|origin| context.store.session(&origin.session)).transpose()?.flatten();
            record
                .origin
                .take_if(|_| session.is_some_and(|session| context.is_known_excluded(&session.project)));
        }
        let mut local = Self { index: portable(memory.text()), entries, ..Self::default() };
        if scope == Scope::Project {
            local.read_files(change)?;
            let sessions = context.store.session_states(project)?.into_iter();
            local.sessions = sessions.map(|session| (fingerprint(session.id.as_str()), session)).collect();
            local.whole_purges = context.store.whole_purges(project)?;
        }
        Ok(local)
    }

    fn read_files(&mut self, change: &mut Change) -> Result<()> {
        let (context, project) = (change.context, change.project);
        let [imported, forgotten] = import_folders(context, project);
        let mut paths = BTreeSet::from_iter(folder::own_files(&context.layout, project)?);
        paths.extend(files::markdown_in(&imported)?);
        paths.extend(change.changed_drafts().iter().map(|draft| draft.path().to_owned()));
        paths.retain(|path| !path.starts_with(service_copy(context, project)));
        for path in paths {
            let is_import = path.starts_with(&imported);
            let Some(name) = name_in(if is_import { &imported } else { &project.memory }, &path) else {
                continue;
            };
            let mut content =
                FileContent { is_import, name, modified: files::modified(&path), text: String::new() };
            // A name that other machines would refuse or change stays here, as does a log that the user began.
            let is_sendable = safe_file(&content.to_imported())
                .is_ok_and(|safe| safe.name == redact(&content.name))
                && folder::user_prefix_length(&context.layout, project, &path) == 0
                && (is_import || folder::may_hold(&context.layout, project, &path))
                && !path.starts_with(context.layout.forgotten(project));
            if is_sendable {
                content.text = portable(change.draft(&path)?.text());
                self.files.extend(
                    (!content.text.trim().is_empty()).then(|| (file_id(is_import, &content.name), content)),
                );
            }
        }
        let purged = files::markdown_in(&forgotten)?.into_iter().filter(|path| is_tombstone(path));
        self.purged_imports =
            purged.filter_map(|path| Some(file_id(true, &name_in(&forgotten, &path)?))).collect();
        Ok(())
    }
}

/// Lists each file that holds text of a topic file or an imported memory, also a forgotten one, with its id.
pub(super) fn all_copies(change: &Change) -> Result<Vec<(String, PathBuf)>> {
    let (context, project) = (change.context, change.project);
    let forgotten = context.layout.forgotten(project);
    let mut folders = vec![(false, project.memory.clone(), change.removable_files()?)];
    let [imported, forgotten_imports] = import_folders(context, project);
    for (is_import, folder) in
        [(false, forgotten.join(REPLACED)), (false, forgotten), (true, imported), (true, forgotten_imports)]
    {
        let paths = files::markdown_in(&folder)?;
        folders.push((is_import, folder, paths));
    }
    let mut copies = Vec::new();
    for (is_import, folder, paths) in folders {
        copies.extend(
            paths.into_iter().filter_map(|path| Some((file_id(is_import, &name_in(&folder, &path)?), path))),
        );
    }
    Ok(copies)
}

pub(super) fn is_tombstone(path: &Path) -> bool {
    TextFile::read_text(path).is_ok_and(|text| text == TOMBSTONE)
}

/// Returns the key that an entry has on the other machines, which never see its secrets.
pub(super) fn shared_key(scope: Scope, key: &str, record: Option<&Record>) -> String {
    let text = record.map(|record| &record.text).filter(|text| !text.is_empty());
    text.map_or(key.to_owned(), |text| entry_key(&safe_text(text, scope)))
}

/// Tells whether the user purged it here. The tombstone of an entry that was forgotten elsewhere has that state too.
pub(super) fn was_purged(record: &Record) -> bool {
    record.state == State::Purged && record.how_it_left().is_none()
}

fn name_in(folder: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(folder).ok()?.to_str()?.to_owned())
}

fn portable(text: &str) -> String {
    redact_markdown(text).replace("\r\n", "\n")
}
