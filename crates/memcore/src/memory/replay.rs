//! Repeats or reverses recorded edits on a file that may have changed since.
//!
//! Undo, recovery after a crash, and saving after another writer all use this.

use super::draft::{Place, Unit};
use super::{Document, Draft, Edit, Entry, FileEdits};

impl FileEdits {
    /// Returns the edits that add, change or remove a single entry.
    pub fn of_entries(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| matches!(edit.unit, Unit::Entry(_)))
    }

    pub fn reversed(&self) -> Self {
        let reverse = |edit: &Edit| Edit::new(edit.at, &edit.inserted, &edit.removed, edit.unit.clone());
        let edits = self.edits.iter().rev().map(reverse).collect();
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone(), edits }
    }

    /// Returns a sort key. Files that only gain text are written first and those that only lose it last, so
    /// that a crash leaves moved text in two places and never in none.
    pub fn write_order(&self) -> (bool, bool) {
        let edits = || self.edits.iter().filter(|edit| edit.unit != Unit::Framing);
        (edits().any(|edit| !edit.removed.is_empty()), edits().all(|edit| edit.inserted.is_empty()))
    }
}

impl Draft {
    /// Applies the edits. Returns the texts that were not removed because they have changed since. Text that
    /// the edits add is always added.
    pub fn replay(&mut self, recorded: &FileEdits) -> Vec<String> {
        let current = self.fingerprint();
        if current == recorded.after {
            return Vec::new();
        }
        self.delete_if_blank = recorded.after.is_none();
        if current == recorded.before && self.replay_exactly(recorded) {
            return Vec::new();
        }
        let mut left = Vec::new();
        for edit in &recorded.edits {
            let done = match &edit.unit {
                Unit::Entry(place) => self.replay_entry(edit, place),
                Unit::Passage => self.replay_passage(edit),
                Unit::WholeFile => self.replay_whole_file(edit),
                Unit::Framing => true,
            };
            left.extend((!done).then(|| edit.removed.clone()));
        }
        for edit in recorded.edits.iter().filter(|edit| edit.unit == Unit::Framing) {
            for heading in Document::parse(edit.removed.as_str()).headings {
                self.remove_empty_section(&heading.title);
            }
        }
        left
    }

    /// Applies the edits at their offsets. Returns `false` and changes nothing if they do not fit.
    fn replay_exactly(&mut self, recorded: &FileEdits) -> bool {
        let mut trial = self.clone();
        for edit in &recorded.edits {
            let span = edit.at..edit.at + edit.removed.len();
            if trial.text().get(span.clone()) != Some(&edit.removed) {
                return false;
            }
            trial.splice_exactly(span, &edit.inserted, edit.unit.clone());
        }
        let fits = trial.fingerprint() == recorded.after;
        if fits {
            *self = trial;
        }
        fits
    }

    fn replay_entry(&mut self, edit: &Edit, place: &Place) -> bool {
        let (old, new) = (Document::first_entry(&edit.removed), Document::first_entry(&edit.inserted));
        let document = self.document();
        let present = |old: &Entry| {
            let twins = if new.is_none() { place.twins } else { 0 };
            // A pin added since is a later edit, unless the pin is what this edit is about.
            let only_pin_differs = new.as_ref().is_some_and(|new| new.key == old.key);
            let newly_pinned =
                |entry: &Entry| entry.text.contains(super::PIN) && !old.pinned && !only_pin_differs;
            let copy =
                document.entries().iter().rev().find(|entry| entry.key == old.key && !newly_pinned(entry));
            copy.filter(|_| document.copies(&old.key) > twins).cloned()
        };
        let target = old.as_ref().and_then(present);
        match (&target, &new) {
            (Some(target), Some(_)) => {
                let has_newline = document.raw(target).ends_with('\n');
                let raw = edit.inserted.trim_end_matches(['\r', '\n']);
                self.replace_entry(target, &format!("{raw}{}", if has_newline { "\n" } else { "" }));
            }
            (Some(target), None) => self.remove(std::slice::from_ref(target)),
            (None, Some(new)) if document.copies(&new.key) <= place.twins => {
                self.insert(place, &edit.inserted, true)
            }
            (None, _) => {}
        }
        old.is_none() || target.is_some()
    }

    fn replay_passage(&mut self, edit: &Edit) -> bool {
        if !self.text().contains(&self.with_line_endings(&edit.inserted)) {
            self.append(&edit.inserted);
        }
        if edit.removed.is_empty() {
            return true;
        }
        let removed = self.with_line_endings(&edit.removed);
        let mut starts = self.text().rmatch_indices(&removed).map(|(at, _)| at);
        let start = starts.find(|&at| at == 0 || self.text()[..at].ends_with('\n'));
        start.inspect(|&at| self.remove_passage(at..at + removed.len())).is_some()
    }

    fn replay_whole_file(&mut self, edit: &Edit) -> bool {
        if self.text() == edit.removed || self.text().is_empty() {
            self.write_whole(&edit.inserted);
            return true;
        }
        // Another file has taken the name. Adding to it loses neither text.
        if !self.text().contains(&edit.inserted) {
            self.append(&edit.inserted);
        }
        edit.removed.is_empty()
    }
}
