//! Takes in one commit of the repository, and works out which of this machine's files have to change.
//!
//! A machine writes only under `machines/MACHINE/`: `global.json`, and for each project `PROJECT/memory-FOLDER.json`
//! and `PROJECT/sessions/SESSION.STAMP.json`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::slice::from_ref;

use itertools::Itertools;
use memcore::memory::Scope;
use memcore::settings::has_opt_out_record;
use memcore::text::fingerprint;
use memcore::{Project, SessionId};
use memstore::caches::Changed;
use memstore::db::{Actor, OwnSession, Place, Summary};
use memstore::erase::{self, Target};
use memstore::sync::{self, Conversation, Exchanged, Replica, Unreadable};
use memstore::{Context, identity};

use super::report::{Arrival, Synced};
use super::repository::{Blob, Repository};
use crate::{Depth, Error, Result, catch_up, refresh};

const GLOBAL: &str = "global.json";
/// The same limit as for a file that is imported.
const MAX_FILE_MB: u64 = 32;
/// Conversations beyond this wait for the next commit, or are stored as the next change.
const BATCH_BYTES: usize = 32 << 20;

pub(super) struct Round<'a> {
    context: &'a Context,
    repository: &'a Repository,
    tree: &'a BTreeMap<String, Blob>,
    /// This machine's folder, with a slash at its end.
    own: &'a str,
    synced: &'a mut Synced,
    outgoing: Outgoing,
    /// The starts of our paths that stay in the repository.
    kept: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Outgoing {
    /// A file with no text is deleted.
    pub files: BTreeMap<String, Option<String>>,
    pub has_more: bool,
    bytes: usize,
}

impl<'a> Round<'a> {
    pub fn new(
        context: &'a Context,
        (repository, tree): (&'a Repository, &'a BTreeMap<String, Blob>),
        own: &'a str,
        synced: &'a mut Synced,
    ) -> Self {
        Self { context, repository, tree, own, synced, outgoing: Outgoing::default(), kept: BTreeSet::new() }
    }

    /// Changes to global memory are made in the name of `project`.
    pub fn run(mut self, project: &Project) -> Result<Outgoing> {
        let (context, own) = (self.context, self.own);
        let global = self.memory(project, Scope::Global, GLOBAL, &format!("{own}{GLOBAL}"));
        self.note_failure("global memory", format!("{own}{GLOBAL}"), global.map(drop))?;

        let places = context.store.places()?;
        let by_folder = places.iter().into_group_map_by(|place| &place.project.memory);
        for (_, sharing) in by_folder.into_iter().sorted_by_key(|(folder, _)| *folder) {
            let Some(place) = sharing.iter().rev().min_by_key(|place| place.project.is_gone()) else {
                continue;
            };
            let folder = fingerprint(identity::shared_name(context, place));
            let outcome = self.project(place, &sharing, &folder);
            self.note_failure(&place.project.name(), format!("{own}{folder}/"), outcome)?;
        }
        let is_kept = |path: &String| (own.len()..=path.len()).any(|end| self.kept.contains(&path[..end]));
        let stale = Vec::from_iter(self.tree.keys().filter(|path| path.starts_with(own) && !is_kept(path)));
        self.outgoing.files.extend(stale.into_iter().map(|path| (path.clone(), None)));
        Ok(self.outgoing)
    }

