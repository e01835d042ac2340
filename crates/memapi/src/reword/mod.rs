//! Changes the words of an entry, or of its topic file.

mod hidden_secrets;
mod several_lines;

use std::path::Path;

use memcore::memory::{Entry, PIN, Scope, entry_line, topic};
use memcore::{redact, redact_markdown};
use memstore::db::{Summary, Verb};
use memstore::edit::{Change, Found, NewEntry, WhichCopy};

use crate::error::CurrentEntry;
use crate::show::topic_file;
use crate::{Error, Memory, Result};

impl Memory {
    /// Replaces the text of an entry that is in memory, whatever it says by now.
    pub fn edit_entry(&self, id: &str, text: &str) -> Result<Summary> {
        self.edit(|change| {
            let Found { scope, key, .. } = change.find_live(id)?;
            // Equal lines share the id, so one of them gets the text and the others go.
            let mut others = change.copies(scope, &key, None)?;
            others.remove(others.iter().position(|entry| entry.pinned).unwrap_or(0));
            change.memory_file(scope)?.remove(&others);
            let Some(entry) = change.document(scope)?.find(&key).cloned() else { return Ok(()) };
            replace_text(change, scope, &entry, &redact(&entry.text), text)
        })
    }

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

    /// Replaces the text of an entry's topic file, and keeps its front matter. `was` is as for `reword`.
    pub fn reword_topic(&self, id: &str, was: &str, text: &str) -> Result<Summary> {
        self.edit(|change| {
            let Found { scope, key, text: entry_text } = change.find_live(id)?;
            let path = topic_file(change.project, scope, &entry_text).ok_or_else(|| {
                Error::Refused(format!("entry {id} has no topic file. Edit the entry itself."))
            })?;
            let file = change.draft(&path)?;
            let (front, body, end) = topic::split(file.text());
            let shown = redact_markdown(body);
            if shown != was {
                return Err(Error::EntryChanged {
                    now: Some(CurrentEntry { id: scope.id(&key), text: shown }),
                });
            }
            let text = text.trim().replace("\r\n", "\n");
            if text.is_empty() {
                return Err(Error::Refused(
                    "the text is empty. To remove the file, forget its entry.".into(),
                ));
            }
            if text != was.replace("\r\n", "\n") {
                let ending = if file.text().contains("\r\n") { "\r\n" } else { "\n" };
                let text = text.replace('\n', ending);
                let written = with_secrets(body, &text, &redact_markdown(&text), redact_markdown, &path)?;
                file.write_whole(&format!("{front}{written}{end}"));
                change.report_entry(Verb::Edited, scope, &key, &entry_text);
            }
            Ok(())
        })
    }
}

fn replace_text(change: &mut Change, scope: Scope, entry: &Entry, was: &str, text: &str) -> Result<()> {
    let (context, project) = (change.context, change.project);
    let path = scope.memory_file(&context.layout, project);
    let line = entry_line(text, scope);
    if !line.contains(char::is_alphanumeric) {
        return Err(Error::Refused("the text is empty. To remove the entry, archive or forget it.".into()));
    }
    if text == was {
        return Ok(());
    }
    let has_lines = entry.text.contains('\n') && text.trim().contains('\n');
    let (old, new) = (std::slice::from_ref(entry), NewEntry { text: text.to_owned(), ..NewEntry::default() });
    if has_lines || hidden_secrets::has_any(&entry.text, redact) {
        let lines = || several_lines::fit(entry, scope, &redact(text));
        let safe = if has_lines { lines() } else { Some(line) };
        let safe =
            safe.ok_or_else(|| edit_by_hand("with these lines it would no longer be one entry", &path))?;
        let written = with_secrets(&entry.text, text, &safe, redact, &path)?;
        change.replace_with_line(Verb::Edited, scope, old, &new, &written)?;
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

/// Puts the secrets of `original` back into `safe`, which is the redacted form of what the user `typed`.
fn with_secrets(
    original: &str,
    typed: &str,
    safe: &str,
    redact: fn(&str) -> String,
    path: &Path,
) -> Result<String> {
    if !hidden_secrets::has_any(original, redact) {
        return Ok(safe.to_owned());
    }
    if hidden_secrets::has_any(typed, redact) {
        return Err(edit_by_hand("memcore writes no new secret, and would have lost the old one", path));
    }
    hidden_secrets::restore(original, safe, redact)
        .ok_or_else(|| edit_by_hand("this text holds a secret, which this edit would lose or reveal", path))
}

fn edit_by_hand(cause: &str, path: &Path) -> Error {
    Error::Refused(format!("{cause}. Edit it in {}.", path.display()))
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
