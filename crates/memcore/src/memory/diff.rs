//! Describes what another writer did to a file as edits, so that it can be undone like our own.

use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::draft::{Place, Unit};
use super::{Document, Edit, Entry, FileEdits};
use crate::text;

/// An entry's lines, or the stretch between two entries.
type Segment<'a> = (&'a str, Option<&'a Entry>);

impl FileEdits {
    /// Returns the edits that turn `before` into `after`.
    pub fn observed(path: &Path, before: &Document, after: &Document) -> Self {
        let (old, new) = (segments(before), segments(after));
        let hashes = |all: &[Segment]| Vec::from_iter(all.iter().map(|(text, _)| text::fingerprint(text)));
        let unit = |entry: Option<&Entry>, own: &Document, other: &Document| match entry {
            // An entry that only moved is in both, and then there is nothing to take back or return.
            Some(entry) if own.copies(&entry.key) > other.copies(&entry.key) => {
                Unit::Entry(Place { twins: other.copies(&entry.key), ..Place::of(own, entry) })
            }
            _ => Unit::Framing,
        };
        let length = |segments: &[Segment]| segments.iter().map(|(text, _)| text.len()).sum::<usize>();
        let (mut edits, mut at) = (Vec::new(), 0);
        for step in capture_diff_slices(Algorithm::Patience, &hashes(&old), &hashes(&new)) {
            let (removed, inserted) = (&old[step.old_range()], &new[step.new_range()]);
            if step.tag() == DiffTag::Equal {
                at += length(inserted);
                continue;
            }
            // From the last to the first, so that an undo puts each back below one that is there.
            at += length(removed);
            for &(text, entry) in removed.iter().rev() {
                at -= text.len();
                edits.push(Edit::new(at, text, "", unit(entry, before, after)));
            }
            for &(text, entry) in inserted {
                edits.push(Edit::new(at, "", text, unit(entry, after, before)));
                at += text.len();
            }
        }
        let fingerprint = |document: &Document| Some(text::fingerprint(document.text()));
        Self { path: path.to_owned(), before: fingerprint(before), after: fingerprint(after), edits }
    }
}

fn segments(document: &Document) -> Vec<Segment<'_>> {
    let (mut segments, mut at) = (Vec::new(), 0);
    for entry in document.entries() {
        segments.extend([(&document.text()[at..entry.span.start], None), (document.raw(entry), Some(entry))]);
        at = entry.span.end;
    }
    segments.push((&document.text()[at..], None));
    segments.retain(|(text, _)| !text.is_empty());
    segments
}
