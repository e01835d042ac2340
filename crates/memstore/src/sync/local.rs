//! Reads what this machine has of a memory file, in the form in which it leaves: redacted, and with safe names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use memcore::files;
use memcore::memory::{Scope, entry_key, folder};
use memcore::text::fingerprint;

use super::file::FileContent;
use crate::Result;
use crate::db::{Record, SessionState, State};
use crate::edit::Change;
use crate::erase::PURGED_FILES;
use crate::merge::{ImportedEntry, copy_id, file_id, service_copy};
use crate::transfer::{entries_in, portable, portable_name, safe_entries, safe_file, safe_text};

#[derive(Default)]
pub(super) struct Local {
    pub index: String,
    /// Those in memory come first, in their order.
    pub entries: Vec<ImportedEntry>,
    pub files: BTreeMap<String, FileContent>,
    /// The cause for each file that cannot be read or sent. Its version stays as it is.
    pub unreadable: BTreeMap<String, String>,
    /// How often each file has been purged.
    pub purged_files: BTreeMap<String, u32>,
    /// By a hash of their ids.
    pub sessions: BTreeMap<String, SessionState>,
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
        // One that the other machines refuse would cost them the whole file.
        entries.retain(|entry| safe_entries(std::slice::from_ref(entry), scope, "").is_ok());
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
            local.purged_files = context.store.property(Some(project), &PURGED_FILES)?.unwrap_or_default();
        }
        Ok(local)
    }

    fn read_files(&mut self, change: &mut Change) -> Result<()> {
        let (context, project) = (change.context, change.project);
        let imported = context.layout.imported(project);
        let mut paths = BTreeSet::from_iter(folder::own_files(&context.layout, project)?);
        paths.extend(files::markdown_in(&imported)?);
        paths.extend(change.changed_drafts().iter().map(|draft| draft.path().to_owned()));
        paths.retain(|path| !path.starts_with(service_copy(context, project)));
        for path in paths {
            let is_import = path.starts_with(&imported);
            let Some(name) =
                memcore::files::name_in(if is_import { &imported } else { &project.memory }, &path)
            else {
                continue;
            };
            let mut content =
                FileContent { is_import, name, modified: files::modified(&path), text: String::new() };
            // A name that other machines would refuse or change stays here, as does a log that the user began.
            let is_sendable = safe_file(&content.to_imported()).is_ok_and(|safe| safe.name == content.name)
                && folder::user_prefix_length(&context.layout, project, &path) == 0
                && (is_import || folder::may_hold(&context.layout, project, &path))
                && !path.starts_with(context.layout.forgotten(project));
            let id = file_id(is_import, &content.name);
            let shown = portable_name(&content.name);
            if is_sendable && shown != content.name {
                self.unreadable.insert(id, format!("the name {shown} looks like a secret. Rename the file."));
                continue;
            }
            match is_sendable.then(|| change.draft(&path)) {
                Some(Ok(draft)) => content.text = portable(draft.text()),
                Some(Err(error)) => _ = self.unreadable.insert(id.clone(), error.to_string()),
                None => {}
            }
            self.files.extend((!content.text.trim().is_empty()).then_some((id, content)));
        }
        Ok(())
    }
}

/// Lists the files that hold text of topic files and imported memories, also forgotten ones, by their ids.
pub(super) fn all_copies(change: &Change) -> Result<Vec<(String, PathBuf)>> {
    let (context, project) = (change.context, change.project);
    let [imported, forgotten] = [context.layout.imported(project), context.layout.forgotten(project)];
    let paths =
        [change.removable_files()?, files::markdown_in(&imported)?, files::markdown_in(&forgotten)?].concat();
    Ok(paths.into_iter().filter_map(|path| Some((copy_id(context, project, &path)?, path))).collect())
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
