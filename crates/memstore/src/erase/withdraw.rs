//! Takes back all that came from a session which has opted out, and keeps only its id.

use memcore::files;
use memcore::memory::Scope;

use super::eraser::Eraser;
use crate::db::{Actor, Proposal, Record, Session, State};
use crate::edit::Change;
use crate::{Context, Result, caches, notices};

/// An entry that the user has since pinned or reworded is theirs, and stays. The caller holds the intake lock.
pub fn withdraw(context: &Context, session: &Session) -> Result<()> {
    let (Context { store, layout, .. }, Session { id, project, .. }) = (context, session);
    store.drop_jobs(id)?;
    withdraw_from_memory(context, session)?;
    for path in [layout.session_notes(id), layout.digest(id), layout.shown(id)] {
        files::remove_if_present(&path)?;
    }
    store.transaction(|| {
        store.erase_turns(id)?;
        store.set_left_off(id, "", &[])?;
        store.update_session(&Session { learning_due: false, notes_due: false, ..session.clone().unread() })
    })?;
    caches::clear(context, Some(project))?;
    caches::refresh(context, std::slice::from_ref(project), caches::Changed::Sessions)?;
    store.scrub()
}

fn withdraw_from_memory(context: &Context, Session { id, project, .. }: &Session) -> Result<()> {
    let mut change = Change::begin(context, project, Actor::Learning)?;
    let mut learnt = context.store.changes(project, 0)?;
    learnt.retain(|stored| stored.summary.session.as_ref() == Some(id));
    let mut eraser = Eraser::of_copies();
    eraser.add_session(id);
    let mut proposed = Vec::new();
    for stored in &learnt {
        let writes = context.store.write_set(stored.id)?;
        for record in writes.records.iter().filter(|record| record.live_before().is_none()) {
            eraser.add_entry(record.live_after().unwrap_or_default());
        }
        proposed.extend(writes.proposals.iter().filter_map(|change| change.after.clone()));
        if !stored.undone {
            change.reverse(&writes, false)?;
        }
    }
    proposed.iter().try_for_each(|proposal| withdraw_accepted(&mut change, proposal, &mut eraser))?;
    change.take_out_extra_notes(Some(id), None)?;
    if learnt.is_empty() && change.changed_drafts().is_empty() && change.writes.deleted_changes.is_empty() {
        return Ok(());
    }
    // Another session may have superseded an entry, which put it in the archive.
    change.erase_from_memory(&eraser)?;
    change.erase_from_changes(project, &eraser)?;
    for scope in Scope::ALL {
        change.records(scope)?.retain(|key, record| record.state == State::Live || !eraser.has_key(key));
    }
    change.must_load.clear();
    change.writes.irreversible = true;
    change.writes.deleted_changes.extend(learnt.iter().map(|stored| stored.id));
    change.commit()?;
    notices::update(context, project, i64::MAX)?;
    context.log(format_args!("session {} opted out: what was learnt from it is withdrawn", id.short()));
    Ok(())
}

/// Removes the entry that a proposal has become. The change that accepted it may hold other sessions' too, so it
/// cannot be reversed, and an entry that this one replaced stays in the archive.
fn withdraw_accepted(change: &mut Change, proposal: &Proposal, eraser: &mut Eraser) -> Result<()> {
    let (scope, memory) = (proposal.scope, &change.project.memory);
    eraser.add_entry(&proposal.text);
    let came_from_it = |record: &Record| {
        let is_merged = record.replaced.len() > 1;
        record.author == Actor::Learning
            && record.origin.is_some()
            && record.origin == proposal.origin
            && !is_merged
    };
    let records =
        change.records(scope)?.iter().filter(|(_, record)| came_from_it(record) && !record.is_pinned());
    for (key, text) in Vec::from_iter(records.map(|(key, record)| (key.clone(), record.text.clone()))) {
        eraser.add_entry(&text);
        let copies = change.copies(scope, &key, None)?;
        change.memory_file(scope)?.remove(&copies);
        change.records(scope)?.entry(key).and_modify(|record| record.state = State::Removed);
        if scope == Scope::Project {
            for path in change.unshared_topics(&text, memory)? {
                change.draft(&path)?.write_whole("");
            }
            change.erase_from_log(&change.project.decisions(), eraser)?;
        }
    }
    Ok(())
}
