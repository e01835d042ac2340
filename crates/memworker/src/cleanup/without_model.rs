//! Does the parts of a clean-up that need no model.

use std::collections::HashSet;

use memcore::memory::{Document, Entry, LOAD_LIMIT, Scope, Size, entry_line, topic};
use memcore::{Settings, text};
use memstore::db::{State, Verb};
use memstore::edit::{Change, NewEntry};

use super::retention_score::RetentionScore;
use crate::Result;

const MOVE_MARKS: [&str; 2] = ["(→ topic file)", "(-> topic file)"];

/// Removes repeats and dead links, and moves long text to topic files. Returns how many more entries may then go
/// than the target calls for. A repeat or a move does not count, since it loses no entry.
pub(super) fn tidy(change: &mut Change, scope: Scope, settings: &Settings) -> Result<usize> {
    let spare = (change.document(scope)?.entries().len() * settings.gc.spare_percent.min(100) / 100).max(1);
    let repeats = repeats(change.document(scope)?.entries());
    archive(change, scope, &repeats, "it was a repeat")?;
    if scope == Scope::Global {
        return Ok(spare);
    }
    let project = change.project;
    let is_gone = |link: &topic::Link| {
        [project.memory.as_path(), project.checkout()].iter().all(|folder| !folder.join(&link.file).exists())
    };
    let is_dead = |entry: &&Entry| {
        let is_index_line =
            topic::summary(&entry.text).len() < entry.text.len() && !entry.text.contains('\n');
        !entry.pinned && is_index_line && topic::links(&entry.text).iter().all(is_gone)
    };
    let dead: Vec<Entry> = change.document(scope)?.entries().iter().filter(is_dead).cloned().collect();
    let left = spare.checked_sub(beyond_target(change.document(scope)?, &dead, settings.gc.target(scope)));
    if left.is_some() {
        archive(change, scope, &dead, "its topic file is gone")?;
    } else {
        // More than a run may remove, as when an index was copied without its topic files.
        // These lines are then all that is left, so they lose only the link.
        for entry in dead.iter().rev() {
            let old = std::slice::from_ref(entry);
            let line = entry_line(&topic::unlinked(&entry.text), scope);
            change.replace_with_line(Verb::Replaced, scope, old, &NewEntry::default(), &line)?;
        }
    }
    move_to_topic_files(change, settings)?;
    Ok(left.unwrap_or(spare))
}

/// Archives the lowest-scoring entries if MEMORY.md is still too large. It leaves some room, so that the next
/// entry does not cause this again. Pins end up inside the loaded part whatever else happens.
pub(super) fn fit_load_limits(
    change: &mut Change,
    scores: &RetentionScore,
    settings: &Settings,
) -> Result<()> {
    let scope = Scope::Project;
    let (due, floor) = (settings.gc.due_at_session_end(), settings.gc.target(scope));
    let goal = Size {
        lines: due.lines.max(floor.lines).min(LOAD_LIMIT.lines),
        chars: due.chars.max(floor.chars).min(LOAD_LIMIT.chars),
    };
    let mut is_over = change.document(scope)?.size().exceeds(LOAD_LIMIT);
    while is_over {
        let weakest = scores.lowest_scoring(change.document(scope)?, goal);
        archive(change, scope, &weakest, "the file was past the load limits")?;
        is_over = !weakest.is_empty() && change.document(scope)?.size().exceeds(goal);
    }
    let unloaded_pins = |file: &Document| file.unloaded_entries().iter().filter(|entry| entry.pinned).count();
    let document = change.document(scope)?;
    let stranded = unloaded_pins(document);
    change.must_load =
        document.entries().iter().filter(|entry| entry.pinned).map(|entry| entry.key.clone()).collect();
    change.keep_loaded();
    if unloaded_pins(change.document(scope)?) < stranded {
        let moved = text::count(stranded, "pinned entry");
        change.report(Verb::Tidied, scope, format!("moved {moved} up into the loaded part"));
    }
    Ok(())
}

/// Returns how many of these would go after the file has reached its target.
pub(super) fn beyond_target(document: &Document, entries: &[Entry], target: Size) -> usize {
    let (mut size, mut beyond) = (document.size(), 0);
    for entry in entries {
        beyond += usize::from(!size.exceeds(target));
        size = size.minus(Size::of(document.raw(entry)));
    }
    beyond
}

/// Returns every copy but one: the pinned one if there is one, else the first. A label or a block under
/// another heading may be about something else, unless both headings are our own broad ones.
fn repeats(entries: &[Entry]) -> Vec<Entry> {
    let identity = |entry: &Entry| {
        let is_label = entry.text.split_whitespace().count() < 3 || entry.marker.is_empty();
        (entry.key.clone(), entry.section.clone().filter(|_| is_label && entry.category().is_none()))
    };
    let mut kept: HashSet<_> = entries.iter().filter(|entry| entry.pinned).map(identity).collect();
    entries.iter().filter(|entry| !entry.pinned && !kept.insert(identity(entry))).cloned().collect()
}

fn archive(change: &mut Change, scope: Scope, entries: &[Entry], reason: &str) -> Result<()> {
    if !entries.is_empty() {
        change.move_to_archive(scope, entries, State::Archived, reason)?;
        change.memory_file(scope)?.close_gaps(entries);
    }
    Ok(())
}

fn move_to_topic_files(change: &mut Change, settings: &Settings) -> Result<()> {
    let scope = Scope::Project;
    let max_chars = settings.learning.max_entry_chars;
    // From the end, so that the spans of the others stay right.
    for entry in change.document(scope)?.entries().to_vec().into_iter().rev() {
        let is_marked = MOVE_MARKS.iter().any(|mark| entry.text.contains(mark));
        // Tables, code and nested lists are laid out on purpose, so they move only to make room.
        let is_prose = !entry.text.starts_with(['|', '>', '<'])
            && !entry.text.contains("```")
            && !entry.text.lines().skip(1).any(|line| line.trim_start().starts_with(['-', '*', '+']));
        let is_too_long = entry.text.chars().count() > max_chars
            && (is_prose || change.document(scope)?.size().exceeds(settings.gc.target(scope)));
        // A topic file is written without what is private, so that text would leave memory.
        let has_private = memcore::markdown_without_private(&entry.text) != entry.text;
        // A row of links is an index already.
        if entry.pinned || has_private || !(is_marked || is_too_long) || topic::links(&entry.text).len() > 1 {
            continue;
        }
        let detail = MOVE_MARKS.iter().fold(entry.text.clone(), |text, mark| text.replace(mark, ""));
        let text = headline(&entry, &detail, is_prose);
        // What is long here is the link, and moving the rest again would only repeat it in the topic file.
        if !is_marked && text == topic::summary(&entry.text) {
            continue;
        }
        let new = NewEntry { text, detail: topic::summary(&detail).to_owned(), ..NewEntry::default() };
        change.replace(Verb::Moved, scope, &[entry], &new, usize::MAX)?;
    }
    Ok(())
}

fn headline(entry: &Entry, text: &str, is_prose: bool) -> String {
    let first_line =
        text.lines().find(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
    let lead = match (is_prose, entry.marker.is_empty(), &entry.section) {
        (true, ..) => text.to_owned(),
        (false, true, Some(section)) => {
            format!("{section}: {}", first_line.unwrap_or_default().replace('|', " "))
        }
        (false, ..) => first_line.unwrap_or(text).replace('|', " "),
    };
    topic::summarise(topic::summary(&text::one_line(&lead)))
}
