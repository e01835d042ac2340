//! Takes an entry, a session or a project out of memory, in a way that can be undone.

use std::path::{Path, PathBuf};

use memcore::memory::{Entry, Scope, decisions, folder, journal, topic};
use memcore::supplements::Supplement;
use memcore::{Project, SessionId, files, transcript};

use super::view::{Found, find_id};
use super::{Actor, Change, Departure, State, Summary, Verb, aftermath};
use crate::context::Activity;
use crate::store::Forgetting;
use crate::{Context, Error, Result, derived, intake};

#[derive(Clone, Debug)]
pub enum Target {
    /// By its id.
    Entry(String),
    Session(SessionId),
    /// All of one project. Global memory stays.
    Everything,
}

/// Entries go to the archive. Topic files, decisions, journals and notes go to our `forgotten` folder.
pub fn forget(context: &Context, project: &Project, target: &Target) -> Result<Summary> {
    let project = &target.prepare(context, project)?;
    let _intake = context.lock(Activity::Intake)?;
    let mut change = Change::begin(context, project, Actor::User)?;
    if let Some(imported) = target.imported(context, project) {
        change.take_out_imported(&imported, false)?;
        return change.commit();
    }
    change.forget_dropped(target)?;
    let memory = &project.memory;
    let forgotten = context.layout.forgotten(project);
    for (scope, entries) in change.live_entries_of(target)? {
        change.move_to_archive(scope, &entries, State::Forgotten, "you forgot it")?;
        for entry in entries.iter().filter(|_| scope == Scope::Project) {
            change.move_companions(&entry.text, memory, &forgotten)?;
        }
    }
    if matches!(target, Target::Everything) {
        for path in change.removable_files()? {
            if ![project.index(), project.archive()].contains(&path) {
                change.move_file(&path, &forgotten.join(path.strip_prefix(memory).unwrap_or(&path)))?;
            }
        }
    }
    let sessions = change.take_out_sessions(target, Some(&forgotten))?;
    // The recall hook checks an entry against the files, but a turn only against the index.
    if sessions.is_empty() {
        return change.commit();
    }
    aftermath::expect(context)?;
    let summary = change.commit()?;
    refresh_digests(context, &sessions)?;
    derived::update_now(context, project)?;
    aftermath::done(context)?;
    Ok(summary)
}

impl Target {
    pub(super) fn imported(&self, context: &Context, project: &Project) -> Option<Supplement> {
        if let Self::Entry(id) = self {
            super::supplements::find_imported(context, project, id)
        } else {
            None
        }
    }

    /// Takes in what is waiting, so that none of it turns up later, and returns the project to work in.
    pub(super) fn prepare(&self, context: &Context, project: &Project) -> Result<Project> {
        if let Self::Entry(id) = self {
            super::supplements::refuse_distilled(context, project, id)?;
        } else {
            intake::take_in(context, |_| false)?;
            crate::history::Import::catch_up(context, Some(project))?;
        }
        let Self::Session(id) = self else { return Ok(project.clone()) };
        match context.store.session(id)? {
            Some(session) => Ok(session.project),
            None if transcript::find_by_id(id, &context.layout).is_some()
                || context.layout.session_notes(id).exists() =>
            {
                Ok(project.clone())
            }
            None => Err(Error::NoTranscript(id.to_string())),
        }
    }
}

