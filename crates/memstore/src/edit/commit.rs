//! Writes a change so that a crash at any point loses nothing and repeats nothing.
//!
//! The intent is stored first, then the files are written, and the records and the job's end come
//! last, in one transaction. Whoever next takes the edit lock finishes an intent that is left over.

use std::path::Path;

use memcore::memory::{Draft, FileEdits};
use memcore::{Project, files};

use crate::db::Effects;
use crate::db::Summary;
use crate::{Activity, Context, Result};

const SAVE_ATTEMPTS: usize = 10;

/// Returns the change's id, unless it leaves nothing to keep in the history.
pub(crate) fn commit(
    context: &Context,
    project: &Project,
    summary: &Summary,
    effects: Effects,
) -> Result<Option<i64>> {
    effects.files.iter().try_for_each(|file| files::ensure_writable(&file.path))?;
    let is_empty = effects.files.is_empty() && effects.records.is_empty() && summary.lines.is_empty();
    if is_empty {
        context.store.transaction(|| store_results(context, &effects))?;
        return Ok(None);
    }
    let id = context.store.add_pending_change(project, summary, &effects)?;
    complete(context, id, effects)?;
    Ok(Some(id))
}

pub fn recover(context: &Context) -> Result<()> {
    let _edit = context.lock(Activity::Edit)?;
    finish_pending(context)
}

pub(crate) fn finish_pending(context: &Context) -> Result<()> {
    for id in context.store.pending_changes()? {
        match complete(context, id, context.store.effects(id)?) {
            Ok(()) => context.log(format_args!("finished change {id}, which had been cut short")),
            Err(error) => context.log(format_args!("could not finish change {id}: {error}")),
        }
    }
    Ok(())
}

fn complete(context: &Context, id: i64, mut effects: Effects) -> Result<()> {
    let store = &context.store;
    for (written, file) in effects.files.iter().enumerate() {
        if let Err(error) = write(context, file) {
            // If the files written so far cannot be put back either, the intent stays for a later run.
            if effects.files[..written].iter().rev().all(|file| write(context, &file.reversed()).is_ok()) {
                store.delete_change(id)?;
            }
            return Err(error);
        }
    }
    store.transaction(|| {
        store_results(context, &effects)?;
        if let Some(forgetting) = &effects.forgetting {
            store.add_forgetting(id, forgetting)?;
        }
        if effects.irreversible {
            (effects.files, effects.records) = Default::default();
        }
        (effects.snapshots, effects.finished_job, effects.left_off, effects.deleted_changes) =
            Default::default();
        store.set_effects(id, &effects)
    })
}

fn store_results(context: &Context, effects: &Effects) -> Result<()> {
    let store = &context.store;
    effects
        .records
        .iter()
        .try_for_each(|change| store.set_record(&change.file, &change.key, change.after.as_ref()))?;
    effects.snapshots.iter().try_for_each(|(path, snapshot)| store.set_snapshot(path, snapshot))?;
    effects.deleted_changes.iter().try_for_each(|id| store.delete_change(*id))?;
    for &(id, undone) in &effects.undone {
        store.set_undone(id, undone)?;
        match store.effects(id)?.forgetting {
            Some(_) if undone => store.remove_forgetting(id)?,
            Some(forgetting) => store.add_forgetting(id, &forgetting)?,
            None => {}
        }
    }
    if let Some((session, left_off, blockers)) = &effects.left_off {
        store.set_left_off(session, left_off, blockers)?;
    }
    effects.finished_job.map_or(Ok(()), |job| store.finish_job(job))
}

/// Our last sight of a memory file shows when an editor has written only part of it so far.
pub(crate) fn open_draft(context: &Context, path: &Path) -> Result<Draft> {
    let last_seen = context.store.memory_file(path)?.map(|file| file.snapshot);
    Ok(Draft::open(path, last_seen.as_deref())?)
}

/// Works from the file as it is now, so that an edit made since the draft was opened survives.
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
