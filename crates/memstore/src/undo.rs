//! Undoes one change because the user asked.

use std::collections::{HashMap, HashSet};

use memcore::memory::{Document, Scope, caseless_key, entry_key};
use memcore::{Project, redact};
use serde::Serialize;

use crate::db::{Actor, Line, StoredChange, Summary, Verb};
use crate::edit::Change;
use crate::ingest::refresh_digests;
use crate::{Context, Error, LockKind, Result, identity};

#[derive(Debug, Serialize)]
pub struct Undone {
    pub change: i64,
    #[serde(flatten)]
    pub summary: Summary,
    /// Texts that the change had brought in, and that were not removed since they have been changed.
    pub left_alone: Vec<String>,
    /// Whether conversations may have been hidden or brought back.
    #[serde(skip)]
    pub affects_sessions: bool,
    /// Whether it takes back entries or files that came from another machine.
    #[serde(skip)]
    pub travels: bool,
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
        let warning = |text| format!("Not undone, because it was changed or removed later: {text}");
        let travels = "The next sync undoes this on your other machines too. To prevent that, first undo this undo, by its number in `claude-memory history`.";
        self.left_alone.iter().map(warning).chain(self.travels.then(|| travels.into())).collect()
    }
}

/// Without an id, it takes the last change of ours that is neither undone nor itself an undo.
pub fn undo(context: &Context, project: &Project, id: Option<i64>) -> Result<Undone> {
    let _intake = context.lock(LockKind::Intake)?;
    let mut change = Change::begin(context, project, Actor::User)?;
    let StoredChange { id, project_key, summary: target, .. } = choose(context, project, id)?;
    let writes = context.store.write_set(id)?;
    if writes.irreversible {
        return Err(Error::Refused(format!(
            "change {id} was a purge, which cannot be undone. To undo an earlier change, give its number from `claude-memory history`."
        )));
    }
    if project_key != project.key() && target.lines.iter().any(|line| line.scope == Scope::Project) {
        let cause = format!("change {id} also changed another project's memory. Undo it in that project.");
        return Err(Error::Refused(cause));
    }
    // These were archived by that change and added again since.
    let mut back_already = Vec::new();
    let records = writes.records.iter().filter(|_| writes.relink.is_none());
    for left in records.filter(|own| own.live_before().is_some() && own.live_after().is_none()) {
        if change.document(left.scope)?.find(&left.key).is_some()
            && change.is_archived(left.scope, &left.key)?
        {
            back_already.push(left);
        }
    }
    let mut lines = target.lines;
    let waiting = change.proposals()?;
    lines.retain(|line| line.verb != Verb::Proposed || waiting.contains_key(&line.id));
    // A tombstone would keep a second import out, and travel back to where the entry came from.
    let left_alone = change.reverse(&writes, target.actor != Actor::Import && writes.relink.is_none())?;
    // Their place in the file is owed to a later change. Should that be undone, the archive must have them.
    for left in back_already {
        let entry = change.document(left.scope)?.find(&left.key).cloned();
        if !change.is_archived(left.scope, &left.key)? {
            change.copy_to_archive(left.scope, entry.as_slice())?;
        }
    }
    change.summary.undoes = Some(id);
    change.summary.lines = reversed_lines(&mut change, &lines)?;
    // Undoing an undo puts its change back in force.
    change.writes.undone =
        writes.undone.iter().map(|&(id, undone)| (id, !undone)).chain([(id, true)]).collect();
    change.must_load.clear();
    let summary = change.commit()?;
    let mut relinked = writes.relink.iter().map(|relink| &relink.from).chain([project]);
    relinked.try_for_each(|project| identity::update_lists(context, project))?;
    let affects_sessions = writes.forgetting.is_some() || !writes.undone.is_empty();
    if affects_sessions {
        refresh_digests(context, &context.store.session_ids(Some(project))?)?;
    }
    let travels = target.actor == Actor::Sync && writes.arrived.is_empty();
    Ok(Undone { change: id, summary, left_alone, affects_sessions, travels })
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
        change if change.undone => Err(Error::Refused(format!(
            "change {id} is undone already. To redo it, undo the change that undid it. `claude-memory history` lists them."
        ))),
        change => Ok(change),
    }
}

/// Describes what the undo has really done. An entry that it found changed, or back already, gets no line.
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
        let file = change.memory_file(scope)?;
        let (before, after) = (Document::parse(file.original_text()), file.document());
        let mut balance = HashMap::<(&str, &str), isize>::new();
        for (document, step) in [(&before, -1), (after, 1)] {
            for entry in document.entries() {
                *balance.entry((&entry.key, &entry.text)).or_default() += step;
            }
        }
        let changed = balance.iter().filter(|(_, balance)| **balance != 0);
        let keys = changed.flat_map(|((key, text), _)| {
            [key.to_string(), caseless_key(key).into(), entry_key(&redact(text))]
        });
        let ids: HashSet<String> = keys.map(|key| scope.id(&key)).collect();
        reversed.retain(|line| {
            !is_about_file(line) || ids.contains(&line.id) || ids.contains(&scope.id(&entry_key(&line.text)))
        });
    }
    Ok(reversed)
}

fn opposite(verb: Verb) -> Verb {
    match verb {
        Verb::Added | Verb::Restored => Verb::Removed,
        Verb::Archived | Verb::Removed | Verb::Forgot | Verb::Promoted => Verb::Restored,
        Verb::Rejected => Verb::Proposed,
        Verb::Pinned => Verb::Unpinned,
        Verb::Unpinned => Verb::Pinned,
        _ => Verb::Reverted,
    }
}
