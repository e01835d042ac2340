//! Turns a session's new text into jobs, once it is due.

use chrono::TimeDelta;
use memcore::{SessionId, Settings, Time};
use memstore::Context;
use memstore::db::{Session, Span, Work};
use memstore::ingest::is_worth_a_call;

use crate::{Result, cleanup, conversation, maintenance};

/// The last reply reaches the transcript about a tenth of a second after Stop.
const SETTLING: TimeDelta = TimeDelta::milliseconds(600);
/// A session that was killed never ends, and the terminal of one that was not may stay open for days.
const WATCH_WITHOUT_END: TimeDelta = TimeDelta::days(14);

pub fn learns_from(attended: bool, settings: &Settings) -> bool {
    settings.learning.enabled && (attended || settings.learning.unattended)
}

/// Says whether `queue_due_work` would queue anything or stop watching, although the transcript has not grown.
pub(crate) fn has_due_work(context: &Context, session: &Session, settings: &Settings) -> Result<bool> {
    let is_idle =
        context.now() >= session.active_at + TimeDelta::seconds(settings.learning.idle_seconds.into());
    let unqueued = || context.store.own_turns(&session.id, Span::after(session.queued_seq));
    Ok(session.learning_due
        || session.notes_due
        || is_idle && (session.ended || is_worth_a_call(&unqueued()?, settings)))
}

/// Updates `session`, which the caller stores. Returns when to look at it again.
pub fn queue_due_work(context: &Context, session: &mut Session, settings: &Settings) -> Result<Option<Time>> {
    let now = context.now();
    session.active_at = session.active_at.min(now);
    let idle_at = session.active_at + TimeDelta::seconds(settings.learning.idle_seconds.into());
    if std::mem::take(&mut session.notes_due) && settings.session_memory.enabled {
        context.store.queue(session, Work::SessionNotes)?;
    }

    let turns = context.store.own_turns(&session.id, Span::after(session.queued_seq))?;
    let prose_bytes =
        || turns.iter().filter(|turn| turn.kind.is_prose()).map(|turn| turn.text.len()).sum::<usize>();
    let is_due = std::mem::take(&mut session.learning_due)
        || now >= idle_at
        || prose_bytes() >= settings.learning.after_bytes;
    let learns = learns_from(session.attended, settings);
    let is_enough = is_worth_a_call(&turns, settings);
    if learns && is_enough && is_due {
        for span in conversation::chunks(&turns, settings) {
            context.store.queue(session, Work::Learn(span))?;
        }
    }
    // What was said while learning was off stays unlearnt when it is switched on.
    if !learns || is_enough && is_due {
        session.queued_seq = turns.last().map_or(session.queued_seq, |turn| turn.seq);
    }

    session.watched = now < if session.ended { idle_at } else { idle_at + WATCH_WITHOUT_END };
    let settled_at = session.active_at + SETTLING;
    if !session.ended && now < settled_at {
        return Ok(Some(settled_at));
    }
    Ok((learns && is_enough && !is_due).then_some(idle_at))
}

pub fn queue_at_session_end(context: &Context, session: &SessionId) -> Result<()> {
    let Some(session) = context.store.session(session)? else { return Ok(()) };
    let settings = context.settings(&session.project)?;
    maintenance::queue_due(context, &session, &settings)?;
    cleanup::queue_at_session_end(context, &session, &settings)
}
