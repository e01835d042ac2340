//! Takes an entry, a session or a project out of memory, in a way that can be undone.

use std::path::{Path, PathBuf};

use memagents::Agent;
use memcore::extra_notes::ExtraNote;
use memcore::memory::{Entry, Scope, journal};
use memcore::{Project, SessionId, files};

use super::pending_cleanup;
use crate::db::{Actor, Departure, Forgetting, Record, State, Summary, Verb};
use crate::edit::{Change, Found};
use crate::ingest::refresh_digests;
use crate::{Context, Error, LockKind, Result, caches};

#[derive(Clone, Debug)]
pub enum Target {
    /// One entry, by its id.
    Entry(String),
    Session(SessionId),
    /// All of one project. Global memory stays.
    Everything,
    /// Those lines of a topic file or an imported memory that were purged on another machine.
    Lines(PathBuf, Vec<String>),
}

/// Moves entries to the archive, and topic files, decisions, journals and notes to our `forgotten` folder.
pub fn forget(context: &Context, project: &Project, target: &Target) -> Result<Summary> {
    let project = &target.prepare(context, project)?;
    let _intake = context.lock(LockKind::Intake)?;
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
            change.move_attachments(&entry.text, memory, &forgotten)?;
        }
    }
    if matches!(target, Target::Everything) {
        for path in change.removable_files()? {
            if ![project.memory_file(), project.archive()].contains(&path) {
                change.move_file(&path, &forgotten.join(path.strip_prefix(memory).unwrap_or(&path)))?;
            }
        }
    }
    take_out_sessions_and_commit(change, target)
}

/// Forgets a conversation that was forgotten on another machine. Its entries have versions of their own.
pub(crate) fn forget_conversation(
    context: &Context,
    project: &Project,
    session: &SessionId,
) -> Result<Summary> {
    let _intake = context.lock(LockKind::Intake)?;
    let change = Change::begin(context, project, Actor::Sync)?;
    take_out_sessions_and_commit(change, &Target::Session(session.clone()))
}

fn take_out_sessions_and_commit(mut change: Change, target: &Target) -> Result<Summary> {
    let (context, project) = (change.context, change.project);
    let sessions = change.take_out_sessions(target, Some(&context.layout.forgotten(project)))?;
    // The recall hook checks an entry against the files, but a turn only against the index.
    if sessions.is_empty() {
        return change.commit();
    }
    pending_cleanup::mark(context)?;
    let summary = change.commit()?;
    refresh_digests(context, &sessions)?;
    caches::refresh(context, std::slice::from_ref(project), caches::Changed::Files)?;
    pending_cleanup::clear(context)?;
    Ok(summary)
}

impl Target {
    pub(super) fn imported(&self, context: &Context, project: &Project) -> Option<ExtraNote> {
        let Self::Entry(id) = self else { return None };
        super::extra_notes::find_imported(context, project, id)
    }

    /// Checks that the target can be forgotten, and returns the project to work in.
    pub fn prepare(&self, context: &Context, project: &Project) -> Result<Project> {
        if let Self::Entry(id) = self {
            super::extra_notes::refuse_distilled(context, project, id)?;
        }
        let Self::Session(id) = self else { return Ok(project.clone()) };
        let layout = &context.layout;
        match context.store.session(id)? {
            Some(session) => Ok(session.project),
            None if Agent::find_transcript(id, layout).is_some() || layout.session_notes(id).exists() => {
                Ok(project.clone())
            }
            None => Err(Error::NoTranscript(id.to_string())),
        }
    }
}

impl Change<'_> {
    /// Entries that another writer dropped are now known to be unwanted, so the team loses them too. A promoted
    /// entry loses its triggers.
    fn forget_dropped(&mut self, target: &Target) -> Result<()> {
        let is_kept_elsewhere = |record: &&mut Record| record.was_dropped() || record.is_promoted();
        let now = self.summary.at;
        for (scope, key) in self.keys_of(target)? {
            if let Some(record) = self.records(scope)?.get_mut(&key).filter(is_kept_elsewhere) {
                record.leave(State::Forgotten, Departure::TakenOut, "you forgot it", now);
                let text = record.text.clone();
                self.report_entry(Verb::Forgot, scope, &key, &text);
            }
        }
        Ok(())
    }

    fn live_entries_of(&mut self, target: &Target) -> Result<Vec<(Scope, Vec<Entry>)>> {
        if let Target::Entry(id) = target {
            let Found { scope, key, .. } = self.find_id(id)?;
            let copies = self.copies(scope, &key, None)?;
            if copies.is_empty() && self.summary.lines.is_empty() {
                return Err(Error::Refused(format!(
                    "entry {id} was already removed. To erase its text too, add --purge."
                )));
            }
            return Ok(vec![(scope, copies)]);
        }
        let (keys, mut found) = (self.keys_of(target)?, Vec::new());
        for scope in Scope::ALL.into_iter().filter(|scope| keys.iter().any(|(own, _)| own == scope)) {
            let mut entries = self.document(scope)?.entries().to_vec();
            entries.retain(|entry| keys.iter().any(|(own, key)| *own == scope && *key == entry.key));
            found.extend((!entries.is_empty()).then_some((scope, entries)));
        }
        Ok(found)
    }

    /// Lists the target's entries, whether they are in memory or have left it.
    pub(super) fn keys_of(&mut self, target: &Target) -> Result<Vec<(Scope, String)>> {
        let mut keys = Vec::new();
        match target {
            Target::Entry(id) => keys.extend([self.find_id(id)?].map(|found| (found.scope, found.key))),
            Target::Lines(..) => {}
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

    /// Hides the sessions' turns, drops their proposals, and moves their journal lines and notes to `keep_in`, or
    /// deletes them.
    pub(super) fn take_out_sessions(
        &mut self,
        target: &Target,
        keep_in: Option<&Path>,
    ) -> Result<Vec<SessionId>> {
        let layout = &self.context.layout;
        let project = self.project;
        let (session, sessions, what) = match target {
            Target::Entry(_) | Target::Lines(..) => return Ok(Vec::new()),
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
        self.take_out_extra_notes(session, keep_in)?;
        let is_whole_project = |scope| session.is_none() && scope == Scope::Project;
        self.proposals()?.retain(|_, one| !sessions.contains(&one.session) && !is_whole_project(one.scope));
        let (purged, up_to) = (keep_in.is_none(), self.summary.at);
        self.writes.forgetting =
            Some(Forgetting { project_key: project.key(), session: session.cloned(), up_to, purged });
        self.report(if purged { Verb::Purged } else { Verb::Forgot }, Scope::Project, what);
        Ok(sessions)
    }
}
