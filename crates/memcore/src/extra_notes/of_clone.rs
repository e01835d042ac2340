//! Offers the entries that only another clone's MEMORY.md has.

use std::path::PathBuf;

use super::ExtraNote;
use crate::files::{self, TextFile};
use crate::memory::{Category, Document, decisions, topic};
use crate::{Forgotten, Layout, Passage, Project, Tombstone, text};

/// Says what the project that is offered the entries has, or has had.
pub(super) struct Receiver {
    memory_file: PathBuf,
    tombstones: PathBuf,
    origin: String,
}

impl Receiver {
    pub fn new(layout: &Layout, project: &Project, clone: &Project) -> Self {
        let memory_file = project.memory_file();
        let origin = format!("the clone {}", text::short_line(&clone.name(), 60));
        Self { tombstones: Tombstone::cache_path(layout, &memory_file), memory_file, origin }
    }

    /// Returns a text that changes when `notes` may give others for the same file.
    pub fn stamp(&self) -> String {
        files::stamp_of(&self.memory_file) + &files::stamp_of(&self.tombstones)
    }

    /// Makes a note of each entry in the clone's file that this project neither has nor has taken out.
    pub fn notes(&self, file: String, about: &ExtraNote) -> Vec<ExtraNote> {
        let own = Document::parse(TextFile::read_text(&self.memory_file).unwrap_or_default());
        let left = Forgotten { entries: files::read_cache(&self.tombstones), ..Forgotten::default() };
        let mut notes = Vec::new();
        for entry in Document::parse(file).entries() {
            let text = topic::unlinked(&entry.text);
            let passage = Passage { text: &text, ..Passage::default() };
            let is_known =
                own.find(&entry.key).is_some() || left.entries.iter().any(|old| old.key == entry.key);
            if !(is_known
                || decisions::is_pointer(&entry.text)
                || left.suppresses(passage)
                || left.outdates(passage))
            {
                let kind = entry.category().map_or("note", Category::name).into();
                notes.push(ExtraNote { origin: self.origin.clone(), kind, text, ..about.clone() });
            }
        }
        notes
    }
}
