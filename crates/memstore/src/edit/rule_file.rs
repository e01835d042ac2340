//! Keeps a rule file in step with the records of its memory file.
//!
//! The file has the triggers of the entries that are in memory or were promoted, and is the truth about them. When an entry leaves,
//! its triggers move into its record, and they move back when it returns.

use std::collections::BTreeMap;

use memcore::memory::{Draft, Edit, FileEdits, Scope};
use memrules::file::{self, Setting};

use crate::db::{Departure, Record, State};

/// An entry may be reworded and then merged in one change, but hardly more often.
const MAX_REWORDINGS: usize = 4;

type Records = BTreeMap<String, Record>;

/// Returns an entry's triggers. A line that cannot be read is left out.
pub(super) fn settings_of(text: &str, id: &str) -> Vec<Setting> {
    file::lines(text).filter(|line| line.id == id).filter_map(|line| line.setting.ok()).collect()
}

/// Makes these the entry's only lines. A line that stays as it is keeps its place and its comment.
pub(super) fn set(rules: &mut Draft, id: &str, entry: &str, settings: &[Setting]) {
    let is_kept = |line: &file::Line| line.setting.as_ref().is_ok_and(|setting| settings.contains(setting));
    let old = file::lines(rules.text()).filter(|line| line.id == id && !is_kept(line));
    for span in Vec::from_iter(old.map(|line| line.span)).into_iter().rev() {
        rules.remove_passage(span);
    }
    settings.iter().for_each(|setting| add(rules, id, entry, setting));
}

fn add(rules: &mut Draft, id: &str, entry: &str, setting: &Setting) {
    if rules.text().is_empty() {
        rules.append(file::HEADING);
    }
    if !settings_of(rules.text(), id).contains(setting) {
        rules.append(&setting.line(id, entry));
    }
}

/// Moves each trigger to where its entry now is.
pub(super) fn follow(rules: &mut Draft, scope: Scope, records: &mut Records) {
    let (text, has_promoted) = (rules.text(), rules.text().contains(file::PROMOTED));
    let may_move = records
        .iter()
        .filter(|(_, record)| !text.is_empty() && (has_promoted || record.state != State::Live));
    let is_misplaced = |id: &str, record: &Record| {
        !acts(record)
            || settings_of(text, id).iter().any(|setting| setting.is_promoted != record.is_promoted())
    };
    let left = may_move.map(|(key, record)| (key.clone(), scope.id(key), record));
    let left = left.filter(|(_, id, record)| text.contains(id) && is_misplaced(id, record));
    for (key, id) in Vec::from_iter(left.map(|(key, id, _)| (key, id))) {
        let settings = settings_of(rules.text(), &id);
        set(rules, &id, "", &[]);
        if records.get(&key).is_some_and(|record| record.state == State::Purged) {
            remove_comments_on(rules, &id);
        }
        let heir = successor(records, &key).unwrap_or(key);
        if let Some(record) = records.get_mut(&heir).filter(|record| record.state != State::Purged) {
            // The user may have typed a secret into the file, and records are shown, exported and synced.
            record.triggers.extend(settings.iter().map(|setting| memcore::redact(&setting.options())));
        }
    }
    for (key, record) in records.iter_mut().filter(|(_, record)| acts(record)) {
        for setting in
            std::mem::take(&mut record.triggers).iter().flat_map(|options| Setting::from_options(options))
        {
            add(
                rules,
                &scope.id(key),
                &record.text,
                &Setting { is_promoted: record.is_promoted(), ..setting },
            );
        }
    }
}

fn acts(record: &Record) -> bool {
    record.state == State::Live || record.is_promoted()
}

/// Takes back what a change did to the triggers of entries that stayed as they were. They may have been reworded since.
pub(super) fn reverse(rules: &mut Draft, edits: &FileEdits, scope: Scope, records: &Records) {
    for Edit { removed, inserted, .. } in edits.reversed().edits {
        for (line, stays) in file::lines(&removed)
            .map(|line| (line, false))
            .chain(file::lines(&inserted).map(|line| (line, true)))
        {
            let key = records.keys().find(|key| scope.id(key) == line.id);
            let heir = key.and_then(|key| records.get_key_value(&successor(records, key)?));
            let (Ok(setting), Some((key, record))) = (line.setting, heir) else { continue };
            let mut settings = settings_of(rules.text(), &scope.id(key));
            settings.retain(|other| *other != setting);
            settings.extend(stays.then_some(setting));
            set(rules, &scope.id(key), &record.text, &settings);
        }
    }
}

/// A line that the user has made a comment still has the entry's words.
fn remove_comments_on(rules: &mut Draft, id: &str) {
    while let Some(at) = rules.text().find(id) {
        let text = rules.text();
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        rules.remove_passage(start..text[at..].find('\n').map_or(text.len(), |end| at + end + 1));
    }
}

/// Finds the entry in memory that has taken this one's place.
pub(super) fn successor(records: &Records, key: &str) -> Option<String> {
    let next = |(_, old): &(&String, &Record)| {
        let is_heir = |(_, new): &(&String, &Record)| match old.departure {
            Some(Departure::Replaced) => new.replaced.contains(&old.text),
            // An edit was taken back, or made again.
            _ => {
                old.state == State::Removed
                    && new.state == State::Live
                    && (old.replaced.contains(&new.text) || new.replaced.contains(&old.text))
            }
        };
        records.iter().filter(is_heir).max_by_key(|(_, new)| new.state == State::Live)
    };
    let mut wordings = std::iter::successors(records.get_key_value(key), next).take(1 + MAX_REWORDINGS);
    wordings.find(|(_, record)| acts(record)).map(|(key, _)| key.clone())
}
