//! Merges what other machines have of a memory file into ours, and returns what this machine publishes.

use std::collections::HashMap;

use memcore::files::TextFile;
use memcore::memory::{Scope, folder};
use memcore::{Project, Time, redact};

use super::file::FileContent;
use super::local::{Local, all_copies};
use super::replica::{Replica, SyncedEntry};
use super::state::{SyncState, Tracked};
use crate::db::{Actor, Record, State, Summary};
use crate::edit::Change;
use crate::erase::{self, Target};
use crate::merge::{self, ImportedEntry, ImportedFile, Incoming, MergeMode, parse_entry, service_copy};
use crate::transfer::{portable_name, safe_entries};
use crate::{Context, Result, undo};

pub struct Exchanged {
    pub replica: Replica,
    /// The changes that the arrivals made.
    pub changes: Vec<Summary>,
    /// Why some files were left out.
    pub warnings: Vec<String>,
}

/// One memory file under the edit lock, with its versions up to date.
struct Observed<'a> {
    change: Change<'a>,
    scope: Scope,
    stored: SyncState,
    state: SyncState,
    local: Local,
    ours: Replica,
}

/// Lists what has been purged elsewhere and is still here. The caller purges that before `exchange`.
pub fn due_purges(
    context: &Context,
    project: &Project,
    scope: Scope,
    theirs: &Replica,
) -> Result<Vec<Target>> {
    let mut entries = theirs.entries.iter().filter(|synced| synced.version.presence.is_purged()).peekable();
    let mut files = theirs.files.iter().filter(|(_, file)| file.version.has_purges()).peekable();
    let mut sessions = theirs.sessions.iter().filter(|(_, presence)| presence.is_purged()).peekable();
    if entries.peek().is_none() && files.peek().is_none() && sessions.peek().is_none() {
        return Ok(Vec::new());
    }
    let Observed { mut change, state, local, ours, .. } = Observed::read(context, project, scope)?;
    let mut targets = Vec::new();
    for SyncedEntry { version, entry } in entries {
        if state.entries.get(&entry.key).is_some_and(|ours| ours.version.presence < version.presence) {
            let key = state.own_key(&entry.key, change.records(scope)?);
            let has_text =
                change.records(scope)?.get(&key).is_some_and(|record| record.state != State::Purged);
            targets.extend(
                (has_text || change.is_archived(scope, &key)?).then(|| Target::Entry(scope.id(&key))),
            );
        }
    }
    let copies = if files.peek().is_some() { all_copies(&change)? } else { Vec::new() };
    for (id, theirs) in files {
        let Some(is_purged) = ours.files.get(id).map(|ours| theirs.purged_since(&ours.version)) else {
            continue;
        };
        for (_, path) in copies.iter().filter(|(own, _)| own == id) {
            let text = TextFile::read_text(path).unwrap_or_default();
            let is_purged = |line: &&str| is_purged(line) || is_purged(&redact(line));
            let lines = Vec::from_iter(text.lines().filter(is_purged).map(str::to_owned));
            targets.extend((!lines.is_empty()).then(|| Target::Lines(path.clone(), lines)));
        }
    }
    let known = sessions.filter_map(|(id, _)| local.sessions.get(id)).filter(|session| !session.is_erased);
    targets.extend(known.map(|session| Target::Session(session.id.clone())));
    Ok(targets)
}

