//! Describes what another writer did to a file as edits, so that it can be undone like our own.

use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::draft::{Place, Unit};
use super::{Document, Edit, Entry, FileEdits};
use crate::text;

impl FileEdits {
    pub fn observed(path: &Path, before: &Document, after: &Document) -> Self {
        let (old, new) = (segments(before), segments(after));
        let texts = |segments: &[(&str, Option<&Entry>)]| {
            segments.iter().map(|(text, _)| text::fingerprint(text)).collect::<Vec<_>>()
        };
        let unit = |entry: Option<&Entry>, own: &Document, other: &Document| match entry {
            // An entry that only moved is in both, and then there is nothing to take back or return.
            Some(entry) if own.copies(&entry.key) > other.copies(&entry.key) => {
                Unit::Entry(Place { twins: other.copies(&entry.key), ..Place::of(own, entry) })
            }
            _ => Unit::Framing,
        };
        let (mut edits, mut at) = (Vec::new(), 0);
        for step in capture_diff_slices(Algorithm::Patience, &texts(&old), &texts(&new)) {
            let changed = step.tag() != DiffTag::Equal;
            // From the last to the first, so that an undo puts each back below one that is there.
            let mut end = at + old[step.old_range()].iter().map(|(text, _)| text.len()).sum::<usize>();
            for &(text, entry) in old[step.old_range()].iter().rev().filter(|_| changed) {
                end -= text.len();
                edits.push(Edit {
                    at: end,
                    removed: text.into(),
                    inserted: String::new(),
                    unit: unit(entry, before, after),
                });
            }
            for &(text, entry) in &new[step.new_range()] {
                if changed {
                    edits.push(Edit {
                        at,
                        removed: String::new(),
                        inserted: text.into(),
                        unit: unit(entry, after, before),
                    });
                }
                at += text.len();
            }
        }
        let fingerprint = |document: &Document| Some(text::fingerprint(document.text()));
        Self { path: path.to_owned(), before: fingerprint(before), after: fingerprint(after), edits }
    }
}

/// Splits the whole text into entries and the stretches between them.
fn segments(document: &Document) -> Vec<(&str, Option<&Entry>)> {
    let (mut segments, mut at) = (Vec::new(), 0);
    for entry in document.entries() {
        segments.extend([(&document.text()[at..entry.span.start], None), (document.raw(entry), Some(entry))]);
        at = entry.span.end;
    }
    segments.push((&document.text()[at..], None));
    segments.retain(|(text, _)| !text.is_empty());
    segments
}