    /// One memory that cannot be synced holds up no other, and its files stay as they are.
    fn note_failure(&mut self, name: &str, paths: String, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error @ Error::Git(_)) => return Err(error),
            Err(error) => {
                self.synced.status.notes.push(format!("{name} was not synced: {error}"));
                self.kept.insert(paths);
            }
            Ok(()) => {}
        }
        Ok(())
    }

    /// `sharing` has every project with this memory folder.
    fn project(&mut self, place: &Place, sharing: &[&Place], folder: &str) -> Result<()> {
        let (context, project) = (self.context, &place.project);
        for Place { project, .. } in sharing {
            if !context.is_let_in(project)? {
                return Ok(());
            }
        }
        // What is left of a project that is gone is synced, unless the user has removed that, or excluded its new folder.
        if project.is_gone() && (!project.memory.exists() || has_opt_out_record(&context.layout, &place.mark))
        {
            return Ok(());
        }
        let present = sharing.iter().filter(|place| !place.project.is_gone());
        if !present.map(|place| identity::shared_name(context, place)).all_equal() {
            let note =
                "is not synced, since different projects share it. Give each its own autoMemoryDirectory.";
            self.synced.status.notes.push(format!("the memory in {} {note}", project.memory.display()));
            return Ok(());
        }
        let replica = fingerprint(project.memory.as_os_str().as_encoded_bytes());
        let path = format!("{}{folder}/memory-{replica}.json", self.own);
        let replica = self.memory(project, Scope::Project, &format!("{folder}/memory-"), &path)?;
        for Place { project, .. } in sharing {
            let settings = context.settings(project)?;
            if settings.sync.history && settings.history.enabled {
                let folder = format!("{folder}/sessions/");
                self.send_conversations(project, &folder)?;
                if !project.is_gone() {
                    self.take_conversations(project, &replica, &folder)?;
                }
            }
        }
        Ok(())
    }

    /// Merges the replicas whose names start like this, and publishes ours at `path`.
    fn memory(&mut self, project: &Project, scope: Scope, start: &str, path: &str) -> Result<Replica> {
        let (context, mut theirs, mut published) = (self.context, Replica::default(), None);
        let mut is_newer = false;
        // Our own file counts too, since this machine may have been restored from a backup.
        for (other, _, blob) in self.files_under(start) {
            let text = self.read(other, blob)?;
            match text.as_deref().map(|json| Replica::parse(json, scope)) {
                Some(Ok(replica)) => theirs.join(replica),
                Some(Err(cause)) => {
                    is_newer |= other == path && cause == Unreadable::Newer;
                    self.leave_alone(other, &cause);
                }
                None => {}
            }
            published = published.or(text.filter(|_| other == path));
        }
        let targets = sync::due_purges(context, project, scope, &theirs)?;
        if !targets.is_empty() {
            // A transcript that is read later could otherwise bring the text back.
            catch_up(context, from_ref(project), Depth::Everything(&|_| {}))?;
        }
        // An entry's purge takes its topic file along.
        for target in
            targets.into_iter().filter(|target| !matches!(target, Target::Lines(path, _) if !path.exists()))
        {
            self.arrived(project, erase::purge(context, project, &target, Actor::Sync, None)?.summary)?;
        }
        let Exchanged { replica, changes, warnings } = sync::exchange(context, project, scope, &theirs)?;
        self.synced
            .status
            .notes
            .extend(warnings.iter().map(|warning| format!("a file was not synced: {warning}")));
        changes.into_iter().try_for_each(|summary| self.arrived(project, summary))?;
        let json = replica.to_json();
        if !is_newer && published.as_ref() != Some(&json) && (published.is_some() || !replica.is_empty()) {
            self.send(path, json);
        }
        self.kept.insert(path.to_owned());
        Ok(replica)
    }

    fn send_conversations(&mut self, project: &Project, folder: &str) -> Result<()> {
        for OwnSession { id, is_open, stamp } in self.context.store.own_sessions(project)? {
            let start = format!("{}{folder}{id}.", self.own);
            let path = format!("{start}{stamp}.json");
            if self.tree.contains_key(&path) {
                self.kept.insert(path);
            } else if is_open || self.outgoing.bytes > BATCH_BYTES {
                self.outgoing.has_more |= !is_open;
                self.kept.insert(start);
            } else if let Some(json) = sync::conversation_of(self.context, &id)? {
                self.send(&path, json);
            }
        }
        Ok(())
    }

    fn take_conversations(&mut self, project: &Project, replica: &Replica, folder: &str) -> Result<()> {
        let (mut seen, mut batch, mut bytes) = (HashSet::new(), Vec::new(), 0);
        for (path, name, blob) in self.files_under(folder) {
            let parts = name.strip_suffix(".json").and_then(|name| name.rsplit_once('.'));
            let Some((Ok(id), stamp)) = parts.map(|(id, stamp)| (id.parse::<SessionId>(), stamp)) else {
                continue;
            };
            if !seen.insert(id.clone()) || !sync::is_wanted(self.context, replica, &id, stamp)? {
                continue;
            }
            let Some(json) = self.read(path, blob)? else { continue };
            match Conversation::parse(&json) {
                Ok(conversation) => batch.push((id, stamp.to_owned(), conversation)),
                Err(cause) => self.leave_alone(path, &cause),
            }
            bytes += json.len();
            if bytes > BATCH_BYTES {
                self.arrived(project, sync::take_in(self.context, project, std::mem::take(&mut batch))?)?;
                bytes = 0;
            }
        }
        if batch.is_empty() {
            Ok(())
        } else {
            self.arrived(project, sync::take_in(self.context, project, batch)?)
        }
    }

    /// Lists every machine's files that start like this inside its folder, each with the rest of its name.
    fn files_under(&self, start: &str) -> Vec<(&'a str, &'a str, &'a Blob)> {
        let file = |(path, blob): (&'a String, &'a Blob)| {
            let (_, inside) = path.strip_prefix("machines/")?.split_once('/')?;
            Some((path.as_str(), inside.strip_prefix(start)?, blob))
        };
        self.tree.iter().filter_map(file).collect()
    }

    fn read(&mut self, path: &str, blob: &Blob) -> Result<Option<String>> {
        if blob.bytes > MAX_FILE_MB << 20 {
            self.leave_alone(path, &format!("it is over the limit of {MAX_FILE_MB} MB"));
            return Ok(None);
        }
        Ok(Some(self.repository.read(blob)?))
    }

    fn send(&mut self, path: &str, json: String) {
        if json.len() as u64 > MAX_FILE_MB << 20 {
            return self
                .synced
                .status
                .notes
                .push(format!("{path} was not sent: it is over the limit of {MAX_FILE_MB} MB."));
        }
        self.outgoing.bytes += json.len();
        self.outgoing.files.insert(path.to_owned(), Some(json));
    }

    fn leave_alone(&mut self, path: &str, cause: &dyn std::fmt::Display) {
        self.synced.status.notes.push(format!("{path} in the sync repository was left alone: {cause}."));
    }

    fn arrived(&mut self, project: &Project, summary: Summary) -> Result<()> {
        for changed in [(&summary).into(), Changed::Files] {
            refresh(self.context, from_ref(project), changed)?;
        }
        self.synced
            .arrived
            .extend((!summary.lines.is_empty()).then(|| Arrival { project: project.root.clone(), summary }));
        Ok(())
    }
}
