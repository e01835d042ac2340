//! Edits a file's text before it is saved. Each edit is recorded, so it can be repeated or reversed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::same_title;
use super::{Document, Entry};
use crate::files::{self, TextFile};
use crate::{Result, text};

/// Ends a list. The client does not count it towards its limits.
pub(super) const SEPARATOR: &str = "\n<!-- -->\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub(super) at: usize,
    pub removed: String,
    pub inserted: String,
    pub(super) unit: Unit,
}

impl Edit {
    pub(super) fn new(at: usize, removed: &str, inserted: &str, unit: Unit) -> Self {
        Self { at, removed: removed.into(), inserted: inserted.into(), unit }
    }
}

/// What an edit changes. It is used when the file has changed since, and the offset no longer fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Unit {
    Entry(Place),
    /// A passage of a log, such as an archive block or a decision.
    Passage,
    WholeFile,
    /// A heading or blank line around other content.
    Framing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub section: Option<String>,
    /// The key of the entry above, in the same section.
    pub after: Option<String>,
    /// How many other copies of the entry the file has.
    pub twins: usize,
}

impl Place {
    pub fn of(document: &Document, entry: &Entry) -> Self {
        let entries = document.entries();
        let above = entries[..entries.partition_point(|other| other.span.start < entry.span.start)].last();
        Self {
            section: entry.section.clone(),
            after: above.filter(|above| above.section == entry.section).map(|above| above.key.clone()),
            twins: document.copies(&entry.key).saturating_sub(1),
        }
    }
}

/// All the edits that one change makes to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEdits {
    pub path: PathBuf,
    /// Fingerprints of the text; `None` stands for no file.
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, Default)]
pub struct Draft {
    path: PathBuf,
    original: Option<TextFile>,
    text: String,
    /// Parsed on demand, since an archive can be long and is mostly just appended to.
    document: std::cell::OnceCell<Document>,
    pub(super) edits: Vec<Edit>,
    pub(super) delete_if_blank: bool,
}

impl Draft {
    /// Opens a file for editing. It waits for a save that is under way; see `read_when_stable`.
    pub fn open(path: &Path, last_seen: Option<&str>) -> Result<Self> {
        let original = super::read_when_stable(path, last_seen)?;
        let text = original.as_ref().map(|file| file.text.clone()).unwrap_or_default();
        Ok(Self { path: path.to_owned(), original, text, ..Self::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn original_text(&self) -> &str {
        self.original.as_ref().map_or("", |file| &file.text)
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| Document::parse(self.text.as_str()))
    }

    pub fn exists(&self) -> bool {
        let is_blank = self.text.trim().is_empty();
        // A symlink or a byte order mark is not in the text, so an undo could not bring it back.
        let is_kept =
            |file: &TextFile| !self.delete_if_blank || self.path.is_symlink() || !file.encode("").is_empty();
        !is_blank || self.original.as_ref().is_some_and(is_kept)
    }

    /// Gives an entry new text, and keeps its bullet.
    pub fn reword(&mut self, entry: &Entry, text: &str) {
        let ending = if self.document().raw(entry).ends_with('\n') { "\n" } else { "" };
        let needs_bullet = entry.marker.is_empty() && !text.contains('\n') && !entry.pinned;
        let marker = if needs_bullet { "- " } else { &entry.marker };
        self.replace_entry(entry, &format!("{marker}{text}{ending}"));
    }

    /// Puts these exact lines in an entry's place.
    pub fn replace_entry(&mut self, entry: &Entry, raw: &str) {
        let place = Place::of(self.document(), entry);
        self.splice_entry(entry, raw, place);
    }

    pub fn remove(&mut self, entries: &[Entry]) {
        let expected = self.document().entries().len().saturating_sub(entries.len());
        let mut entries: Vec<(&Entry, Place)> =
            entries.iter().map(|entry| (entry, Place::of(self.document(), entry))).collect();
        // From the end, so that the spans before stay right.
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.span.start));
        let mut gone = std::collections::HashMap::<&str, usize>::new();
        for (entry, place) in &mut entries {
            let gone = gone.entry(&entry.key).or_default();
            place.twins = place.twins.saturating_sub(*gone);
            *gone += 1;
        }
        // All at once if that does no harm, since checking each removal takes a parse.
        let mut trial = self.clone();
        for (entry, place) in &entries {
            trial.splice(entry.span.clone(), "", Unit::Entry(place.clone()));
        }
        if trial.document().entries().len() == expected {
            *self = trial;
        } else {
            entries.into_iter().for_each(|(entry, place)| self.splice_entry(entry, "", place));
        }
    }

    /// Replaces an entry and keeps its neighbours apart: without `1. a`, `2. b` would join the text above.
    fn splice_entry(&mut self, entry: &Entry, raw: &str, place: Place) {
        let expected = self.document().entries().len().saturating_sub(raw.is_empty().into());
        let below = self.text.len() - entry.span.end;
        self.splice(entry.span.clone(), raw, Unit::Entry(place));
        let at = self.text.len() - below;
        for spacing in ["", "\n", SEPARATOR] {
            let mut trial = self.clone();
            trial.splice(at..at, spacing, Unit::Framing);
            if trial.document().entries().len() == expected {
                *self = trial;
                return;
            }
        }
    }

