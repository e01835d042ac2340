//! Changing an entry's words, or archiving it, at the user's word.

use memcore::memory::{Entry, PIN, Scope, entry_line};
use memcore::{Project, redact};
use serde::Serialize;

use super::view::{Found, find_id};
use super::{Change, NewEntry, WhichCopy, masks};
use crate::db::{Actor, State, Summary, Verb};
use crate::{Context, Error, Result};

/// An entry as it stands.
#[derive(Debug, Serialize)]
pub struct Current {
    pub id: String,
    pub text: String,
}

/// `was` is the text that the user saw. If the entry reads otherwise by now, nothing is changed.
pub fn reword(
    context: &Context,
    project: &Project,
    id: &str,
    which: Option<WhichCopy>,
    was: &str,
    text: &str,
) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, .. } = find_id(&mut change, id)?;
    let mut copies = change.copies(scope, &key, which)?;
    if copies.is_empty() {
        copies.extend(change.follow(scope, key)?);
    }
    let Some(entry) = copies.iter().find(|entry| redact(&entry.text) == was) else {
        let now = copies.first().map(|entry| Current { id: scope.id(&entry.key), text: redact(&entry.text) });
        return Err(Error::EntryChanged { now });
    };
    let edit_by_hand = |cause: &str| {
        Error::Refused(format!("{cause}. Edit it in {}.", scope.index(&context.layout, project).display()))
    };
    if entry.text.contains('\n') {
        return Err(edit_by_hand("this entry has several lines, whose layout would be lost"));
    }
    let line = entry_line(text, scope);
    if !line.contains(char::is_alphanumeric) {
        return Err(Error::Refused("the text is empty. To remove the entry, archive or forget it.".into()));
    }
    if text == was {
        return change.commit();
    }
    let (old, new) = (std::slice::from_ref(entry), NewEntry { text: text.to_owned(), ..NewEntry::default() });
    if masks::count(was) > masks::count(&entry.text) {
        if masks::count(&line) > masks::count(text) {
            return Err(edit_by_hand("memcore writes no new secret, and would have lost the old one"));
        }
        let line = masks::restore(&entry.text, &line)
            .ok_or_else(|| edit_by_hand("this entry holds a secret, which this edit would lose or reveal"))?;
        change.replace_with_line(Verb::Edited, scope, old, &new, &line)?;
    } else {
        let max_chars = context.readable_settings(project).learning.max_entry_chars;
        change.replace(Verb::Edited, scope, old, &new, max_chars.max(2 * entry.text.chars().count()))?;
    }
    let is_pinned = text.contains(PIN) || entry.text.contains(PIN);
    if let Some(line) = change.summary.lines.last().filter(|_| is_pinned).cloned() {
        let Found { key, .. } = find_id(&mut change, &line.id)?;
        change.set_pinned(scope, &key, None, true)?;
        change.summary.lines.retain(|line| line.verb == Verb::Edited);
    }
    change.commit()
}

/// Unlike a forgotten entry, an archived one is still found by a search.
pub fn archive(context: &Context, project: &Project, id: &str, which: Option<WhichCopy>) -> Result<Summary> {
    take_out(Change::begin(context, project, Actor::User)?, id, which, State::Archived, "you archived it")
}

/// Its topic file and its decision stay with the other copies.
pub fn forget_copy(context: &Context, project: &Project, id: &str, which: WhichCopy) -> Result<Summary> {
    take_out(
        Change::begin(context, project, Actor::User)?,
        id,
        Some(which),
        State::Forgotten,
        "you forgot it",
    )
}

fn take_out(
    mut change: Change,
    id: &str,
    which: Option<WhichCopy>,
    state: State,
    reason: &str,
) -> Result<Summary> {
    let Found { scope, key, .. } = find_id(&mut change, id)?;
    let copies = change.copies(scope, &key, which)?;
    if copies.is_empty() {
        return Err(Error::Refused(format!(
            "entry {id} has already left memory. `claude-memory why {id}` says how."
        )));
    }
    change.move_to_archive(scope, &copies, state, reason)?;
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
