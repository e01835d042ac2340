//! Decides which turns of a session are its backlog: the old part, which only a backfill learns from.

use chrono::TimeDelta;
use memagents::spool::{Event, Marker};
use memcore::files;

use super::new_lines::read_on;
use crate::db::Session;
use crate::{Context, Result};

/// A session that is resumed after this long keeps its earlier turns as its backlog.
const OLD_AFTER: TimeDelta = TimeDelta::hours(1);

/// Sets the backlog when a hook first reports a session. An old session that is resumed is learnt from here
/// on. Any other is learnt from in full, even if an import saw it first.
pub(super) fn settle_at_first_marker(context: &Context, marker: &Marker) -> Result<()> {
    let mut session = match context.store.session(&marker.session)? {
        Some(session) if session.imported => session,
        None if marker.event == Event::Resumed
            && !marker.opted_out
            && context.settings(&marker.project).is_ok() =>
        {
            let found =
                Session::found(marker.session.clone(), marker.agent, marker.project.clone(), marker.attended);
            let mut session = Session { transcript: marker.transcript.clone(), ..found };
            // The usual reading of the session reports any trouble.
            let _ = read_on(context, &mut session);
            store_as_backlog(context, &mut session)?;
            session
        }
        _ => return Ok(()),
    };
    let has_grown = files::has_changed(&marker.transcript, &session.stamp);
    let is_old = (marker.event == Event::Resumed || has_grown) && marker.at - session.active_at > OLD_AFTER;
    if !is_old && session.old_seq > 0 {
        (session.queued_seq, session.old_seq) = (0, 0);
    }
    context.store.follow(&session.id, &marker.project)?;
    context.store.update_session(&Session { imported: false, ..session })
}

/// Stores the session with all its turns so far as its backlog.
pub(super) fn store_as_backlog(context: &Context, session: &mut Session) -> Result<()> {
    if let Some(last) = context.store.last_turn(&session.id)? {
        // A copied or restored file is newer than what was said in it.
        session.active_at = session.active_at.min(last.timestamp.unwrap_or(session.active_at));
        if session.old_seq == session.queued_seq && session.imported {
            session.old_seq = last.seq;
        }
        session.queued_seq = last.seq;
    }
    context.store.add_imported(session)
}
