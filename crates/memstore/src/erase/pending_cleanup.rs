//! Copies of text that a forget or a purge clears away after its change. If the command is killed before
//! that, the next intake does it. All of this runs under the intake lock.

use crate::db::Property;
use crate::ingest::refresh_digests;
use crate::{Context, Error, Result};

const UNFINISHED: Property<bool> = Property::new("aftermath unfinished");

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
    store.drop_condensed()?;
    refresh_digests(context, &store.session_ids(None)?)?;
    store.scrub()?;
    crate::caches::clear(context, None)?;
    // Trouble with the index must not stop intake, and its next update erases the same.
    crate::caches::refresh(context, &[], crate::caches::Changed::Files)
        .map(drop)
        .unwrap_or_else(|error| context.log(error));
    clear(context)
}
