//! Takes back all that came from a session which has opted out, and keeps only its id.

use memcore::files;
use memcore::memory::Scope;

use super::eraser::Eraser;
use crate::db::{Actor, Session, State};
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
    for stored in &learnt {
        let writes = context.store.write_set(stored.id)?;
        for record in writes.records.iter().filter(|record| record.live_before().is_none()) {
            eraser.add_entry(record.live_after().unwrap_or_default());
        }
        let proposed = writes.proposals.iter().filter_map(|change| change.after.as_ref());
        proposed.for_each(|proposal| eraser.add_entry(&proposal.text));
        if !stored.undone {
            change.reverse(&writes, false)?;
        }
    }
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