pub fn exchange(context: &Context, project: &Project, scope: Scope, theirs: &Replica) -> Result<Exchanged> {
    let mut changes = follow_forgotten_sessions(context, project, scope, theirs)?;
    let mut observed = Observed::read(context, project, scope)?;
    let mut incoming =
        Incoming { mode: MergeMode::Settled, memory_file: theirs.index.clone(), ..Incoming::default() };
    let before = observed.state.clone();
    observed.settle_entries(theirs, &mut incoming)?;
    observed.settle_files(theirs, &mut incoming);
    for (id, presence) in &theirs.sessions {
        if observed.ours.sessions.get(id) < Some(presence) {
            observed.state.sessions.insert(id.clone(), Tracked::arrived(*presence));
        }
    }
    if observed.state != before {
        let Observed { change, state, .. } = &mut observed;
        merge::draft(change, scope, &incoming)?;
        // What the arrivals have made of things here is noted now, so that it does not count as a change of ours.
        let local = Local::read(change, scope)?;
        state.observe(scope, &local, change.records(scope)?);
        changes.push(observed.commit(&incoming)?);
        observed = Observed::read(context, project, scope)?;
    }
    let (replica, warnings) =
        (std::mem::take(&mut observed.ours), observed.local.unreadable.values().cloned().collect());
    observed.commit(&Incoming::default())?;
    changes.retain(|summary| summary.change.is_some());
    Ok(Exchanged { replica, changes, warnings })
}

/// Forgets the conversations that were forgotten elsewhere, and brings back those that were brought back.
fn follow_forgotten_sessions(
    context: &Context,
    project: &Project,
    scope: Scope,
    theirs: &Replica,
) -> Result<Vec<Summary>> {
    if theirs.sessions.is_empty() {
        return Ok(Vec::new());
    }
    let Observed { change, local, ours, .. } = Observed::read(context, project, scope)?;
    drop(change);
    let mut changes = Vec::new();
    for (id, presence) in theirs.sessions.iter().filter(|(id, theirs)| ours.sessions.get(*id) < Some(theirs))
    {
        let Some(session) = local.sessions.get(id).filter(|session| !session.is_erased) else { continue };
        match session.forgotten_by {
            Some(change) if presence.is_there() => {
                changes.push(undo(context, project, Some(change))?.summary)
            }
            None if !presence.is_there() && !session.is_forgotten => {
                changes.push(erase::forget_conversation(context, project, &session.id)?)
            }
            _ => {}
        }
    }
    Ok(changes)
}

impl<'a> Observed<'a> {
    fn read(context: &'a Context, project: &'a Project, scope: Scope) -> Result<Self> {
        let mut change = Change::begin(context, project, Actor::Sync)?;
        let file = scope.memory_file(&context.layout, project);
        let stored: SyncState = context.store.sync_state(&file)?;
        let mut state = stored.clone();
        // Losing the file or its folder is no wish to delete all memory everywhere, so the sync brings it back.
        let has_lost_entries = !file.exists() && state.drop_lost_entries(change.records(scope)?);
        let local = Local::read(&mut change, scope)?;
        if has_lost_entries || !project.memory.exists() {
            state.drop_lost_files(&local);
        }
        let ours = state.observe(scope, &local, change.records(scope)?);
        Ok(Self { change, scope, stored, state, local, ours })
    }

    /// Stores the versions in the change's own transaction, so that no kill can part them from what they stand for.
    fn commit(mut self, merged: &Incoming) -> Result<Summary> {
        if self.state != self.stored {
            let file = self.scope.memory_file(&self.change.context.layout, self.change.project);
            self.change.writes.sync_state =
                Some((file, serde_json::to_string(&self.state).unwrap_or_default()));
        }
        merge::commit(self.change, [merged])
    }

