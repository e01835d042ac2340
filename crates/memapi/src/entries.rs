//! Adds, pins, archives and restores entries. None of this needs a model.

use std::collections::HashSet;

use memcore::files::TextFile;
use memcore::memory::{Category, Document, Entry, PIN, Scope, archive, entry_line, folder, is_block};
use memcore::text;
use memrules::Trigger;
use memstore::db::{State, Summary, Verb};
use memstore::edit::{Change, Found, NewEntry, WhichCopy};
use serde::Serialize;

use crate::{Error, Memory, Result, SimilarEntry, rules};

/// Shorter archive lines may repeat by chance.
const MIN_REPEAT_CHARS: usize = 15;

/// What the user asks to remember.
pub struct Note {
    pub text: String,
    pub scope: Scope,
    pub category: Category,
    pub pinned: bool,
    pub tags: Vec<String>,
    /// Makes the entry a rule that acts.
    pub trigger: Option<Trigger>,
}

#[derive(Debug, Serialize)]
pub struct Remembered {
    #[serde(flatten)]
    pub summary: Summary,
    /// The entries that resemble a new one by meaning. They are left as they are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<SimilarEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Memory {
    /// Adds an entry, or confirms the one that says the same already.
    pub fn remember(&self, note: Note) -> Result<Remembered> {
        let summary = self.add_note(note)?;
        let added = summary.lines.iter().find(|line| line.verb == Verb::Added);
        // The entry is saved, whatever comes of this.
        let mut warnings = Vec::new();
        let similar = added.map_or(Ok(Vec::new()), |line| self.similar_entries(line));
        let similar = similar
            .map_err(|cause| warnings.push(format!("similar entries were not looked for, because {cause}")));
        Ok(Remembered { similar: similar.unwrap_or_default(), summary, warnings })
    }

    pub(crate) fn add_note(&self, mut note: Note) -> Result<Summary> {
        let (scope, trigger) = (note.scope, note.trigger.take().as_ref().map(rules::checked).transpose()?);
        self.edit(|change| {
            let key = add_or_confirm(change, note)?;
            trigger.map_or(Ok(()), |trigger| rules::add_trigger(change, scope, &key, trigger))
        })
    }

    /// Counts the entries of MEMORY.md that are past the load limits.
    pub fn unloaded_entries(&self) -> usize {
        let text = TextFile::read_text(&self.project.memory_file()).unwrap_or_default();
        Document::parse(text).unloaded_entries().len()
    }

    /// Pins or unpins an entry. Without `copy`, all of its equal lines are changed.
    pub fn set_pinned(&self, id: &str, copy: Option<WhichCopy>, pinned: bool) -> Result<Summary> {
        self.edit(|change| {
            let Found { scope, key, .. } = change.find_live(id)?;
            Ok(change.set_pinned(scope, &key, copy, pinned)?)
        })
    }

    /// Moves an entry to the archive. Unlike a forgotten entry, it is still found by a search.
    pub fn archive(&self, id: &str, copy: Option<WhichCopy>) -> Result<Summary> {
        self.edit(|change| move_to_archive(change, id, copy, State::Archived, "you archived it"))
    }

    /// Brings an entry back from the archive, or from its record if it was deleted by hand.
    pub fn restore(&self, id: &str) -> Result<Summary> {
        self.edit(|change| {
            let Found { scope, key, text } = change.find_id(id)?;
            if change.document(scope)?.find(&key).is_some() {
                return Err(Error::Refused(format!(
                    "entry {id} is in memory already. `claude-memory show archive` lists the entries that can be restored."
                )));
            }
            let record = change.records(scope)?.get(&key).cloned().unwrap_or_default();
            if record.state == State::Purged {
                return Err(Error::Refused(format!(
                    "entry {id} was purged, and its text is gone. Add it again with `remember`."
                )));
            }
            let file = change.archive(scope)?;
            let archived = file.document().entries().iter().rfind(|entry| entry.key == key).cloned();
            let (section, raw) = match &archived {
                Some(entry) => {
                    (record.section.or(archive::former_section(entry)), file.document().raw(entry).to_owned())
                }
                None => (record.section, format!("{}{text}\n", if is_block(&text) { "" } else { "- " })),
            };
            archive::remove(file, archived.as_slice());
            if scope == Scope::Project {
                let project = change.project;
                change.move_attachments(&text, &self.layout.forgotten(project), &project.memory)?;
                change.must_load.insert(key.clone());
            }
            change.memory_file(scope)?.add_raw(section.as_deref(), &raw);
            // An entry that is older than memcore gets a record without a date.
            change.records(scope)?.entry(key.clone()).or_default().revive();
            change.report_entry(Verb::Restored, scope, &key, &text);
            Ok(())
        })
    }

    /// Drops every archive entry that repeats an earlier one, whatever its list marker.
    pub fn compact_archive(&self, scopes: &[Scope]) -> Result<Summary> {
        self.edit(|change| {
            let project = change.project;
            for &scope in scopes {
                let file = change.archive(scope)?;
                let user_prefix_length = folder::user_prefix_length(&self.layout, project, file.path());
                let mut seen = HashSet::new();
                let is_repeat = |entry: &&Entry| {
                    entry.text.chars().count() >= MIN_REPEAT_CHARS
                        && entry.span.start >= user_prefix_length
                        && !seen.insert(entry.text.clone())
                };
                let repeats: Vec<Entry> =
                    file.document().entries().iter().filter(is_repeat).cloned().collect();
                if !repeats.is_empty() {
                    archive::remove(file, &repeats);
                    let dropped = text::count(repeats.len(), "repeated entry");
                    change.report(Verb::Tidied, scope, format!("the archive: dropped {dropped}"));
                }
            }
            Ok(())
        })
    }
}

/// Moves an entry's lines to the archive, and leaves its topic file and its decision where they are.
pub(crate) fn move_to_archive(
    change: &mut Change,
    id: &str,
    copy: Option<WhichCopy>,
    state: State,
    reason: &str,
) -> Result<()> {
    let Found { scope, key, .. } = change.find_id(id)?;
    let copies = change.copies(scope, &key, copy)?;
    if copies.is_empty() {
        return Err(Error::Refused(format!(
            "entry {id} was already removed. `claude-memory why {id}` says how."
        )));
    }
    Ok(change.move_to_archive(scope, &copies, state, reason)?)
}

/// Returns the entry's key.
fn add_or_confirm(
    change: &mut Change,
    Note { text, scope, category, pinned, tags, .. }: Note,
) -> Result<String> {
    if !entry_line(&text, scope).replace("[private]", "").contains(char::is_alphanumeric) {
        return Err(Error::Refused(
            "there is nothing to remember. Give the text, such as: remember \"Use pnpm.\"".into(),
        ));
    }
    let pinned = pinned || text.contains(PIN);
    let Some(entry) = change.find_text(scope, &text)? else {
        let max_chars = change.context.readable_settings(change.project).learning.max_entry_chars;
        let new = NewEntry { text, tags, pinned, ..NewEntry::default() };
        return Ok(change.add(scope, category, &new, max_chars)?);
    };
    change.confirm(scope, &entry)?;
    change.must_load.extend((scope == Scope::Project).then(|| entry.key.clone()));
    if pinned {
        change.set_pinned(scope, &entry.key, None, true)?;
    }
    Ok(entry.key)
}
