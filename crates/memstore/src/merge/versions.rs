//! Which versions of a project's files have been exported or imported. They tell an old text, which must
//! not come back, from a new one. Only hashes are kept, so the record outlives a purge.

use std::collections::{BTreeSet, HashMap, HashSet};

use memcore::memory::{decisions, topic};
use memcore::text;

use crate::Result;
use crate::edit::Change;

#[derive(Clone, Default)]
pub struct Versions {
    /// By the hash of a file's name.
    by_file: HashMap<String, BTreeSet<String>>,
    all: HashSet<String>,
    unsaved: String,
}

impl Versions {
    /// Of a redacted text.
    pub fn of(file: &str) -> String {
        text::fingerprint(Self::content(&file.replace("\r\n", "\n")))
    }

    /// The client rewrites front matter by itself, so that counts only where there is nothing else.
    pub fn content(file: &str) -> &str {
        Some(topic::body(file)).filter(|body| !body.is_empty()).unwrap_or(file.trim())
    }

    /// The units in which a file is merged: a topic's paragraphs, or the log's decisions.
    pub fn parts<'a>(name: &str, file: &'a str) -> impl Iterator<Item = &'a str> {
        Self::content(file).split(if name == decisions::FILE_NAME { "\n## " } else { "\n\n" })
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

    pub fn add_parts(&mut self, name: &str, file: &str) {
        Self::parts(name, file).for_each(|part| self.add("", &part_hash(name, part)));
    }

    pub fn has_part(&self, name: &str, part: &str) -> bool {
        self.has(&part_hash(name, part))
    }

    fn insert(&mut self, file: &str, version: &str) -> bool {
        self.all.insert(version.to_owned());
        self.by_file.entry(file.to_owned()).or_default().insert(version.to_owned())
    }
}

fn part_hash(name: &str, part: &str) -> String {
    text::fingerprint(format!("{name}\0{}", part.trim().trim_start_matches("## ")))
}
