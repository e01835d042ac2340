//! Carries out a merge as one change, and applies the part of its plan that is about entries.

use std::collections::{BTreeMap, HashMap, HashSet};

use memcore::memory::{Document, Entry, Scope, archive};
use memcore::{Project, files, redact};
use memrules::file::Setting;

use super::apply_files::{append_log, apply_files, apply_imports};
use super::incoming::{ImportedEntry, Incoming, MergeMode, parse_entry};
use super::local::LocalMemory;
use super::plan::{EntryAction, FileAction, MergePlan, is_purged};
use super::texts::{Renamed, rewrite_links};
use crate::db::{Actor, Departure, Record, State, Summary, Verb};
use crate::edit::Change;
use crate::{Context, Error, Result};

pub struct Merged {
    pub summary: Summary,
    /// How many entries and other tools' memories were here already.
    pub known: usize,
    /// How many entries and files were left out, because they had been removed here.
    pub rejected: usize,
    /// How many entries of MEMORY.md lie past what the client loads. Only counted for an export.
    pub unloaded: usize,
}

/// Merges each part into its scope's memory, all as one change that can be undone.
pub fn merge(
    context: &Context,
    project: &Project,
    actor: Actor,
    parts: &[(Scope, &Incoming)],
) -> Result<Merged> {
    let mut change = Change::begin(context, project, actor)?;
    let (mut known, mut rejected) = (0, 0);
    for &(scope, incoming) in parts {
        let counts = draft(&mut change, scope, incoming)?;
        (known, rejected) = (known + counts.0, rejected + counts.1);
    }
    if change.summary.lines.is_empty() && change.changes_records() {
        change.report(Verb::Merged, Scope::Project, "what is known about entries".into());
    }
    let is_export = parts.iter().any(|(_, incoming)| incoming.mode != MergeMode::AddOnly);
    let unloaded = if is_export { change.document(Scope::Project)?.unloaded_entries().len() } else { 0 };
    let summary = commit(change, parts.iter().map(|(_, incoming)| *incoming))?;
    Ok(Merged { summary, known, rejected, unloaded })
}

/// Lists what a merge would do to one scope's entries, and changes nothing.
pub fn preview(context: &Context, project: &Project, scope: Scope, incoming: &Incoming) -> Result<Summary> {
    let mut change = Change::begin(context, project, Actor::Import)?;
    draft(&mut change, scope, incoming)?;
    Ok(change.summary)
}

/// Adds a merge to a change. Returns how many things were here already, and how many were left out.
pub(crate) fn draft(change: &mut Change, scope: Scope, incoming: &Incoming) -> Result<(usize, usize)> {
    let local = LocalMemory::read(change, scope, incoming)?;
    let plan = MergePlan::new(&local, incoming);
    apply(change, scope, incoming, &plan, &local)?;

    let mut known =
        plan.entries.iter().filter(|(_, action)| matches!(action, EntryAction::Update(_))).count();
    if incoming.mode == MergeMode::AddOnly {
        known += incoming.imports.len() - plan.imports.len();
    }
    let rejected_files = plan.files.iter().filter(|(_, action)| *action == FileAction::Reject);
    Ok((known, plan.entries_to(EntryAction::Reject).count() + rejected_files.count()))
}

/// Commits a change in which these sources were merged, and gives each new topic file its age.
pub(crate) fn commit<'a>(change: Change, sources: impl IntoIterator<Item = &'a Incoming>) -> Result<Summary> {
    let (memory, now) = (&change.project.memory, change.context.now());
    let files = sources.into_iter().flat_map(|incoming| &incoming.files);
    let mut dates = Vec::from_iter(files.filter_map(|file| Some((memory.join(&file.name), file.modified?))));
    dates.retain(|(path, _)| change.is_drafted(path) && files::modified(path).is_none());
    let summary = change.commit()?;
    for (path, time) in dates {
        // If this fails, the file only looks newer than it is.
        let _ = std::fs::File::open(path).and_then(|file| file.set_modified(time.min(now).into()));
    }
    Ok(summary)
}

