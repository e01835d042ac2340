//! Shows entries to a model under short handles, and finds the entries that its answer names.

use std::collections::HashSet;

use memcore::memory::{Entry, Scope};
use memcore::{redact, text};
use memstore::edit::Change;

use crate::conversation::escape_tags;
use crate::operation::NotApplied;
use crate::refusal::{Refusal, require};

const SHOWN_CHARS: usize = 1200;

/// The entries that a model was shown.
#[derive(Default)]
pub(crate) struct Handles(Vec<(Scope, String)>);

impl Handles {
    /// Lists entries as `[e1] text` under their headings, within `max_chars`. `note` adds a line to each.
    pub fn list(
        &mut self,
        scope: Scope,
        entries: &[Entry],
        max_chars: usize,
        note: impl Fn(&Entry) -> String,
    ) -> String {
        let mut listing = String::new();
        let mut section = None;
        let mut chars = 0;
        let shown = |text: &str| escape_tags(&text::short_line(&redact(text), SHOWN_CHARS));
        for (at, entry) in entries.iter().enumerate() {
            let line = shown(&entry.text);
            chars += line.chars().count();
            if chars > max_chars {
                return listing
                    + &format!("({} more are not shown.)\n", text::count(entries.len() - at, "entry"));
            }
            if entry.section != section {
                section.clone_from(&entry.section);
                listing += &format!("## {}\n", shown(section.as_deref().unwrap_or_default()));
            }
            self.0.push((scope, entry.key.clone()));
            listing += &format!("[e{}] {line}\n{}", self.0.len(), note(entry));
        }
        listing
    }

    /// Returns the entry as it stands now. It is refused if it has changed since the model saw it.
    pub fn resolve(&self, handle: &str, change: &mut Change) -> Result<(Scope, Entry), NotApplied> {
        let (scope, key) = numbered(handle, 'e', &self.0).ok_or(Refusal::UnknownEntry)?;
        Ok((*scope, change.document(*scope)?.find(key).ok_or(Refusal::Changed)?.clone()))
    }

    /// Returns the distinct entries that the handles name, if they are unpinned and in one file.
    pub fn resolve_removable(
        &self,
        handles: &[String],
        change: &mut Change,
    ) -> Result<(Scope, Vec<Entry>), NotApplied> {
        let mut found =
            handles.iter().map(|handle| self.resolve(handle, change)).collect::<Result<Vec<_>, _>>()?;
        let scope = found.first().ok_or(Refusal::Malformed)?.0;
        require(found.iter().all(|(other, _)| *other == scope), Refusal::Malformed)?;
        let mut keys = HashSet::new();
        found.retain(|(_, entry)| keys.insert(entry.key.clone()));
        // A pin on any copy of an entry protects them all.
        let has_pin =
            change.document(scope)?.entries().iter().any(|entry| entry.pinned && keys.contains(&entry.key));
        require(!has_pin, Refusal::Pinned)?;
        Ok((scope, found.into_iter().map(|(_, entry)| entry).collect()))
    }
}

/// Returns the item that a handle such as `e3` names.
pub(crate) fn numbered<'a, T>(handle: &str, letter: char, items: &'a [T]) -> Option<&'a T> {
    let number: usize = handle.trim_matches(['[', ']', ' ']).strip_prefix(letter)?.parse().ok()?;
    items.get(number.checked_sub(1)?)
}
