//! The edits that the user asks for by name. None needs a model.

use std::collections::HashSet;

use memcore::memory::{Category, Entry, PIN, Scope, archive, entry_line, folder, is_block};
use memcore::{Project, text};

use super::view::{Found, find_id};
use super::{Change, NewEntry, WhichCopy};
use crate::db::{Actor, State, Summary, Verb};
use crate::{Context, Error, Result};

/// Shorter archive lines may repeat by chance.
const MIN_REPEAT_CHARS: usize = 15;

pub struct Note {
    pub text: String,
    pub scope: Scope,
    pub category: Category,
    pub pinned: bool,
    pub tags: Vec<String>,
}

/// Remembering what is there already confirms it.
pub fn remember(context: &Context, project: &Project, note: Note) -> Result<Summary> {
    let Note { text, scope, category, pinned, tags } = note;
    if !entry_line(&text, scope).replace("[private]", "").contains(char::is_alphanumeric) {
        return Err(Error::Refused(
            "there is nothing to remember. Give the text, such as: remember \"Use pnpm.\"".into(),
        ));
    }
    let pinned = pinned || text.contains(PIN);
    let max_chars = context.readable_settings(project).learning.max_entry_chars;
    let mut change = Change::begin(context, project, Actor::User)?;
    match change.find_text(scope, &text)? {
        Some(entry) => {
            change.confirm(scope, &entry)?;
            change.must_load.extend((scope == Scope::Project).then(|| entry.key.clone()));
            if pinned {
                change.set_pinned(scope, &entry.key, None, true)?;
            }
        }
        None => {
            change.add(scope, category, &NewEntry { text, tags, pinned, ..NewEntry::default() }, max_chars)?
        }
    }
    change.commit()
}

pub fn set_pinned(context: &Context, project: &Project, id: &str, pinned: bool) -> Result<Summary> {
    set_copy_pinned(context, project, id, None, pinned)
}

pub fn set_copy_pinned(
    context: &Context,
    project: &Project,
    id: &str,
    which: Option<WhichCopy>,
    pinned: bool,
) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, .. } = find_id(&mut change, id)?;
    if change.document(scope)?.find(&key).is_none() {
        return Err(Error::Refused(format!(
            "entry {id} is not in memory. Bring it back with `claude-memory restore {id}`."
        )));
    }
    change.set_pinned(scope, &key, which, pinned)?;
    change.commit()
}

/// Brings an entry back from the archive, or from the history if it was deleted by hand.
pub fn restore(context: &Context, project: &Project, id: &str) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    let Found { scope, key, text } = find_id(&mut change, id)?;
    if change.document(scope)?.find(&key).is_some() {
        return Err(Error::Refused(format!(
            "entry {id} is in memory already. `claude-memory show archive` lists the others."
        )));
    }
    let record = change.records(scope)?.get(&key).cloned().unwrap_or_default();
    if record.state == State::Purged {
        return Err(Error::Refused(format!(
            "entry {id} was purged, and its text is gone. Add it again with `remember`."
        )));
    }
    let log = change.archive(scope)?;
    let archived = log.document().entries().iter().rfind(|entry| entry.key == key).cloned();
    let (section, raw) = match &archived {
        Some(entry) => {
            (record.section.or(archive::former_section(entry)), log.document().raw(entry).to_owned())
        }
        None => (record.section, format!("{}{text}\n", if is_block(&text) { "" } else { "- " })),
    };
    archive::remove(log, archived.as_slice());
    if scope == Scope::Project {
        change.move_attachments(&text, &context.layout.forgotten(project), &project.memory)?;
        change.must_load.insert(key.clone());
    }
    change.memory_file(scope)?.add_raw(section.as_deref(), &raw);
    // An entry from before our time is as old as ever.
    change.records(scope)?.entry(key.clone()).or_default().revive();
    change.report_entry(Verb::Restored, scope, &key, &text);
    change.commit()
}

/// Drops every archive entry that repeats an earlier one, whatever its list marker.
pub fn compact_archive(context: &Context, project: &Project, scopes: &[Scope]) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::User)?;
    for &scope in scopes {
        let log = change.archive(scope)?;
        let users_part = folder::users_part(&context.layout, project, log.path());
        let mut seen = HashSet::new();
        let is_repeat = |entry: &&Entry| {
            entry.text.chars().count() >= MIN_REPEAT_CHARS
                && entry.span.start >= users_part
                && !seen.insert(entry.text.clone())
        };
        let repeats: Vec<Entry> = log.document().entries().iter().filter(is_repeat).cloned().collect();
        if !repeats.is_empty() {
            archive::remove(log, &repeats);
            change.report(
                Verb::Tidied,
                scope,
                format!("the archive: dropped {}", text::count(repeats.len(), "repeated entry")),
            );
        }
    }
    change.commit()
}
