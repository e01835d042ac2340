//! Pauses the calls to an account after a failure that every call would meet.

use chrono::TimeDelta;
use memcore::Time;
use memcore::notice::Subject;
use memstore::Context;
use memstore::db::Pause;

use crate::model::Reply;

const FIRST_PAUSE: TimeDelta = TimeDelta::minutes(15);
const MAX_PAUSE_DOUBLINGS: u32 = 4;
/// No pause is longer, whatever a provider asks for.
const LONGEST_PAUSE: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
const PAUSED: Subject = Subject::general("paused");

#[derive(Debug, serde::Serialize)]
pub struct ActivePause {
    pub until: Time,
    pub reason: String,
    /// Set when the provider has named the time, so that a call then is likely to work.
    #[serde(skip)]
    pub is_asked_for: bool,
}

impl ActivePause {
    /// Returns the pause if it holds at this time. A failure in the future means that the clock was set back.
    pub(crate) fn at(Pause { failures, failed_at, until, reason }: Pause, now: Time) -> Option<Self> {
        let is_asked_for = until.is_some();
        let doublings = failures.saturating_sub(1).min(MAX_PAUSE_DOUBLINGS);
        let until = until.unwrap_or(failed_at + FIRST_PAUSE * (1 << doublings));
        (failed_at..until).contains(&now).then_some(Self { until, reason, is_asked_for })
    }
}

/// Starts, extends or ends the account's pause.
pub(crate) fn update(context: &Context, account: &str, reply: &Reply) -> memstore::Result<()> {
    let store = &context.store;
    match &reply.answer {
        Err(failure) if failure.stops_all_calls() => {
            let until = reply.retry_after.map(|wait| context.now() + wait.min(LONGEST_PAUSE));
            let failures = store.extend_pause(account, &failure.to_string(), context.now(), until)?;
            if failures == 1 {
                let advice = "Nothing is lost: it tries again later, or now with `claude-memory flush`.";
                let message = format!("memcore paused its model calls: {failure} {advice}");
                PAUSED.post(&context.layout, &message)?;
            }
        }
        Ok(_) if store.end_pause(account)? => PAUSED.withdraw(&context.layout)?,
        _ => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use testkit::Scratch;

    use super::*;
    use crate::Error;

    const NOW: Time = Scratch::NOW;

    fn minutes_left(failures: u32, failed_at: Time, until: Option<Time>) -> Option<i64> {
        let pause = Pause { failures, failed_at, until, reason: String::new() };
        ActivePause::at(pause, NOW).map(|pause| (pause.until - NOW).num_minutes())
    }

    #[test]
    fn a_pause_doubles_up_to_four_hours() {
        let minutes = [1, 2, 3, 4, 5, 6, u32::MAX].map(|failures| minutes_left(failures, NOW, None).unwrap());
        assert_eq!(minutes, [15, 30, 60, 120, 240, 240, 240]);
    }

    #[test]
    fn a_pause_ends_at_its_time_or_when_the_clock_is_set_back() {
        assert_eq!(minutes_left(1, NOW - TimeDelta::minutes(14), None), Some(1));
        assert_eq!(minutes_left(1, NOW - TimeDelta::minutes(15), None), None);
        assert_eq!(minutes_left(1, NOW + TimeDelta::seconds(1), None), None);
        assert_eq!(minutes_left(5, NOW, Some(NOW + TimeDelta::minutes(2))), Some(2));
    }

    #[test]
    fn only_the_providers_failure_starts_a_pause_and_only_an_answer_ends_it() {
        let scratch = Scratch::default();
        let context = Context::open(scratch.layout.clone(), scratch.environment.clone()).unwrap();
        let after = |reply: Reply| {
            update(&context, "account", &reply).unwrap();
            let until = context.store.pause("account").unwrap().map(|pause| pause.until);
            assert_eq!(PAUSED.is_unread(&context.layout), until.is_some());
            until
        };
        assert_eq!(after(Error::Timeout(5).into()), None);
        let retry_after = Some(LONGEST_PAUSE * 7);
        let paused = after(Reply { retry_after, ..Error::Limit("busy".into()).into() });
        assert_eq!(paused, Some(Some(NOW + TimeDelta::days(1))));
        assert_eq!(after(Error::Declined.into()), paused);
        assert_eq!(after(Reply { usd: 0.0, answer: Ok("yes".into()), retry_after: None }), None);
    }
}
