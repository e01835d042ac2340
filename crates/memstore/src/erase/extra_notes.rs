//! Forgets and purges in imports, the service's copy, the review, the profile and skill candidates.

use std::path::Path;

use memcore::extra_notes::{ExtraNote, NoteSource, Summary};
use memcore::memory::Scope;
use memcore::{Project, SessionId, files, redact, text};

use crate::db::Verb;
use crate::edit::{Change, Snapshot};
use crate::merge::import_folders;
use crate::{Context, Error, Result};

const ID_CHARS: usize = 8;
/// It stays in place of a purged import, so that no pull or import brings that back.
pub(super) const TOMBSTONE: &str = "---\nstate: purged\n---\n";

/// Finds the imported memory that a search shows under this id, even if it is forgotten.
pub(super) fn find_imported(context: &Context, project: &Project, id: &str) -> Option<ExtraNote> {
    let id =
        Some(id.trim().trim_matches(['[', ']']).to_ascii_lowercase()).filter(|id| id.len() == ID_CHARS)?;
    let sources =
        import_folders(context, project).into_iter().flat_map(|folder| NoteSource::of_imports(&folder));
    sources.flat_map(|source| source.read(&mut Vec::new())).find(|extra_note| extra_note.id() == id)
}

/// A review, a profile and a skill candidate have ids in a search too, but other ways out.
pub(super) fn refuse_distilled(context: &Context, project: &Project, id: &str) -> Result<()> {
    let imported = context.layout.imported(project);
    let sources = NoteSource::all(&context.layout, project, &context.environment);
    let mut distilled = sources.iter().filter(|source| !source.path.starts_with(&imported));
    let has_it =
        |source: &&NoteSource| source.read(&mut Vec::new()).iter().any(|part| part.id() == id.trim());
    distilled.find(has_it).map_or(Ok(()), |source| {
        Err(Error::Refused(format!(
            "{id} is not an entry, but part of {}. Delete its lines there, or for a skill candidate run `claude-memory skills dismiss NAME`.",
            source.path.display()
        )))
    })
}

/// All of an imported file goes at once, though a search shows a long one section by section.
pub(super) fn describe_imported(memory: &ExtraNote) -> String {
    let file = files::TextFile::read_text(&memory.path).unwrap_or_default();
    let is_whole = ExtraNote::parse(&file, None).text == memory.text;
    let text = text::one_line(&redact(&memory.text));
    format!("{}{}: {text}", memory.origin, if is_whole { "" } else { ", with all its other sections" })
}

impl Change<'_> {
    /// Takes out the whole file that an imported memory is in.
    pub(super) fn take_out_imported(&mut self, memory: &ExtraNote, purge: bool) -> Result<()> {
        let [imported, forgotten] = import_folders(self.context, self.project);
        let place =
            memory.path.strip_prefix(&imported).map_or(memory.path.clone(), |name| forgotten.join(name));
        if purge {
            self.draft(&memory.path)?.write_whole("");
            self.draft(&place)?.write_whole(TOMBSTONE);
            self.report(Verb::Purged, Scope::Project, format!("a memory from {}", memory.origin));
        } else if place != memory.path {
            self.move_file(&memory.path, &place)?;
            self.report(Verb::Forgot, Scope::Project, describe_imported(memory));
        }
        Ok(())
    }

    /// Takes out what came from one session, or from all. Without `keep_in`, its changes are deleted too.
    pub(super) fn take_out_extra_notes(
        &mut self,
        session: Option<&SessionId>,
        keep_in: Option<&Path>,
    ) -> Result<()> {
        let layout = &self.context.layout;
        let project = self.project;
        let imports = session.is_none().then(|| (layout.imported(project), "imported"));
        let kept_before = keep_in.is_none().then(|| (layout.forgotten(project).join("distilled"), ""));
        for (folder, name) in
            [(layout.distilled(project), "distilled")].into_iter().chain(imports).chain(kept_before)
        {
            for path in files::markdown_in(&folder)? {
                let (draft, inner) = (self.draft(&path)?, path.strip_prefix(&folder).unwrap_or(&path));
                let is_summary = Summary::ALL.iter().any(|summary| path.ends_with(summary.file_name()));
                match (session, keep_in) {
                    (Some(session), _) if is_summary => {
                        let mut own = draft.document().entries().to_vec();
                        own.retain(|entry| entry.text.ends_with(&Summary::source_mark(session)));
                        draft.remove(&own);
                    }
                    (Some(session), _) if !draft.text().contains(session.as_str()) => {}
                    (_, Some(keep_in)) => self.move_file(&path, &keep_in.join(name).join(inner))?,
                    (_, None) => draft.write_whole(""),
                }
            }
        }
        if let Some(session) = session.filter(|_| keep_in.is_none()) {
            for stored in self.context.store.changes(project, 0)? {
                let mut files = self.context.store.write_set(stored.id)?.files;
                files.retain(|file| file.path.starts_with(layout.distilled(project)));
                if serde_json::to_string(&files).unwrap_or_default().contains(session.as_str()) {
                    self.writes.deleted_changes.push(stored.id);
                }
            }
        }
        Ok(())
    }
}

/// Returns the text of an entry or an imported memory.
pub fn text_of(context: &Context, project: &Project, id: &str) -> Result<String> {
    match find_imported(context, project, id) {
        Some(imported) => Ok(describe_imported(&imported)),
        None => {
            refuse_distilled(context, project, id)?;
            Ok(redact(&Snapshot::find_id(context, project, id)?.text))
        }
    }
}
