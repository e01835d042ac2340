//! Decides what a merge does with each incoming entry and file. Nothing here reads or writes a file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use memcore::memory::{caseless_key, decisions, entry_key, topic};
use memcore::text;

use super::incoming::{ImportedEntry, ImportedFile, Incoming, MergeMode, parse_entry};
use super::local::LocalMemory;
use super::seen::content;
use crate::db::{Record, State};

pub(super) struct MergePlan<'a> {
    pub entries: Vec<(&'a ImportedEntry, EntryAction)>,
    pub files: Vec<(&'a ImportedFile, FileAction)>,
    /// The imported memories to write.
    pub imports: Vec<&'a ImportedFile>,
}

#[derive(Debug, PartialEq)]
pub(super) enum EntryAction {
    Add,
    /// Both sides have it. Ours, with this key, gains the other's pin, origin and confirmations.
    Update(String),
    /// The other side has removed it since, so ours, with this key, is removed too.
    Remove(String),
    /// It left memory before we ever had it, so only its record and its archive lines are kept.
    Archive,
    /// It was removed here since, and does not come back.
    Reject,
    Ignore,
}

#[derive(Debug, PartialEq)]
pub(super) enum FileAction {
    Add,
    /// Our file of this name is another version of it. `is_later` says that theirs was made from ours.
    Update {
        name: String,
        is_later: bool,
    },
    /// Our file of this name is a later version of it.
    Keep(String),
    /// Their text takes the place of ours, if we have any.
    Replace,
    MergeDecisions,
    /// It was deleted here, and does not come back.
    Reject,
    Ignore,
}

impl<'a> MergePlan<'a> {
    pub fn new(local: &LocalMemory, incoming: &'a Incoming) -> Self {
        let (entries, shared_files) = plan_entries(local, incoming);
        let mut plan = Self { entries, files: Vec::new(), imports: plan_imports(local, incoming) };
        let [needed, unwanted] = [EntryAction::Add, EntryAction::Reject]
            .map(|action| plan.entries_to(action).flat_map(linked_files).collect::<HashSet<_>>());
        for file in &incoming.files {
            let (is_needed, is_shared) = (needed.contains(&file.name), shared_files.contains(&file.name));
            let is_restoring = incoming.mode == MergeMode::Restore;
            let was_removed =
                unwanted.contains(&file.name) || !is_restoring && local.forgotten_files.contains(&file.name);
            let is_old = !is_restoring && local.seen.has_text(&file.text);
            let action = match incoming.mode {
                MergeMode::Settled => FileAction::Replace,
                MergeMode::AddOnly if was_removed => FileAction::Ignore,
                MergeMode::AddOnly => FileAction::Add,
                _ if file.name == decisions::FILE_NAME => FileAction::MergeDecisions,
                _ if was_removed && !is_needed => FileAction::Ignore,
                _ if is_shared && local.symlinked_files.contains(&file.name) => FileAction::Ignore,
                _ => match matching_topic(local, file, &incoming.files, is_shared) {
                    Some(name) if is_old => FileAction::Keep(name.clone()),
                    Some(name) => {
                        let is_later = !is_restoring && file.versions.contains(&local.topics[name].version);
                        FileAction::Update { name: name.clone(), is_later }
                    }
                    None if is_old && !is_needed => FileAction::Reject,
                    None => FileAction::Add,
                },
            };
            plan.files.push((file, action));
        }
        plan
    }

    /// Returns the entries for which this action is planned.
    pub fn entries_to(&self, action: EntryAction) -> impl Iterator<Item = &'a ImportedEntry> {
        self.entries.iter().filter(move |(_, own)| *own == action).map(|(entry, _)| *entry)
    }
}

fn linked_files(entry: &ImportedEntry) -> impl Iterator<Item = String> {
    topic::links(&entry.markdown).into_iter().map(|link| link.file)
}