fn apply(
    change: &mut Change,
    scope: Scope,
    incoming: &Incoming,
    plan: &MergePlan,
    local: &LocalMemory,
) -> Result<()> {
    if scope == Scope::Project && !plan.entries.is_empty() {
        // What Claude has been loading must not be pushed out by what it never saw.
        let loaded = change.document(scope)?.loaded_entries().iter().map(|entry| entry.key.clone());
        let loaded = Vec::from_iter(loaded);
        change.must_load.extend(loaded);
    }
    for (entry, action) in &plan.entries {
        match action {
            EntryAction::Update(key) => update_entry(change, scope, key, entry, incoming.mode)?,
            EntryAction::Remove(key) => remove_entry(change, scope, key, &entry.record, incoming.mode)?,
            _ => {}
        }
    }
    archive_entries(change, scope, plan.entries_to(EntryAction::Archive).collect())?;
    let renamed = apply_files(change, incoming, plan, &local.seen)?;
    apply_imports(change, incoming, plan)?;
    add_entries(change, scope, incoming, plan, &renamed)?;
    incoming
        .logs
        .iter()
        .try_for_each(|log| append_log(change, &log.name, &rewrite_links(&log.text, &renamed)))
}

fn update_entry(
    change: &mut Change,
    scope: Scope,
    key: &str,
    entry: &ImportedEntry,
    mode: MergeMode,
) -> Result<()> {
    let is_settled = mode == MergeMode::Settled;
    if entry.pinned || is_settled {
        match change.set_pinned(scope, key, None, entry.pinned) {
            // It is a table, or its heading pins it.
            Err(Error::Refused(_)) => {}
            other => other?,
        }
    }
    // An import leaves the triggers that it has here, which are the user's own choice on this machine.
    if is_settled || !entry.record.triggers.is_empty() && change.triggers(scope, key)?.is_empty() {
        let settings = entry.record.triggers.iter().flat_map(|options| Setting::from_options(options));
        change.set_triggers(scope, key, &Vec::from_iter(settings))?;
    }
    let (Some(ours), theirs) = (change.records(scope)?.get_mut(key), &entry.record) else { return Ok(()) };
    if ours.origin.is_none() && (theirs.origin.is_some() || ours.since.is_none() && theirs.since.is_some()) {
        (ours.origin, ours.since, ours.author) = (theirs.origin.clone(), theirs.since, theirs.author);
    }
    ours.confirmations = ours.confirmations.max(theirs.confirmations);
    ours.confirmed_at = ours.confirmed_at.max(theirs.confirmed_at);
    Ok(())
}

fn remove_entry(
    change: &mut Change,
    scope: Scope,
    key: &str,
    theirs: &Record,
    mode: MergeMode,
) -> Result<()> {
    let copies = change.copies(scope, key, None)?;
    let Some(entry) = copies.first() else { return Ok(()) };
    let is_forgotten = matches!(theirs.state, State::Forgotten | State::Purged);
    let reason = match mode {
        _ if !is_forgotten => &theirs.reason,
        MergeMode::Settled => "it was forgotten on another machine",
        _ => "it was forgotten where the import came from",
    };
    let state = if is_forgotten { State::Forgotten } else { State::Archived };
    change.move_to_archive(scope, &copies, state, reason)?;
    if let Some(ours) = change.records(scope)?.get_mut(key) {
        (ours.left_at, ours.departure) = (theirs.left_at, theirs.departure.or(Some(Departure::TakenOut)));
        ours.user_choice = theirs.user_choice;
    }
    if is_forgotten && scope == Scope::Project {
        let (memory, forgotten) = (&change.project.memory, change.context.layout.forgotten(change.project));
        match mode {
            // The source says of each topic file whether it goes.
            MergeMode::Settled => change.move_decision(&redact(&entry.text), memory, &forgotten)?,
            _ => change.move_attachments(&redact(&entry.text), memory, &forgotten)?,
        }
    }
    Ok(())
}