    /// Removes the blank lines and headings that earlier removals have left without content.
    pub fn close_gaps(&mut self, emptied: &[Entry]) {
        let mut gaps: Vec<usize> = Vec::new();
        for edit in &self.edits {
            let shift =
                |gap: usize| gap.saturating_sub(edit.removed.len()).max(edit.at) + edit.inserted.len();
            gaps.iter_mut().filter(|gap| **gap > edit.at).for_each(|gap| *gap = shift(*gap));
            gaps.extend(edit.inserted.is_empty().then_some(edit.at));
        }
        gaps.sort_unstable();
        for gap in gaps.into_iter().rev() {
            let Some((above, below)) = self.text.split_at_checked(gap) else { continue };
            let is_spaced = above.is_empty() || above.ends_with("\n\n") || above.ends_with("\n\r\n");
            let blank = below.split_inclusive('\n').next().filter(|line| is_spaced && line.trim().is_empty());
            self.splice(gap..gap + blank.map_or(0, str::len), "", Unit::Framing);
        }
        let mut sections: Vec<&str> = emptied.iter().filter_map(|entry| entry.section.as_deref()).collect();
        sections.dedup();
        sections.into_iter().rev().for_each(|title| self.remove_empty_section(title));
    }

    /// Removes a heading that has nothing under it. A title is left alone.
    pub(super) fn remove_empty_section(&mut self, title: &str) {
        let headings = &self.document().headings;
        let empty = headings.iter().enumerate().find_map(|(at, heading)| {
            let next = headings.get(at + 1);
            let end = next.map_or(self.text.len(), |next| next.span.start);
            let is_empty = self.text[heading.span.end..end].trim().is_empty()
                && next.is_none_or(|next| next.level <= heading.level);
            (is_empty && heading.level > 1 && same_title(&heading.title, title))
                .then_some(heading.span.start..end)
        });
        if let Some(span) = empty {
            self.splice(span, "", Unit::Framing);
        }
    }

    pub fn append(&mut self, passage: &str) {
        self.append_unit(passage, Unit::Passage);
    }

    /// Appends text that belongs to no one change, such as a title.
    pub fn append_framing(&mut self, framing: &str) {
        self.append_unit(framing, Unit::Framing);
    }

    pub fn remove_passage(&mut self, span: std::ops::Range<usize>) {
        self.splice(span, "", Unit::Passage);
    }

    /// Replaces all of the file. Empty text deletes a plain file, and empties any other.
    pub fn write_whole(&mut self, text: &str) {
        self.delete_if_blank = true;
        self.splice_exactly(0..self.text.len(), text, Unit::WholeFile);
    }

    /// Returns the recorded edits, or `None` if the file would stay as it is.
    pub fn edits(&self) -> Option<FileEdits> {
        let before = self.original.as_ref().map(|file| text::fingerprint(&file.text));
        let after = self.fingerprint();
        let (path, edits) = (&self.path, &self.edits);
        (before != after).then(|| FileEdits { path: path.clone(), before, after, edits: edits.clone() })
    }

    /// Saves the file. Returns `false` and writes nothing if someone else changed it after it was opened.
    pub fn save(&self) -> Result<bool> {
        if self.edits().is_none() {
            return Ok(true);
        }
        let expected = self.original.as_ref().map(|file| file.encode(&file.text));
        let new = self.exists().then(|| self.original.clone().unwrap_or_default().encode(&self.text));
        files::replace_unless_changed(&self.path, expected.as_deref(), new.as_deref())
    }

    pub(super) fn fingerprint(&self) -> Option<String> {
        self.exists().then(|| text::fingerprint(&self.text))
    }

    pub(super) fn splice(&mut self, span: std::ops::Range<usize>, inserted: &str, unit: Unit) {
        let inserted = self.with_line_endings(inserted);
        self.splice_exactly(span, &inserted, unit);
    }

    pub(super) fn splice_exactly(&mut self, span: std::ops::Range<usize>, inserted: &str, unit: Unit) {
        if self.text[span.clone()] != *inserted {
            self.edits.push(Edit::new(span.start, &self.text[span.clone()], inserted, unit));
            self.text.replace_range(span, inserted);
            self.document.take();
        }
    }

    pub(super) fn with_line_endings(&self, text: &str) -> String {
        let uses_crlf = self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        text.replace("\r\n", "\n").replace('\n', if uses_crlf { "\r\n" } else { "\n" })
    }

    fn append_unit(&mut self, text: &str, unit: Unit) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.splice_at_end("\n", Unit::Framing);
        }
        self.splice_at_end(text, unit);
    }

    pub(super) fn splice_at_end(&mut self, text: &str, unit: Unit) {
        self.splice(self.text.len()..self.text.len(), text, unit);
    }
}
