//! Changing an entry's words, or archiving it, at the user's word.

use memcore::memory::{Entry, PIN, Scope, entry_line};
use memcore::{Project, redact};
use serde::Serialize;

use super::view::{Found, find_id};
use super::{Actor, Change, NewEntry, State, Summary, Verb};
use crate::{Context, Error, Result};

/// An entry as it stands.
#[derive(Debug, Serialize)]
pub struct Current {
    pub id: String,
    pub text: String,
}

/// `was` is the text that the user saw. If the entry reads otherwise by now, nothing is changed.
pub fn reword(context: &Context, project: &Project, id: &str, was: &str, text: &str) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, .. } = find_id(&mut change, id)?;
    let entry = match change.follow(scope, key)? {
        Some(entry) if redact(&entry.text) == was => entry,
        other => {
            return Err(Error::EntryChanged {
                now: other.map(|entry| Current { id: scope.id(&entry.key), text: redact(&entry.text) }),
            });
        }
    };
    if entry.text.contains('\n') {
        let path = scope.index(&context.layout, project);
        return Err(Error::Refused(format!(
            "this entry has several lines, whose layout would be lost. Edit it in {}.",
            path.display()
        )));
    }
    if !entry_line(text, scope).contains(char::is_alphanumeric) {
        return Err(Error::Refused("the text is empty. To remove the entry, archive or forget it.".into()));
    }
    if text != was {
        let max_chars = context.readable_settings(project).learning.max_entry_chars;
        let is_pinned = text.contains(PIN) || entry.text.contains(PIN);
        let new = NewEntry { text: text.to_owned(), ..NewEntry::default() };
        let max_chars = max_chars.max(2 * entry.text.chars().count());
        change.replace(Verb::Edited, scope, std::slice::from_ref(&entry), &new, max_chars)?;
        if let Some(line) = change.summary.lines.last().filter(|_| is_pinned).cloned() {
            let Found { key, .. } = find_id(&mut change, &line.id)?;
            change.set_pinned(scope, &key, true)?;
            change.summary.lines.retain(|line| line.verb == Verb::Edited);
        }
    }
    change.commit()
}

/// Unlike a forgotten entry, an archived one is still found by a search.
pub fn archive(context: &Context, project: &Project, id: &str) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, .. } = find_id(&mut change, id)?;
    let copies: Vec<Entry> =
        change.document(scope)?.entries().iter().filter(|entry| entry.key == key).cloned().collect();
    if copies.is_empty() {
        return Err(Error::Refused(format!(
            "entry {id} has already left memory. `claude-memory why {id}` says how."
        )));
    }
    change.move_to_archive(scope, &copies, State::Archived, "you archived it")?;
    change.commit()
}

impl Change<'_> {
    /// The entry with this key, or the one that it has become.
    fn follow(&mut self, scope: Scope, mut key: String) -> Result<Option<Entry>> {
        // An entry can be edited back and forth, so the trail may be a circle.
        for _ in 0..=self.records(scope)?.len() {
            if let Some(entry) = self.document(scope)?.find(&key) {
                return Ok(Some(entry.clone()));
            }
            let records = self.records(scope)?;
            let successor = records
                .get(&key)
                .and_then(|old| records.iter().find(|(_, new)| new.replaced.contains(&old.text)));
            let Some((next, _)) = successor else { break };
            key = next.clone();
        }
        Ok(None)
    }
}