impl Change<'_> {
    /// Entries that another writer dropped are now known to be unwanted, so the team loses them too.
    fn forget_dropped(&mut self, target: &Target) -> Result<()> {
        let now = self.summary.at;
        for (scope, key) in self.keys_of(target)? {
            if let Some(record) = self.records(scope)?.get_mut(&key).filter(|record| record.was_dropped()) {
                record.leave(State::Forgotten, Departure::TakenOut, "you forgot it", now);
                let text = record.text.clone();
                self.note(Verb::Forgot, scope, &key, &text);
            }
        }
        Ok(())
    }

    fn live_entries_of(&mut self, target: &Target) -> Result<Vec<(Scope, Vec<Entry>)>> {
        if let Target::Entry(id) = target {
            let Found { scope, key, .. } = find_id(self, id)?;
            let copies = self.copies(scope, &key, None)?;
            if copies.is_empty() && self.summary.lines.is_empty() {
                return Err(Error::Refused(format!(
                    "entry {id} has already left memory. To erase its text too, add --purge."
                )));
            }
            return Ok(vec![(scope, copies)]);
        }
        let mut found = Vec::new();
        for (scope, key) in self.keys_of(target)? {
            let copies = self.document(scope)?.entries().iter().filter(|entry| entry.key == key).cloned();
            found.extend(copies.map(|entry| (scope, entry)));
        }
        found.sort_by_key(|(scope, entry)| (*scope, entry.span.start));
        let group =
            |same: &[(Scope, Entry)]| (same[0].0, same.iter().map(|(_, entry)| entry.clone()).collect());
        Ok(found.chunk_by(|one, other| one.0 == other.0).map(group).collect())
    }

    /// The target's entries, whether live or not.
    pub(super) fn keys_of(&mut self, target: &Target) -> Result<Vec<(Scope, String)>> {
        let mut keys = Vec::new();
        match target {
            Target::Entry(id) => keys.extend([find_id(self, id)?].map(|found| (found.scope, found.key))),
            Target::Everything => {
                keys.extend(self.records(Scope::Project)?.keys().map(|key| (Scope::Project, key.clone())))
            }
            Target::Session(session) => {
                for scope in Scope::ALL {
                    let own = self.records(scope)?.iter().filter(|(_, record)| {
                        record.origin.as_ref().is_some_and(|origin| origin.session == *session)
                    });
                    keys.extend(own.map(|(key, _)| (scope, key.clone())));
                }
            }
        }
        Ok(keys)
    }

    /// Hides the sessions' turns, and moves their journal lines and notes to `keep_in`, or deletes them.
    pub(super) fn take_out_sessions(
        &mut self,
        target: &Target,
        keep_in: Option<&Path>,
    ) -> Result<Vec<SessionId>> {
        let layout = &self.context.layout;
        let project = self.project;
        let (session, sessions, what) = match target {
            Target::Entry(_) => return Ok(Vec::new()),
            Target::Session(id) => (Some(id), vec![id.clone()], format!("session {id}")),
            Target::Everything => {
                (None, self.context.store.session_ids(Some(project))?, format!("all of {}", project.name()))
            }
        };
        let kept = |folder: &str, path: &Path| Some(keep_in?.join(folder).join(path.file_name()?));
        for path in files::markdown_in(&layout.journal(project))? {
            let draft = self.draft(&path)?;
            let whole_file = || std::iter::once(0..draft.text().len()).collect();
            let blocks =
                session.map_or_else(whole_file, |session| journal::blocks_of(draft.document(), session));
            self.move_passages(&path, blocks, kept("journal", &path).as_deref())?;
        }
        for path in sessions.iter().map(|session| layout.session_notes(session)) {
            match kept("sessions", &path) {
                Some(kept) => self.move_file(&path, &kept)?,
                None => self.draft(&path)?.write_whole(""),
            }
        }
        self.take_out_supplements(session, keep_in)?;
        let (purged, up_to) = (keep_in.is_none(), self.summary.at);
        self.effects.forgetting =
            Some(Forgetting { project_key: project.key(), session: session.cloned(), up_to, purged });
        self.remark(if purged { Verb::Purged } else { Verb::Forgot }, Scope::Project, what);
        Ok(sessions)
    }

    /// Moves what belongs to an entry between two folders: its logged decision, and its topic files
    /// unless the index still links to them from where they are.
    pub(super) fn move_companions(&mut self, entry_text: &str, from: &Path, to: &Path) -> Result<()> {
        for path in self.unshared_topics(entry_text, from)? {
            let place = to.join(path.strip_prefix(from).unwrap_or(&path));
            self.move_file(&path, &place)?;
        }
        let log = from.join(decisions::FILE_NAME);
        let records = decisions::records_of(self.draft(&log)?.document(), entry_text);
        self.move_passages(&log, records, Some(&to.join(decisions::FILE_NAME)))
    }

    pub(super) fn unshared_topics(&mut self, entry_text: &str, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_memory = folder == self.project.memory;
        let mut links = topic::links(entry_text);
        if is_memory && folder::is_chosen(&self.context.layout, self.project) {
            // An index line starts with its topic. A link further on may only refer to a page of the user's.
            links.truncate(usize::from(topic::summary(entry_text) != entry_text));
        }
        let entries = self.document(Scope::Project)?.entries();
        let is_shared = |file: &str| {
            is_memory
                && entries.iter().any(|entry| topic::links(&entry.text).iter().any(|link| link.file == file))
        };
        let paths: Vec<PathBuf> =
            links.iter().filter(|link| !is_shared(&link.file)).map(|link| folder.join(&link.file)).collect();
        // An entry that has left MEMORY.md may link to a file that is the user's again.
        let removable = if is_memory && !paths.is_empty() { self.removable_files()? } else { paths.clone() };
        Ok(paths.into_iter().filter(|path| self.is_topic(path) && removable.contains(path)).collect())
    }

    /// The files of the memory folder that may be moved or erased whole, as it was before this change.
    pub(super) fn removable_files(&self) -> Result<Vec<PathBuf>> {
        let (layout, project) = (&self.context.layout, self.project);
        let mut paths = folder::own_files(layout, project)?;
        paths.retain(|path| !self.is_borrowed(path) && folder::users_part(layout, project, path) == 0);
        Ok(paths)
    }

    /// Whether this topic file is reached through a symlink. It lives elsewhere, and is not ours to take.
    pub(super) fn is_borrowed(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().take_while(|step| *step != self.project.memory);
        path.starts_with(&self.project.memory) && self.is_topic(path) && steps.any(Path::is_symlink)
    }

    pub(super) fn move_file(&mut self, from: &Path, to: &Path) -> Result<()> {
        let text = self.draft(from)?.text().to_owned();
        if !text.is_empty() {
            match self.draft(to)? {
                taken if !taken.text().is_empty() => taken.append(&text),
                free => free.write_whole(&text),
            }
            self.draft(from)?.write_whole("");
        }
        Ok(())
    }

    /// `spans` run from last to first.
    fn move_passages(
        &mut self,
        from: &Path,
        spans: Vec<std::ops::Range<usize>>,
        to: Option<&Path>,
    ) -> Result<()> {
        let source = self.draft(from)?;
        let passage: String = spans.iter().rev().map(|span| &source.text()[span.clone()]).collect();
        spans.into_iter().for_each(|span| source.remove_passage(span));
        if let Some(to) = to.filter(|_| !passage.is_empty()) {
            self.draft(to)?.append(&passage);
        }
        Ok(())
    }
}

/// Makes the cached words of these sessions match their turns again. The caller holds the intake lock.
pub(super) fn refresh_digests(context: &Context, sessions: &[SessionId]) -> Result<()> {
    for id in sessions.iter().filter(|id| context.layout.digest(id).exists()) {
        context.store.session(id)?.map_or(Ok(()), |session| intake::save_digest(context, &session))?;
    }
    Ok(())
}
