//! Reverses changes: one at the user's word, or all of a session's when it opts out.

use std::collections::{HashMap, HashSet};

use memcore::memory::{Document, Scope, caseless_key, entry_key, topic};
use memcore::{Project, files, redact, text};
use serde::Serialize;

use super::eraser::Eraser;
use crate::db::{Actor, Departure, Effects, Line, Record, Session, State, StoredChange, Summary, Verb};
use crate::edit::Change;
use crate::ingest::refresh_digests;
use crate::{Activity, Context, Error, Result};

#[derive(Debug, Serialize)]
pub struct Undone {
    pub change: i64,
    #[serde(flatten)]
    pub summary: Summary,
    /// Texts that the change had brought in, and that were not removed since they have been changed.
    pub left_alone: Vec<String>,
}

impl Undone {
    pub fn headline(&self) -> String {
        if self.summary.lines.is_empty() {
            format!("Nothing of change {} was left to undo.", self.change)
        } else {
            format!("Undid change {}.", self.change)
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        self.left_alone
            .iter()
            .map(|text| format!("Changed or removed since, so left as it now is: {text}"))
            .collect()
    }
}

/// With no id, the last change of ours that is neither undone nor itself an undo.
pub fn undo(context: &Context, project: &Project, id: Option<i64>) -> Result<Undone> {
    let _intake = context.lock(Activity::Intake)?;
    let mut change = Change::begin(context, project, Actor::User)?;
    let target = choose(context, project, id)?;
    let effects = context.store.write_set(target.id)?;
    if effects.irreversible {
        return Err(Error::Refused(format!(
            "change {} was a purge, which cannot be undone. To undo an earlier change, give its number from `claude-memory history`.",
            target.id
        )));
    }
    if target.project_key != project.key()
        && target.summary.lines.iter().any(|line| line.scope == Scope::Project)
    {
        return Err(Error::Refused(format!(
            "change {} also changed another project's memory. Undo it in that project.",
            target.id
        )));
    }

    let back_already = back_already(&mut change, &effects)?;
    // A tombstone would keep a second import out, and travel back to where the entry came from.
    let left_alone = reverse(&mut change, &effects, target.summary.actor != Actor::Import)?;
    // Their place in the file is owed to a later change. Should that be undone, the archive must have them.
    for (scope, key) in back_already {
        let entry = change.document(scope)?.find(&key).cloned();
        if change.archive(scope)?.document().find(&key).is_none() {
            change.copy_to_archive(scope, entry.as_slice())?;
        }
    }
    change.summary.undoes = Some(target.id);
    change.summary.lines = reversed_lines(&mut change, &target.summary.lines)?;
    // Undoing an undo puts its change back in force.
    change.effects.undone =
        effects.undone.iter().map(|&(id, undone)| (id, !undone)).chain([(target.id, true)]).collect();
    change.must_load.clear();
    let summary = change.commit()?;
    if effects.forgetting.is_some() || !effects.undone.is_empty() {
        refresh_digests(context, &context.store.session_ids(Some(project))?)?;
        crate::caches::refresh(context, std::slice::from_ref(project), crate::caches::Changed::Files)?;
    }
    Ok(Undone { change: target.id, summary, left_alone })
}

fn choose(context: &Context, project: &Project, id: Option<i64>) -> Result<StoredChange> {
    let mut changes = context.store.changes(project, 0)?.into_iter();
    let Some(id) = id else {
        let is_ours = |summary: &Summary| {
            summary.actor != Actor::OtherWriter && summary.undoes.is_none() && !summary.lines.is_empty()
        };
        let nothing =
            || Error::Refused("there is nothing to undo. `claude-memory history` lists all changes.".into());
        return changes.find(|change| !change.undone && is_ours(&change.summary)).ok_or_else(nothing);
    };
    match changes.find(|change| change.id == id).ok_or(Error::NoChange(id))? {
        change if change.undone => {
            Err(Error::Refused(format!("change {id} is undone already. To bring it back, undo the undo.")))
        }
        change => Ok(change),
    }
}

/// The archived entries that this change took out and that have been added again since.
fn back_already(change: &mut Change, effects: &Effects) -> Result<Vec<(Scope, String)>> {
    let is_live = |record: &Option<Record>| record.as_ref().is_some_and(|record| record.state == State::Live);
    let mut back = Vec::new();
    for left in effects.records.iter().filter(|record| is_live(&record.before) && !is_live(&record.after)) {
        if change.document(left.scope)?.find(&left.key).is_some()
            && change.archive(left.scope)?.document().find(&left.key).is_some()
        {
            back.push((left.scope, left.key.clone()));
        }
    }
    Ok(back)
}

fn reverse(change: &mut Change, effects: &Effects, leave_tombstones: bool) -> Result<Vec<String>> {
    let mut left_alone = Vec::new();
    for file in effects.files.iter().rev() {
        let index = Scope::ALL
            .into_iter()
            .find(|scope| scope.index(&change.context.layout, change.project) == file.path);
        let draft = match index {
            Some(scope) => change.memory_file(scope)?,
            None => change.draft(&file.path)?,
        };
        let left = draft.replay(&file.reversed());
        left_alone.extend(left.iter().filter(|_| index.is_some()).map(|text| text::one_line(&redact(text))));
    }
    if !left_alone.is_empty() {
        keep_linked_topics(change, effects)?;
    }
    let now = change.summary.at;
    for record in &effects.records {
        let records = change.records(record.scope)?;
        let current = records.remove(&record.key);
        // An entry that the user takes back is one that they removed.
        let tombstone = current.filter(|_| leave_tombstones).map(|mut current| {
            current.leave(State::Removed, Departure::TakenOut, "the change that added it was undone", now);
            current
        });
        records.extend(record.before.clone().or(tombstone).map(|restored| (record.key.clone(), restored)));
    }
    Ok(left_alone)
}

/// An index line that stays, because it has been changed since, still needs its topic file.
fn keep_linked_topics(change: &mut Change, effects: &Effects) -> Result<()> {
    let memory = &change.project.memory;
    if !change.is_drafted(&change.project.index()) {
        return Ok(());
    }
    let links = change.document(Scope::Project)?.entries().iter().flat_map(|entry| topic::links(&entry.text));
    for path in links.map(|link| memory.join(link.file)).collect::<Vec<_>>() {
        if effects.files.iter().any(|file| file.path == path) && change.draft(&path)?.text().is_empty() {
            let draft = change.draft(&path)?;
            let text = draft.original_text().to_owned();
            draft.write_whole(&text);
        }
    }
    Ok(())
}

/// What the undo has really done. An entry that it found changed, or back already, gets no line.
fn reversed_lines(change: &mut Change, lines: &[Line]) -> Result<Vec<Line>> {
    let mut reversed: Vec<Line> =
        lines.iter().map(|line| Line { verb: opposite(line.verb), ..line.clone() }).collect();
    for scope in Scope::ALL {
        let is_about_file = |line: &Line| {
            line.scope == scope
                && !line.id.is_empty()
                && matches!(line.verb, Verb::Removed | Verb::Restored | Verb::Pinned | Verb::Unpinned)
        };
        if !reversed.iter().any(is_about_file) {
            continue;
        }
        let index = change.memory_file(scope)?;
        let (before, after) = (Document::parse(index.original_text()), index.document());
        let mut balance = HashMap::<(&str, &str), isize>::new();
        for (document, step) in [(&before, -1), (after, 1)] {
            document
                .entries()
                .iter()
                .for_each(|entry| *balance.entry((&entry.key, &entry.text)).or_default() += step);
        }
        let changed = balance.iter().filter(|(_, balance)| **balance != 0);
        let ids: HashSet<String> = changed
            .flat_map(|((key, text), _)| {
                [scope.id(key), scope.id(caseless_key(key)), scope.id(&entry_key(&redact(text)))]
            })
            .collect();
        reversed.retain(|line| {
            !is_about_file(line) || ids.contains(&line.id) || ids.contains(&scope.id(&entry_key(&line.text)))
        });
    }
    Ok(reversed)
}

fn opposite(verb: Verb) -> Verb {
    match verb {
        Verb::Added | Verb::Restored => Verb::Removed,
        Verb::Archived | Verb::Removed | Verb::Forgot => Verb::Restored,
        Verb::Pinned => Verb::Unpinned,
        Verb::Unpinned => Verb::Pinned,
        _ => Verb::Reverted,
    }
}

/// Takes back all that came from an opted-out session, and keeps only its id. An entry that the user
/// has since pinned or reworded is theirs, and stays. The caller holds the intake lock.
pub fn withdraw(context: &Context, session: &Session) -> Result<()> {
    let (store, project) = (&context.store, &session.project);
    store.drop_jobs(&session.id)?;
    let mut change = Change::begin(context, project, Actor::Learning)?;
    let mut learnt = store.changes(project, 0)?;
    learnt.retain(|stored| stored.summary.session.as_ref() == Some(&session.id));
    let mut eraser = Eraser::of_copies();
    for stored in &learnt {
        let effects = store.write_set(stored.id)?;
        let own = effects
            .records
            .iter()
            .filter(|record| record.before.as_ref().is_none_or(|before| before.state != State::Live));
        own.filter_map(|record| record.after.as_ref())
            .filter(|record| record.state == State::Live)
            .for_each(|record| eraser.add_entry(&record.text));
        if !stored.undone {
            reverse(&mut change, &effects, false)?;
        }
    }
    change.take_out_supplements(Some(&session.id), None)?;
    if !learnt.is_empty() || !change.changed_drafts().is_empty() || !change.effects.deleted_changes.is_empty()
    {
        // Another session may have superseded an entry, which put it in the archive.
        change.erase_from_archives(&eraser)?;
        change.erase_from_records(&eraser)?;
        change.erase_from_changes(project, &eraser)?;
        for scope in Scope::ALL {
            change.records(scope)?.retain(|key, record| record.state == State::Live || !eraser.has_key(key));
        }
        change.must_load.clear();
        change.effects.irreversible = true;
        change.effects.deleted_changes.extend(learnt.iter().map(|stored| stored.id));
        change.commit()?;
        crate::notices::update(context, project, i64::MAX)?;
        context.log(format_args!(
            "session {} opted out: what was learnt from it is withdrawn",
            session.id.short()
        ));
    } else {
        drop(change);
    }

    files::remove_if_present(&context.layout.session_notes(&session.id))?;
    files::remove_if_present(&context.layout.digest(&session.id))?;
    files::remove_if_present(&context.layout.shown(&session.id))?;
    let (stamp, progress) = Default::default();
    store.transaction(|| {
        store.erase_turns(&session.id)?;
        store.set_left_off(&session.id, "", &[])?;
        store.update_session(&Session {
            watched: false,
            learning_due: false,
            notes_due: false,
            stamp,
            progress,
            ..session.clone()
        })
    })?;
    crate::caches::clear(context, Some(project))?;
    crate::caches::refresh(context, std::slice::from_ref(project), crate::caches::Changed::Sessions)?;
    store.scrub()
}
