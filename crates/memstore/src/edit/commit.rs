//! Writes a change so that a crash at any point loses nothing and repeats nothing.
//!
//! The intent is stored first, then the files are written, and the records and the job's end come
//! last, in one transaction. Whoever next takes the edit lock finishes an intent that is left over.

use std::path::Path;

use memcore::memory::{Draft, FileEdits};
use memcore::{Project, files};

use crate::db::{Summary, WriteSet};
use crate::{Context, LockKind, Result};

const SAVE_ATTEMPTS: usize = 10;

/// Stores and carries out a change. Returns its id, unless there is nothing to keep in the list of changes.
pub(super) fn commit(
    context: &Context,
    project: &Project,
    summary: &Summary,
    writes: WriteSet,
) -> Result<Option<i64>> {
    writes.files.iter().try_for_each(|file| files::ensure_writable(&file.path))?;
    let is_empty = writes.files.is_empty()
        && writes.records.is_empty()
        && writes.proposals.is_empty()
        && summary.lines.is_empty();
    if is_empty {
        context.store.transaction(|| store_results(context, &writes))?;
        return Ok(None);
    }
    let id = context.store.add_pending_change(project, summary, &writes)?;
    complete(context, id, writes)?;
    Ok(Some(id))
}

/// Finishes any change that a crash cut short.
pub fn recover(context: &Context) -> Result<()> {
    let _edit = context.lock(LockKind::Edit)?;
    finish_pending(context)
}

pub(super) fn finish_pending(context: &Context) -> Result<()> {
    for id in context.store.pending_changes()? {
        match complete(context, id, context.store.write_set(id)?) {
            Ok(()) => context.log(format_args!("finished change {id}, which had been cut short")),
            Err(error) => context.log(format_args!("could not finish change {id}: {error}")),
        }
    }
    Ok(())
}

fn complete(context: &Context, id: i64, mut writes: WriteSet) -> Result<()> {
    let store = &context.store;
    for (written, file) in writes.files.iter().enumerate() {
        if let Err(error) = write(context, file) {
            // If the files written so far cannot be put back either, the intent stays for a later run.
            if writes.files[..written].iter().rev().all(|file| write(context, &file.reversed()).is_ok()) {
                store.delete_change(id)?;
            }
            return Err(error);
        }
    }
    store.transaction(|| {
        store_results(context, &writes)?;
        if let Some(forgetting) = &writes.forgetting {
            store.add_forgetting(id, forgetting)?;
        }
        writes.relink.iter().try_for_each(|relink| store.relink(relink))?;
        if writes.irreversible {
            (writes.files, writes.records, writes.proposals) = Default::default();
        }
        (writes.snapshots, writes.finished_job, writes.left_off, writes.deleted_changes) = Default::default();
        writes.sync_state = None;
        store.save_write_set(id, &writes)
    })
}

fn store_results(context: &Context, writes: &WriteSet) -> Result<()> {
    let store = &context.store;
    for change in &writes.records {
        store.set_record(&change.file, &change.key, change.after.as_ref())?;
    }
    writes.proposals.iter().try_for_each(|change| store.change_proposal(change))?;
    writes.snapshots.iter().try_for_each(|(path, snapshot)| store.set_snapshot(path, snapshot))?;
    writes.deleted_changes.iter().try_for_each(|id| store.delete_change(*id))?;
    for &(id, undone) in &writes.undone {
        store.set_undone(id, undone)?;
        let WriteSet { forgetting, relink, arrived, .. } = store.write_set(id)?;
        if undone {
            forgetting.iter().try_for_each(|_| store.remove_forgetting(id))?;
            relink.iter().try_for_each(|relink| store.unlink(relink))?;
            arrived.iter().try_for_each(|session| store.drop_turns(session).map(drop))?;
        } else {
            forgetting.iter().try_for_each(|forgetting| store.add_forgetting(id, forgetting))?;
            relink.iter().try_for_each(|relink| store.relink(relink))?;
            arrived.iter().try_for_each(|session| store.clear_stamp(session))?;
        }
    }
    writes.sync_state.iter().try_for_each(|(file, state)| store.set_sync_state(file, state))?;
    if let Some((session, left_off, blockers)) = &writes.left_off {
        store.set_left_off(session, left_off, blockers)?;
    }
    writes.finished_job.map_or(Ok(()), |job| store.finish_job(job))
}

/// Opens a file. The text that we last saw shows when an editor has written only part of it so far.
pub(super) fn open_draft(context: &Context, path: &Path) -> Result<Draft> {
    Ok(Draft::open(path, last_seen(context, path)?.as_deref())?)
}

/// Returns the redacted text that a memory file had when we last saw it.
pub(super) fn last_seen(context: &Context, path: &Path) -> Result<Option<String>> {
    Ok(context.store.memory_file(path)?.map(|file| file.snapshot))
}

/// Makes the edits on the file as it is now, so that an edit made since the draft was opened survives.
fn write(context: &Context, file: &FileEdits) -> Result<()> {
    for _ in 0..SAVE_ATTEMPTS {
        let mut draft = open_draft(context, &file.path)?;
        draft.replay(file);
        if draft.save()? {
            return Ok(());
        }
    }
    Err(memcore::Error::Contended(file.path.clone()).into())
}
