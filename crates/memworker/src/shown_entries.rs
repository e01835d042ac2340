//! Shows entries to a model under labels such as `e3`, and finds the entries that its answer names.

use itertools::Itertools;
use memcore::memory::{Entry, Scope};
use memcore::{redact, text};
use memstore::edit::Change;

use crate::Result;
use crate::conversation::escape_tags;
use crate::refusal::{Refusal, require};

const SHOWN_CHARS: usize = 1200;

/// Holds the scope and the key of each entry that a model was shown. The prompts call a label a handle.
#[derive(Default)]
pub(crate) struct ShownEntries(Vec<(Scope, String)>);

impl ShownEntries {
    /// Writes a `<memory>` element with `[e1] text` under each heading, within `max_chars`. `note` adds a line to each.
    pub fn list(
        &mut self,
        scope: Scope,
        entries: &[Entry],
        max_chars: usize,
        note: impl Fn(&Entry) -> String,
    ) -> String {
        let mut listing = format!("<memory scope=\"{}\">\n", scope.name());
        let (mut section, mut chars) = (None, 0);
        let shown = |text: &str| escape_tags(&text::short_line(&redact(text), SHOWN_CHARS));
        for (at, entry) in entries.iter().enumerate() {
            let line = shown(&entry.text);
            chars += line.chars().count();
            if chars > max_chars {
                listing += &format!("({} more are not shown.)\n", text::count(entries.len() - at, "entry"));
                break;
            }
            if entry.section != section {
                section.clone_from(&entry.section);
                listing += &format!("## {}\n", shown(section.as_deref().unwrap_or_default()));
            }
            self.0.push((scope, entry.key.clone()));
            listing += &format!("[e{}] {line}\n{}", self.0.len(), note(entry));
        }
        listing + "</memory>\n"
    }

    /// Returns the entry as it stands now. It is refused if it has changed since the model saw it.
    pub fn resolve(&self, label: &str, change: &mut Change) -> Result<(Scope, Entry)> {
        let (scope, key) = by_label(label, 'e', &self.0).ok_or(Refusal::UnknownEntry)?;
        Ok((*scope, change.document(*scope)?.find(key).ok_or(Refusal::Changed)?.clone()))
    }

    /// Returns the distinct entries that the labels name, if they are unpinned and in one file.
    pub fn removable(&self, labels: &[String], change: &mut Change) -> Result<(Scope, Vec<Entry>)> {
        let found: Vec<_> = labels.iter().map(|label| self.resolve(label, change)).try_collect()?;
        let scope =
            found.iter().map(|(scope, _)| *scope).all_equal_value().map_err(|_| Refusal::Malformed)?;
        let entries =
            found.into_iter().map(|(_, entry)| entry).unique_by(|entry| entry.key.clone()).collect_vec();
        // A pin on any copy of an entry protects them all.
        let mut pins = change.document(scope)?.entries().iter().filter(|entry| entry.pinned);
        require(pins.all(|pin| entries.iter().all(|entry| entry.key != pin.key)), Refusal::Pinned)?;
        Ok((scope, entries))
    }
}

/// Returns the item that a label such as `e3` names.
pub(crate) fn by_label<'a, T>(label: &str, letter: char, items: &'a [T]) -> Option<&'a T> {
    let number: usize = label.trim_matches(['[', ']', ' ']).strip_prefix(letter)?.parse().ok()?;
    items.get(number.checked_sub(1)?)
}
