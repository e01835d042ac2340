//! Records which versions of a project's files have been exported or imported. That tells an old text, which
//! must not come back, from a new one. Only hashes are kept, so the record survives a purge.

use std::collections::{BTreeSet, HashMap, HashSet};

use memcore::files::TextFile;
use memcore::memory::{decisions, topic};
use memcore::{Project, text};

use crate::edit::Change;
use crate::{Context, Result};

#[derive(Clone, Default)]
pub(crate) struct SeenVersions {
    /// By the hash of a file's name.
    by_file: HashMap<String, BTreeSet<String>>,
    all: HashSet<String>,
    unsaved: String,
}

impl SeenVersions {
    pub fn load(context: &Context, project: &Project) -> Result<Self> {
        let mut seen = Self::default();
        let lines = TextFile::read_text(&context.layout.exchanged(project))?;
        for (file, version) in lines.lines().filter_map(|line| line.split_once(' ')) {
            seen.insert(file, version);
        }
        Ok(seen)
    }

    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty()
    }

    /// Saves the additions as part of a change, so that undoing an import also removes them.
    pub fn save(&self, change: &mut Change) -> Result<()> {
        if !self.is_saved() {
            change.draft(&change.context.layout.exchanged(change.project))?.append(&self.unsaved);
        }
        Ok(())
    }

    /// Says whether any file has had this text.
    pub fn has_text(&self, text: &str) -> bool {
        self.all.contains(&version_of(text))
    }

    /// Says whether this file has had this paragraph or decision.
    pub fn has_part(&self, name: &str, part: &str) -> bool {
        self.all.contains(&part_hash(name, part))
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

    pub fn add_parts(&mut self, name: &str, text: &str) {
        parts(name, text).for_each(|part| self.add("", &part_hash(name, part)));
    }

    fn insert(&mut self, file: &str, version: &str) -> bool {
        self.all.insert(version.to_owned());
        self.by_file.entry(file.to_owned()).or_default().insert(version.to_owned())
    }
}

/// Returns the hash that stands for a file's redacted text.
pub(crate) fn version_of(text: &str) -> String {
    text::fingerprint(content(&text.replace("\r\n", "\n")))
}

/// Returns a file's text without its front matter, which the client rewrites, unless it has nothing else.
pub(super) fn content(text: &str) -> &str {
    Some(topic::body(text)).filter(|body| !body.is_empty()).unwrap_or(text.trim())
}

/// Splits a file into the units that are merged: a topic's paragraphs, or the log's decisions.
pub(super) fn parts<'a>(name: &str, text: &'a str) -> impl Iterator<Item = &'a str> {
    content(text).split(if name == decisions::FILE_NAME { "\n## " } else { "\n\n" })
}

fn part_hash(name: &str, part: &str) -> String {
    text::fingerprint(format!("{name}\0{}", part.trim().trim_start_matches("## ")))
}
