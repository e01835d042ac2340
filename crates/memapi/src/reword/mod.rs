//! Changes the words of an entry, as the viewer's editor asks.

mod hidden_secrets;

use memcore::memory::{Entry, PIN, Scope, entry_line};
use memcore::redact;
use memstore::db::{Summary, Verb};
use memstore::edit::{Change, Found, NewEntry, WhichCopy};

use crate::error::CurrentEntry;
use crate::{Error, Memory, Result};

impl Memory {
    /// Replaces an entry's text. `was` is the text that the user saw: if the entry reads otherwise by now,
    /// nothing is changed.
    pub fn reword(&self, id: &str, copy: Option<WhichCopy>, was: &str, text: &str) -> Result<Summary> {
        self.edit(|change| {
            let Found { scope, key, .. } = change.find_id(id)?;
            let mut copies = change.copies(scope, &key, copy)?;
            if copies.is_empty() {
                copies.extend(successor(change, scope, key)?);
            }
            let Some(entry) = copies.iter().find(|entry| redact(&entry.text) == was) else {
                let current =
                    |entry: &Entry| CurrentEntry { id: scope.id(&entry.key), text: redact(&entry.text) };
                return Err(Error::EntryChanged { now: copies.first().map(current) });
            };
            replace_text(change, scope, entry, was, text)
        })
    }
}

fn replace_text(change: &mut Change, scope: Scope, entry: &Entry, was: &str, text: &str) -> Result<()> {
    let (context, project) = (change.context, change.project);
    let edit_by_hand = |cause: &str| {
        Error::Refused(format!(
            "{cause}. Edit it in {}.",
            scope.memory_file(&context.layout, project).display()
        ))
    };
    if entry.text.contains('\n') {
        return Err(edit_by_hand("this entry has several lines, whose layout would be lost"));
    }
    let line = entry_line(text, scope);
    if !line.contains(char::is_alphanumeric) {
        return Err(Error::Refused("the text is empty. To remove the entry, archive or forget it.".into()));
    }
    if text == was {
        return Ok(());
    }
    let (old, new) = (std::slice::from_ref(entry), NewEntry { text: text.to_owned(), ..NewEntry::default() });
    if hidden_secrets::count(was) > hidden_secrets::count(&entry.text) {
        if hidden_secrets::count(&line) > hidden_secrets::count(text) {
            return Err(edit_by_hand("memcore writes no new secret, and would have lost the old one"));
        }
        let line = hidden_secrets::restore(&entry.text, &line)
            .ok_or_else(|| edit_by_hand("this entry holds a secret, which this edit would lose or reveal"))?;
        change.replace_with_line(Verb::Edited, scope, old, &new, &line)?;
    } else {
        let max_chars = context.readable_settings(project).learning.max_entry_chars;
        change.replace(Verb::Edited, scope, old, &new, max_chars.max(2 * entry.text.chars().count()))?;
    }
    let is_pinned = text.contains(PIN) || entry.text.contains(PIN);
    if let Some(line) = change.summary.lines.last().filter(|_| is_pinned).cloned() {
        let Found { key, .. } = change.find_id(&line.id)?;
        change.set_pinned(scope, &key, None, true)?;
        change.summary.lines.retain(|line| line.verb == Verb::Edited);
    }
    Ok(())
}

/// Finds the entry that the one with this key has become.
fn successor(change: &mut Change, scope: Scope, mut key: String) -> Result<Option<Entry>> {
    // An entry can be edited back and forth, so the trail may be a circle.
    for _ in 0..=change.records(scope)?.len() {
        if let Some(entry) = change.document(scope)?.find(&key) {
            return Ok(Some(entry.clone()));
        }
        let records = change.records(scope)?;
        let next = records
            .get(&key)
            .and_then(|old| records.iter().find(|(_, new)| new.replaced.contains(&old.text)));
        let Some((next, _)) = next else { break };
        key = next.clone();
    }
    Ok(None)
}
