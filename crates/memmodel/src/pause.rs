//! Pauses the calls to an account after a failure that every call would meet.

use chrono::TimeDelta;
use memcore::notice::Subject;
use memcore::{Settings, Time};
use memstore::Context;
use memstore::db::Pause;

use crate::model::Reply;
use crate::{Payer, Result, Task, provider};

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

/// Starts, extends or ends the account's pause.
pub(crate) fn update_pause(context: &Context, account: &str, reply: &Reply) -> Result<()> {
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

/// Returns the pause on this payer's calls to the task's provider, if there is one now.
pub fn active_pause(
    context: &Context,
    payer: &Payer,
    task: Task,
    settings: &Settings,
) -> Result<Option<ActivePause>> {
    let Ok(model) = provider::model(context, payer, task.provider(settings), settings) else {
        return Ok(None);
    };
    let Some(Pause { failures, failed_at, until, reason }) = context.store.pause(&model.account())? else {
        return Ok(None);
    };
    let is_asked_for = until.is_some();
    let doublings = failures.saturating_sub(1).min(MAX_PAUSE_DOUBLINGS);
    let until = until.unwrap_or(failed_at + FIRST_PAUSE * (1 << doublings));
    // A failure in the future means that the clock was set back.
    Ok((failed_at..until).contains(&context.now()).then_some(ActivePause { until, reason, is_asked_for }))
}