/// Returns each entry's action, and the files that are linked by an entry which both sides have.
fn plan_entries<'a>(
    local: &LocalMemory,
    incoming: &'a Incoming,
) -> (Vec<(&'a ImportedEntry, EntryAction)>, HashSet<String>) {
    let records = &local.records;
    let by_summary = keys_by_summary(records);
    let removed_there = incoming.entries.iter().filter(|entry| entry.record.no_longer_holds());
    let removed_there: HashSet<&String> = removed_there.map(|entry| &entry.key).collect();
    let (mut actions, mut shared_files) = (Vec::new(), HashSet::new());
    for entry in &incoming.entries {
        let theirs = &entry.record;
        let text_key = parse_entry(&entry.markdown, theirs).map(|parsed| parsed.key);
        let old_key = by_caseless_key(records, &entry.key, incoming.has_caseless_keys && text_key.is_none());
        let mut keys = [Some(&entry.key), text_key.as_ref(), old_key].into_iter().flatten();
        let same_text = keys.find(|key| records.contains_key(*key));
        shared_files.extend(linked_files(entry).filter(|_| same_text.is_some()));
        let same_summary = by_summary
            .get(&entry_key(topic::summary(&theirs.text)))
            .copied()
            .filter(|_| incoming.mode != MergeMode::Settled)
            .filter(|key| theirs.state == State::Live && !removed_there.contains(key))
            .filter(|key| !have_other_titles(&records[*key].text, &theirs.text));
        let ours = same_text.or(same_summary).map(|key| (key, &records[key]));
        let is_archived = text_key.as_ref().is_some_and(|key| local.archived.contains(key));
        let relinks_purged = || {
            let is_relinked = |old: &&String| topic::summary(old) == topic::summary(&theirs.text);
            theirs.replaced.iter().filter(is_relinked).any(|old| is_purged(records, old))
        };
        let action = match (incoming.mode, theirs.state, ours) {
            // Its link may get another name, so only `apply` can tell whether it is here already.
            (MergeMode::AddOnly, ..) => match records.get(&entry.key) {
                Some(ours) if ours.state != State::Live => EntryAction::Reject,
                _ => EntryAction::Add,
            },
            (_, State::Live, Some((key, ours))) if ours.state == State::Live => {
                EntryAction::Update(key.clone())
            }
            (MergeMode::Restore | MergeMode::Settled, State::Live, _) => EntryAction::Add,
            (_, State::Live, Some((_, ours))) if theirs.outlasts(ours) => EntryAction::Add,
            (_, State::Live, None) if !is_archived && !relinks_purged() => EntryAction::Add,
            (_, State::Live, _) => EntryAction::Reject,
            (MergeMode::Settled, _, Some((key, ours))) if ours.state == State::Live => {
                EntryAction::Remove(key.clone())
            }
            (MergeMode::LaterWins, _, Some((key, ours))) if ours.state == State::Live => {
                let is_protected = theirs.state == State::Archived && local.pinned.contains(key);
                let stays = !theirs.no_longer_holds() || ours.outlasts(theirs) || is_protected;
                if stays { EntryAction::Ignore } else { EntryAction::Remove(key.clone()) }
            }
            (_, _, None) if !is_archived => EntryAction::Archive,
            _ => EntryAction::Ignore,
        };
        actions.push((entry, action));
    }
    (actions, shared_files)
}

/// Maps what each entry says after its link to the entry's key. A live entry wins over one that has left.
fn keys_by_summary(records: &BTreeMap<String, Record>) -> HashMap<String, &String> {
    let mut records = Vec::from_iter(records);
    records.retain(|(_, record)| topic::summary(&record.text).contains(char::is_alphanumeric));
    records.sort_by_key(|(_, record)| record.state == State::Live);
    records.into_iter().map(|(key, record)| (entry_key(topic::summary(&record.text)), key)).collect()
}

/// Finds our key for the same text, where one side has only the caseless part of the key.
fn by_caseless_key<'a>(
    records: &'a BTreeMap<String, Record>,
    key: &str,
    may_be_caseless: bool,
) -> Option<&'a String> {
    let caseless = caseless_key(key);
    let mut alike = records.range(caseless.to_owned()..).take_while(|(own, _)| caseless_key(own) == caseless);
    let found = alike.find(|(own, record)| {
        may_be_caseless && key == caseless || *own == caseless && record.state == State::Purged
    });
    found.map(|(own, _)| own)
}

/// Tells apart entries that say the same, such as `architecture notes`, each after its own link.
fn have_other_titles(one: &str, other: &str) -> bool {
    [one, other].iter().all(|text| topic::link(text).is_some())
        && entry_key(&topic::unlinked(one)) != entry_key(&topic::unlinked(other))
}

/// Says whether this text was purged here. An imported tombstone has the same state, but also says how it left.
pub(super) fn is_purged(records: &BTreeMap<String, Record>, text: &str) -> bool {
    let key = entry_key(text);
    let mut known = [&key, caseless_key(&key)].into_iter().filter_map(|key| records.get(key));
    known.any(|record| record.state == State::Purged && record.how_it_left().is_none())
}

/// Finds the name of our topic file that is some version of `file`.
fn matching_topic<'a>(
    local: &'a LocalMemory,
    file: &ImportedFile,
    all: &[ImportedFile],
    is_shared: bool,
) -> Option<&'a String> {
    let is_related = |name: &String, file: &ImportedFile| {
        file.versions.contains(&local.topics[name].version)
            || !local.seen.of_file(name).is_disjoint(&file.versions)
    };
    // A copy shares its past with its original, which comes under its own name.
    let is_taken = |name: &String| all.iter().any(|other| other.name == *name && is_related(name, other));
    let same_name = local.topics.get_key_value(&file.name).map(|(name, _)| name);
    let renamed = || local.topics.keys().find(|name| is_related(name, file) && !is_taken(name));
    let overlaps = |name: &&String| {
        let (ours, theirs) = (content(&local.topics[*name].text), content(&file.text));
        is_shared || ours.contains(theirs) || theirs.starts_with(ours)
    };
    same_name.filter(|name| is_related(name, file)).or_else(renamed).or_else(|| same_name.filter(overlaps))
}

/// Returns the imported memories that are neither here already nor forgotten.
fn plan_imports<'a>(local: &LocalMemory, incoming: &'a Incoming) -> Vec<&'a ImportedFile> {
    let mut texts: HashSet<String> = local.import_texts.values().cloned().collect();
    let is_new = |file: &&ImportedFile| {
        let is_known = local.import_names.contains(file.file_name());
        match incoming.mode {
            // A file that has changed since its last import replaces its earlier text.
            MergeMode::AddOnly => {
                (!is_known || local.import_texts.contains_key(Path::new(&file.name)))
                    && texts.insert(text::fingerprint(topic::body(&file.text)))
            }
            MergeMode::Settled => true,
            MergeMode::LaterWins if local.seen.has_text(&file.text) => false,
            _ => !is_known && !local.team_names.contains(file.file_name()),
        }
    };
    incoming.imports.iter().filter(is_new).collect()
}