    /// Takes on each entry's joined version, and puts those that differ from ours into `incoming`.
    fn settle_entries(&mut self, theirs: &Replica, incoming: &mut Incoming) -> Result<()> {
        let (scope, now) = (self.scope, self.change.summary.at);
        let ours: HashMap<&String, &SyncedEntry> =
            self.ours.entries.iter().map(|own| (&own.entry.key, own)).collect();
        for theirs in &theirs.entries {
            let (shared, mut joined) = (&theirs.entry.key, theirs.clone());
            let own = ours.get(shared).copied();
            if let Some(own) = own {
                joined.join(own.clone());
            }
            let SyncedEntry { mut version, entry } = joined;
            if self.state.entries.get(shared).is_some_and(|tracked| tracked.version == version) {
                continue;
            }
            let lacked_room = entry.record.state == State::Archived && !entry.record.no_longer_holds();
            let is_pinned_here = own.is_some_and(|own| own.entry.pinned && own.version.presence.is_there());
            if lacked_room && is_pinned_here && !entry.pinned {
                // The clean-up there had not seen the pin.
                version.presence.set_there(true);
                self.state.entries.insert(shared.clone(), Tracked::arrived(version));
                continue;
            }
            self.state.entries.insert(shared.clone(), Tracked::arrived(version));
            let records = self.change.records(scope)?;
            let mut entry = with_own_clock(entry, now);
            entry.key = self.state.own_key(shared, records);
            let is_live_here = records.get(&entry.key).is_some_and(|record| record.state == State::Live);
            if !is_live_here && let Some(placed) = placed(&entry, scope) {
                entry = placed;
                self.state
                    .shared_keys
                    .extend((entry.key != *shared).then(|| (entry.key.clone(), shared.clone())));
            }
            incoming.entries.push(entry);
        }
        Ok(())
    }

    fn settle_files(&mut self, theirs: &Replica, incoming: &mut Incoming) {
        for (id, theirs) in theirs.files.iter().filter(|(id, _)| !self.local.unreadable.contains_key(*id)) {
            let ours = self.ours.files.get(id).cloned().unwrap_or_default();
            let mut joined = ours.clone();
            joined.join(theirs.clone());
            if joined.text() != ours.text() {
                let Some(content) = joined.content.as_ref().or(ours.content.as_ref()) else { continue };
                if !self.may_write(content, ours.content.is_some()) {
                    continue;
                }
                let file = ImportedFile { text: joined.text().to_owned(), ..content.to_imported() };
                self.state.file_times.extend(file.modified.map(|time| (id.clone(), time)));
                if content.is_import { &mut incoming.imports } else { &mut incoming.files }.push(file);
            } else if joined.version == ours.version {
                continue;
            }
            self.state.files.insert(id.clone(), Tracked::arrived(joined.version));
        }
    }

    /// Tells whether an arrival may write this file. It may not take a path that holds something else, or a name
    /// with a secret.
    fn may_write(&self, file: &FileContent, is_ours: bool) -> bool {
        let (context, project) = (self.change.context, self.change.project);
        let path = if file.is_import { context.layout.imported(project) } else { project.memory.clone() }
            .join(&file.name);
        let is_allowed = match file.is_import {
            true => !path.starts_with(service_copy(context, project)),
            false => folder::may_hold(&context.layout, project, &path) && !path.is_symlink(),
        };
        let is_free = || match path.symlink_metadata() {
            Ok(other) => other.is_file() && other.len() == 0,
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        };
        is_allowed && portable_name(&file.name) == file.name && (is_ours || is_free())
    }
}

/// Returns the entry as it is written here: with its pin or without, and under the key of that text.
fn placed(entry: &ImportedEntry, scope: Scope) -> Option<ImportedEntry> {
    let markdown =
        if entry.pinned { entry.markdown.clone() } else { crate::edit::without_pin(&entry.markdown) };
    let safe = safe_entries(&[ImportedEntry { markdown, ..entry.clone() }], scope, "").ok()?.pop()?;
    Some(ImportedEntry { key: parse_entry(&safe.markdown, &safe.record)?.key, ..safe })
}

/// Keeps another machine's clock from dating anything in the future. What has left, leaves now, so that nothing
/// said here before brings it back.
fn with_own_clock(entry: ImportedEntry, now: Time) -> ImportedEntry {
    let past = |time: Option<Time>| time.map(|time| time.min(now));
    let Record { since, confirmed_at, outlived, state, .. } = entry.record;
    let left_at = (state != State::Live).then_some(now);
    let mut record = Record {
        since: past(since),
        confirmed_at: past(confirmed_at),
        outlived: past(outlived),
        left_at,
        ..entry.record
    };
    record.origin.iter_mut().for_each(|origin| origin.said_at = origin.said_at.min(now));
    ImportedEntry { record, ..entry }
}
