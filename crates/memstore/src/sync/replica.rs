//! Defines what one machine publishes of one memory file, checks it on arrival, and joins it with others.

use std::collections::BTreeMap;

use memcore::memory::Scope;
use memcore::text::fingerprint;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::SyncedFile;
use super::versions::{EntryVersion, Presence};
use crate::db::State;
use crate::merge::{ImportedEntry, file_id};
use crate::transfer::{MAX_MEMORIES, is_hash, safe_entries, safe_file, safe_text};

/// A later memcore may add fields, and raises this only when an older one would misread the file.
const FORMAT_VERSION: u64 = 1;
/// Stands for the pin among an entry's settings.
pub(super) const PIN: &str = "pin";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("a newer memcore wrote it. Update memcore on this machine")]
    Newer,
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

pub(super) fn write(content: &impl Serialize) -> String {
    serde_json::to_string_pretty(&Envelope { version: FORMAT_VERSION, content }).unwrap_or_default() + "\n"
}

pub(super) fn read<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Heading {
        version: u64,
    }
    // Not the cause, which may quote the file.
    let damaged =
        |error: serde_json::Error| Unreadable::Damaged(format!("line {} cannot be read", error.line()));
    match serde_json::from_str(json).map_err(damaged)? {
        Heading { version: ..=FORMAT_VERSION } => serde_json::from_str(json).map_err(damaged),
        _ => Err(Unreadable::Newer),
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Replica {
    /// The memory file as it stands, for its headings and its order.
    pub(super) index: String,
    pub(super) entries: Vec<SyncedEntry>,
    /// By `file_id`.
    pub(super) files: BTreeMap<String, SyncedFile>,
    /// The conversations that have ever been forgotten, by a hash of their ids.
    pub(super) sessions: BTreeMap<String, Presence>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SyncedEntry {
    pub version: EntryVersion,
    #[serde(flatten)]
    pub entry: ImportedEntry,
}

impl Replica {
    /// Reads a file from another machine, which is untrusted input, and makes its texts safe.
    pub fn parse(json: &str, scope: Scope) -> Result<Self, Unreadable> {
        read::<Self>(json)?.checked(scope).map_err(Unreadable::Damaged)
    }

    pub fn to_json(&self) -> String {
        write(self)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.files.is_empty() && self.sessions.is_empty()
    }

    fn checked(mut self, scope: Scope) -> Result<Self, String> {
        let entries = Vec::from_iter(self.entries.iter().map(|synced| synced.entry.clone()));
        for (synced, safe) in self.entries.iter_mut().zip(safe_entries(&entries, scope, "entries")?) {
            if synced.version.presence.is_there() != (safe.record.state == State::Live) {
                return Err("an entry's version does not fit its state".into());
            }
            synced.entry = ImportedEntry { key: std::mem::take(&mut synced.entry.key), ..safe };
        }
        if self.files.len() > MAX_MEMORIES || scope == Scope::Global && !self.files.is_empty() {
            return Err("it has too many files".into());
        }
        for (id, file) in &mut self.files {
            let Some(content) = &mut file.content else { continue };
            let safe = safe_file(&content.to_imported())?;
            if *id != file_id(content.is_import, &safe.name) || safe.text.trim().is_empty() {
                return Err("a file is empty, or its name does not fit its id".into());
            }
            content.text = safe.text;
        }
        if !self.files.keys().chain(self.sessions.keys()).all(|id| is_hash(id)) {
            return Err("an id is no hash".into());
        }
        Ok(Self { index: safe_text(&self.index, scope), ..self })
    }

    /// Adds all that the other replica knows.
    pub fn join(&mut self, other: Self) {
        if other.index.len() > self.index.len() {
            self.index = other.index;
        }
        let mut places: BTreeMap<String, usize> =
            self.entries.iter().enumerate().map(|(at, synced)| (synced.entry.key.clone(), at)).collect();
        for theirs in other.entries {
            let at = *places.entry(theirs.entry.key.clone()).or_insert(self.entries.len());
            match self.entries.get_mut(at) {
                Some(ours) => ours.join(theirs),
                None => self.entries.push(theirs),
            }
        }
        for (id, theirs) in other.files {
            self.files.entry(id).or_default().join(theirs);
        }
        for (id, theirs) in other.sessions {
            let ours = self.sessions.entry(id).or_default();
            *ours = theirs.max(*ours);
        }
    }
}

impl SyncedEntry {
    pub fn join(&mut self, mut other: Self) {
        if other.version.presence > self.version.presence {
            std::mem::swap(self, &mut other);
        }
        self.version.settings.join(&other.version.settings);
        if self.version.presence.is_there() {
            let (settings, triggers) = (&self.version.settings, &mut self.entry.record.triggers);
            triggers.extend(
                other
                    .entry
                    .record
                    .triggers
                    .into_iter()
                    .filter(|options| !triggers.contains(options))
                    .collect::<Vec<_>>(),
            );
            triggers.retain(|options| settings.has(&fingerprint(options)));
            self.entry.pinned = settings.has(PIN);
        }
    }
}
