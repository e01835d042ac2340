//! Deletes the copies of a text that are left after a forget or a purge has committed its change. If the command
//! is killed before that, the next intake does it. All of this runs under the intake lock.

use memcore::{Project, SessionId};

use crate::db::Property;
use crate::ingest::refresh_digests;
use crate::{Context, Error, Result, caches};

const UNFINISHED: Property<bool> = Property::new("cleanup pending");

pub(super) fn mark(context: &Context) -> Result<()> {
    context.store.set_property(None, &UNFINISHED, true).map(drop)
}

pub(super) fn clear(context: &Context) -> Result<()> {
    context.store.set_property(None, &UNFINISHED, false).map(drop)
}

/// Fails while a reader of the database keeps erased text in it.
pub fn finish_erasing(context: &Context) -> Result<()> {
    context.store.finish_scrub(true)?;
    if context.store.is_scrubbed()? { Ok(()) } else { Err(Error::NotScrubbed) }
}

/// Says whether `finish_interrupted` has anything to do.
pub fn is_unfinished(context: &Context) -> Result<bool> {
    let store = &context.store;
    Ok(!store.pending_changes()?.is_empty()
        || store.property(None, &UNFINISHED)? == Some(true)
        || !store.is_scrubbed()?)
}

/// Finishes whatever a killed command left half done, since no job would come back to that.
pub fn finish_interrupted(context: &Context) -> Result<()> {
    let store = &context.store;
    if !store.pending_changes()?.is_empty() {
        crate::edit::recover(context)?;
    }
    if store.property(None, &UNFINISHED)? != Some(true) {
        return store.finish_scrub(false);
    }
    delete_copies(context, &store.session_ids(None)?, None)?;
    // Trouble with the index must not stop intake, and its next update erases the same.
    let _ = caches::refresh(context, &[], caches::Changed::Files).inspect_err(|error| context.log(error));
    clear(context)
}

/// Deletes erased text from waiting jobs, these sessions' digests, the database's files, and the caches of one
/// project or of all.
pub(super) fn delete_copies(
    context: &Context,
    sessions: &[SessionId],
    project: Option<&Project>,
) -> Result<()> {
    context.store.drop_condensed()?;
    refresh_digests(context, sessions)?;
    context.store.scrub()?;
    caches::clear(context, project)
}
