//! Holds the version of everything in one memory file, and raises those of the things that have changed here.
//!
//! Changes are found by comparing, so an undo, an edit by hand and a crash need no handling of their own.

use std::collections::{BTreeMap, BTreeSet};

use memcore::Time;
use memcore::memory::Scope;
use memcore::text::fingerprint;
use serde::{Deserialize, Serialize};

use super::file::{FileVersion, SyncedFile};
use super::local::{Local, shared_key, was_purged};
use super::replica::{PIN, Replica, SyncedEntry};
use super::versions::{EntryVersion, Presence};
use crate::db::{Departure, Record, State};
use crate::merge::ImportedEntry;

const GONE: &str = "";
const PURGED: &str = "purged";
const THERE: &str = "there";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SyncState {
    /// By the key that all machines have for the entry.
    pub entries: BTreeMap<String, Tracked<EntryVersion>>,
    /// That key by the entry's key here, where they differ.
    pub shared_keys: BTreeMap<String, String>,
    pub files: BTreeMap<String, Tracked<FileVersion>>,
    /// When each file was last changed. Its time on disk differs from machine to machine.
    pub file_times: BTreeMap<String, Time>,
    pub sessions: BTreeMap<String, Tracked<Presence>>,
    purged_files: BTreeMap<String, u32>,
    /// The ids of those files that are imported memories, and so not in the memory folder.
    imports: BTreeSet<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tracked<V> {
    pub version: V,
    /// Stands for the thing as it was last seen here. `None` after an arrival, whose result is no change of ours.
    seen: Option<String>,
}

impl<V> Tracked<V> {
    pub fn arrived(version: V) -> Self {
        Self { version, seen: None }
    }

    /// Notes how the thing is now, and tells whether this machine has changed it.
    fn has_changed_to(&mut self, now: &str) -> bool {
        self.seen.replace(now.to_owned()).is_some_and(|before| before != now)
    }
}

impl SyncState {
    /// Raises the versions of all that has changed, and returns what this machine has.
    pub fn observe(&mut self, scope: Scope, local: &Local, records: &BTreeMap<String, Record>) -> Replica {
        Replica {
            index: local.index.clone(),
            entries: self.observe_entries(scope, local, records),
            files: self.observe_files(local),
            sessions: self.observe_sessions(local),
        }
    }

    /// Drops the entries that went with their memory file, which is missing. Returns whether there were any.
    pub fn drop_lost_entries(&mut self, records: &mut BTreeMap<String, Record>) -> bool {
        let count = records.len();
        records.retain(|key, record| {
            let shared = self.shared_keys.get(key).unwrap_or(key);
            let was_there =
                self.entries.get(shared).is_some_and(|tracked| tracked.version.presence.is_there());
            !(was_there && record.was_deleted() && self.entries.remove(shared).is_some())
        });
        records.len() < count
    }

    /// Drops the files that have gone from the memory folder since the last sync.
    pub fn drop_lost_files(&mut self, local: &Local) {
        self.files.retain(|id, tracked| {
            self.imports.contains(id) || local.files.contains_key(id) || tracked.seen.as_deref() == Some(GONE)
        });
    }

    /// Returns the key here of the entry with this shared key.
    pub fn own_key(&self, shared: &str, records: &BTreeMap<String, Record>) -> String {
        let aliases =
            self.shared_keys.iter().filter(|(_, other)| *other == shared).map(|(own, _)| own.as_str());
        let rank = |key: &&str| records.get(*key).map(|record| record.state == State::Live);
        aliases.chain([shared]).max_by_key(rank).unwrap_or(shared).to_owned()
    }

    fn observe_entries(
        &mut self,
        scope: Scope,
        local: &Local,
        records: &BTreeMap<String, Record>,
    ) -> Vec<SyncedEntry> {
        let (mut entries, mut keys) = (Vec::new(), BTreeSet::new());
        for entry in &local.entries {
            let record = records.get(&entry.key).or(Some(&entry.record));
            let key = self
                .shared_keys
                .get(&entry.key)
                .cloned()
                .unwrap_or_else(|| shared_key(scope, &entry.key, record));
            if key != entry.key {
                self.shared_keys.insert(entry.key.clone(), key.clone());
            }
            entries.extend(keys.insert(key.clone()).then(|| ImportedEntry { key, ..entry.clone() }));
        }
        // Undoing an import and withdrawing a session leave no record.
        let departure = Some(Departure::TakenOut);
        let vanished = Record {
            state: State::Removed,
            departure,
            reason: "it was taken back".into(),
            ..Record::default()
        };
        let unrecorded = self.entries.keys().filter(|key| !keys.contains(*key));
        entries.extend(Vec::from_iter(unrecorded.map(|key| ImportedEntry::tombstone(key, &vanished))));

        let observe = |entry: ImportedEntry| {
            let (record, is_there) = (&entry.record, entry.record.state == State::Live);
            let mut settings = BTreeSet::from_iter(record.triggers.iter().map(fingerprint));
            settings.extend(entry.pinned.then(|| PIN.to_owned()));
            let now = match is_there {
                true => format!("{THERE} {}", Vec::from_iter(settings.iter().cloned()).join(" ")),
                false => if was_purged(record) { PURGED } else { GONE }.to_owned(),
            };
            let tracked = self.entries.entry(entry.key.clone()).or_insert_with(|| first_version(record));
            if tracked.has_changed_to(&now) {
                let version = &mut tracked.version;
                if was_purged(record) {
                    version.presence.purge()
                } else {
                    version.presence.set_there(is_there)
                }
                if is_there {
                    version.settings.set(&settings);
                }
            }
            let version = tracked.version.clone();
            // They differ if an arrival could not be placed. Then others know better.
            (version.presence.is_there() == is_there).then_some(SyncedEntry { version, entry })
        };
        entries.into_iter().filter_map(observe).collect()
    }

    fn observe_files(&mut self, local: &Local) -> BTreeMap<String, SyncedFile> {
        let purged_before = std::mem::replace(&mut self.purged_files, local.purged_files.clone());
        for (id, file) in &local.files {
            self.imports.extend(file.is_import.then(|| id.clone()));
            self.files
                .entry(id.clone())
                .or_insert(Tracked { version: FileVersion::default(), seen: Some(GONE.into()) });
        }
        let mut files = BTreeMap::new();
        for (id, tracked) in self.files.iter_mut().filter(|(id, _)| !local.unreadable.contains_key(*id)) {
            let mut content = local.files.get(id).cloned();
            let has_changed =
                tracked.has_changed_to(&content.as_ref().map_or(GONE.into(), |file| fingerprint(&file.text)));
            match &content {
                None if purged_before.get(id) < local.purged_files.get(id) => tracked.version.purge(),
                None if has_changed => _ = tracked.version.edit(""),
                Some(file) if has_changed => {
                    tracked.version.edit(&file.text);
                    self.file_times.extend(file.modified.map(|time| (id.clone(), time)));
                }
                _ => {}
            }
            content.iter_mut().for_each(|file| file.modified = self.file_times.get(id).copied());
            files.insert(id.clone(), SyncedFile { version: tracked.version.clone(), content });
        }
        files
    }

    fn observe_sessions(&mut self, local: &Local) -> BTreeMap<String, Presence> {
        for (id, session) in &local.sessions {
            let is_there = !session.is_forgotten && !session.is_erased;
            if is_there && !self.sessions.contains_key(id) {
                continue;
            }
            let mut first = Tracked { version: Presence::default(), seen: Some(THERE.into()) };
            first.version.set_there(true);
            let tracked = self.sessions.entry(id.clone()).or_insert(first);
            if tracked.has_changed_to(if session.is_erased {
                PURGED
            } else if is_there {
                THERE
            } else {
                GONE
            }) {
                if session.is_erased { tracked.version.purge() } else { tracked.version.set_there(is_there) }
            }
        }
        self.sessions.iter().map(|(id, tracked)| (id.clone(), tracked.version)).collect()
    }
}

/// Returns the version of an entry from before its first sync. What the user took out wins over another machine's
/// copy, and what they brought back wins over that. What was only archived for lack of room wins over nothing.
fn first_version(record: &Record) -> Tracked<EntryVersion> {
    let mut version = EntryVersion::default();
    if record.no_longer_holds() || record.outlived.is_some() {
        version.presence.set_there(true);
        version.presence.set_there(false);
    }
    Tracked { version, seen: Some(GONE.into()) }
}
