//! Turns a session's new text into jobs, once it is due.

use chrono::TimeDelta;
use memcore::memory::Scope;
use memcore::{SessionId, Settings, Time};
use memstore::Context;
use memstore::db::{JobKind, Session, Span};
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

/// Queues the session's jobs that are due, and updates `session`, which the caller stores.
/// Returns when to look at it again.
pub(crate) fn queue_due_work(
    context: &Context,
    session: &mut Session,
    settings: &Settings,
) -> Result<Option<Time>> {
    let now = context.now();
    session.active_at = session.active_at.min(now);
    let idle_at = session.active_at + TimeDelta::seconds(settings.learning.idle_seconds.into());
    if std::mem::take(&mut session.notes_due) && settings.session_memory.enabled {
        context.store.queue(session, JobKind::SessionNotes)?;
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
            context.store.queue(session, JobKind::Learn(span))?;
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

/// Queues the maintenance and the clean-up that are due when a session ends.
pub(crate) fn queue_at_session_end(context: &Context, session: &SessionId) -> Result<()> {
    let Some(session) = context.store.session(session)? else { return Ok(()) };
    let settings = context.settings(&session.project)?;
    maintenance::queue_due(context, &session, &settings)?;
    let limit = settings.gc.due_at_session_end();
    cleanup::queue_if_over(context, &session, Scope::Project, limit, &settings).map(drop)
}

#[cfg(test)]
mod tests {
    use testkit::Scratch;

    use super::*;
    use crate::tests::Fixture;

    const IDLE: TimeDelta = TimeDelta::minutes(10);

    /// Plans at this time. Returns the first and last turn of each new job, and when to look again.
    fn plan(fixture: &mut Fixture, elapsed: TimeDelta) -> (Vec<(u64, u64)>, Option<TimeDelta>) {
        fixture.set_clock(elapsed);
        let again = queue_due_work(&fixture.context, &mut fixture.session, &fixture.settings).unwrap();
        let ends =
            |work| if let JobKind::Learn(span) = work { (span.first, span.last) } else { panic!("{work:?}") };
        (fixture.take_queued().into_iter().map(ends).collect(), again.map(|time| time - Scratch::NOW))
    }

    #[test]
    fn a_session_is_learnt_from_once_it_has_been_idle() {
        let mut fixture = Fixture::with_settings("");
        fixture.add_prompt(1, 200);
        assert_eq!(plan(&mut fixture, TimeDelta::zero()), (vec![], Some(SETTLING)));
        assert_eq!(plan(&mut fixture, IDLE - TimeDelta::seconds(1)), (vec![], Some(IDLE)));
        assert!(!has_due_work(&fixture.context, &fixture.session, &fixture.settings).unwrap());
        fixture.set_clock(IDLE);
        assert!(has_due_work(&fixture.context, &fixture.session, &fixture.settings).unwrap());
        assert_eq!(plan(&mut fixture, IDLE), (vec![(1, 1)], None));
        assert_eq!(plan(&mut fixture, IDLE), (vec![], None));
    }

    #[test]
    fn too_little_text_waits_for_more_and_much_text_does_not_wait() {
        let mut fixture = Fixture::with_settings("");
        fixture.add_prompt(1, 199);
        assert_eq!(plan(&mut fixture, IDLE), (vec![], None));
        fixture.add_prompt(2, 30_000 - 199);
        assert_eq!(plan(&mut fixture, SETTLING), (vec![(1, 2)], None));
    }

    #[test]
    fn what_was_said_while_learning_was_off_stays_unlearnt() {
        let mut fixture = Fixture::with_settings("learning.enabled = false");
        fixture.add_prompt(1, 500);
        assert_eq!(plan(&mut fixture, SETTLING), (vec![], None));
        fixture.settings.learning.enabled = true;
        fixture.add_prompt(2, 500);
        assert_eq!(plan(&mut fixture, IDLE), (vec![(2, 2)], None));
    }

    #[test]
    fn a_clock_that_is_set_back_does_not_lengthen_the_wait() {
        let (mut fixture, back) = (Fixture::with_settings(""), TimeDelta::days(-3));
        fixture.add_prompt(1, 500);
        plan(&mut fixture, back);
        assert_eq!(plan(&mut fixture, back + IDLE), (vec![(1, 1)], None));
    }

    #[test]
    fn a_session_that_never_ends_is_watched_for_two_weeks_longer() {
        for (ended, watched_for) in [(true, IDLE), (false, IDLE + TimeDelta::days(14))] {
            let mut fixture = Fixture::with_settings("");
            fixture.session.ended = ended;
            plan(&mut fixture, watched_for - TimeDelta::seconds(1));
            assert!(fixture.session.watched);
            plan(&mut fixture, watched_for);
            assert!(!fixture.session.watched);
        }
    }
}
