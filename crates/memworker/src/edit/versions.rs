//! Which versions of a project's files have been exported or imported. They tell an old text, which must
//! not come back, from a new one. Only hashes are kept, so the record outlives a purge.

use std::collections::{BTreeSet, HashMap, HashSet};

use memcore::memory::topic;
use memcore::text;

use super::Change;
use crate::Result;

#[derive(Default)]
pub(crate) struct Versions {
    /// By the hash of a file's name.
    by_file: HashMap<String, BTreeSet<String>>,
    all: HashSet<String>,
    unsaved: String,
}

impl Versions {
    /// Of a redacted text. The client rewrites front matter by itself, so that does not count.
    pub fn of(file: &str) -> String {
        text::fingerprint(topic::body(&file.replace("\r\n", "\n")))
    }

    pub fn load(change: &mut Change) -> Result<Self> {
        let path = change.context.layout.exchanged(change.project);
        let mut versions = Self::default();
        for (file, version) in change.draft(&path)?.text().lines().filter_map(|line| line.split_once(' ')) {
            versions.insert(file, version);
        }
        Ok(versions)
    }

    /// As part of the change, so that undoing an import forgets what it brought.
    pub fn save(self, change: &mut Change) -> Result<()> {
        let path = change.context.layout.exchanged(change.project);
        change.draft(&path)?.append(&self.unsaved);
        Ok(())
    }

    pub fn has(&self, version: &str) -> bool {
        self.all.contains(version)
    }

    pub fn of_file(&self, name: &str) -> BTreeSet<String> {
        self.by_file.get(&text::fingerprint(name)).cloned().unwrap_or_default()
    }

    pub fn add(&mut self, name: &str, version: &str) {
        let file = text::fingerprint(name);
        if self.insert(&file, version) {
            self.unsaved += &format!("{file} {version}\n");
        }
    }

    fn insert(&mut self, file: &str, version: &str) -> bool {
        self.all.insert(version.to_owned());
        self.by_file.entry(file.to_owned()).or_default().insert(version.to_owned())
    }
}