/// Stores the records of entries that left memory elsewhere, and archives each under the time when it left.
fn archive_entries(change: &mut Change, scope: Scope, mut entries: Vec<&ImportedEntry>) -> Result<()> {
    entries.sort_by_key(|entry| (entry.record.left_at, &entry.record.section));
    for block in entries.chunk_by(|one, other| one.record.left_at == other.record.left_at) {
        let (mut lines, mut heading) = (String::new(), None);
        for ImportedEntry { key, markdown, record, .. } in block {
            let records = change.records(scope)?;
            let Some(mut entry) = parse_entry(markdown, record) else {
                // This is the only state that needs no text.
                records.insert(key.clone(), Record { state: State::Purged, ..record.clone() });
                continue;
            };
            records.insert(entry.key.clone(), without_purged(records, record));
            change.report_entry(Verb::Archived, scope, &entry.key, &entry.text);
            if record.is_promoted() && !record.triggers.is_empty() {
                change.report_entry(Verb::Trigger, scope, &entry.key, &record.triggers.join("; "));
            }
            entry.section.take_if(|section| heading.replace(section.clone()).as_ref() == Some(section));
            lines += &archive::lines(&Document::parse(markdown.as_str()), &[entry]);
        }
        if !lines.is_empty() {
            let time = block[0].record.left_at.unwrap_or(change.summary.at);
            archive::append_block(change.archive(scope)?, &lines, time);
        }
    }
    Ok(())
}

/// Makes a blank file a copy of the source's. In any other, each entry goes below the one that it followed.
fn add_entries(
    change: &mut Change,
    scope: Scope,
    incoming: &Incoming,
    plan: &MergePlan,
    renamed: &Renamed,
) -> Result<()> {
    let relinked = plan.entries_to(EntryAction::Add).filter_map(|imported| {
        let markdown = rewrite_links(&imported.markdown, renamed);
        Some((imported, parse_entry(&markdown, &imported.record)?, markdown))
    });
    let new: Vec<(&ImportedEntry, Entry, String)> = relinked.collect();
    let theirs = Document::parse(rewrite_links(&incoming.memory_file, renamed));
    let keys: HashSet<&String> = new.iter().map(|(_, entry, _)| &entry.key).collect();
    let is_all_new =
        !theirs.entries().is_empty() && theirs.entries().iter().all(|entry| keys.contains(&entry.key));
    if is_all_new && change.document(scope)?.text().trim().is_empty() {
        change.memory_file(scope)?.fill_from(&theirs);
    }
    let above: HashMap<&str, &str> =
        theirs.entries().windows(2).rev().map(|pair| (&*pair[1].key, &*pair[0].key)).collect();
    let is_add_only = incoming.mode == MergeMode::AddOnly;
    for (imported, entry, markdown) in &new {
        let records = change.records(scope)?;
        let ours = records.get(&entry.key);
        if ours.is_some_and(|ours| ours.state == State::Live || is_add_only) {
            continue;
        }
        let record = Record {
            text: redact(&entry.text),
            outlived: ours.and_then(|ours| ours.left_at).max(imported.record.outlived),
            // Paths that existed there need not have left the repository here.
            known_paths: Vec::new(),
            ..without_purged(records, &imported.record)
        };
        records.insert(entry.key.clone(), record);
        let file = change.memory_file(scope)?;
        let section = distinct_section(entry, &theirs, file.document());
        let section = section.as_deref();
        if is_add_only {
            file.add_raw(section, markdown);
        } else if file.document().find(&entry.key).is_none() {
            file.add_below(above.get(&*entry.key).copied(), section, markdown);
        }
        change.must_load.extend((imported.pinned && scope == Scope::Project).then(|| entry.key.clone()));
        change.report_entry(Verb::Added, scope, &entry.key, &entry.text);
    }
    Ok(())
}

/// Returns the heading for a new entry. One that their file has under several others, such as `Database` under
/// `Staging` and under `Production`, takes the outer title along, unless our file is laid out like that too.
fn distinct_section(entry: &Entry, theirs: &Document, ours: &Document) -> Option<String> {
    let title = entry.section.as_deref()?;
    let is_ambiguous = theirs.headings_titled(title) > 1 && ours.headings_titled(title) < 2;
    let outer =
        theirs.find(&entry.key).filter(|_| is_ambiguous).and_then(|entry| theirs.outer_section(entry));
    Some(outer.map_or(title.to_owned(), |outer| format!("{outer}: {title}")))
}

/// Returns the record without the earlier wordings that were purged here, and without their origin.
fn without_purged(records: &BTreeMap<String, Record>, record: &Record) -> Record {
    let mut clean = record.clone();
    clean.replaced.retain(|old| !is_purged(records, old));
    clean.origin.take_if(|_| clean.replaced.len() < record.replaced.len());
    clean
}
