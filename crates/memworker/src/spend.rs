//! The one way to the model: every call is checked against the caps, counted, and may start a pause.

use chrono::TimeDelta;
use memcore::notice::Subject;
use memcore::settings::{Provider, Secret, Spend};
use memcore::{Settings, Time};
use serde::de::DeserializeOwned;

use crate::model::{Failure, Request, Task};
use crate::store::{DayUsage, Pause, Usage};
use crate::{Context, Error, Result};

/// The rest of a day's cap is kept for session memory.
pub(crate) const SHARE_BESIDES_NOTES: f64 = 0.8;
const SHARE_UNATTENDED: f64 = 0.25;
const FIRST_PAUSE: TimeDelta = TimeDelta::minutes(15);
const MAX_PAUSE_DOUBLINGS: u32 = 4;
/// Whatever a provider asks for.
const LONGEST_PAUSE: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
const PAUSED: Subject = Subject::general("paused");
const CAP_NOTICE_DAY: &str = "cap notice day";

pub(crate) fn ask<T: DeserializeOwned>(
    context: &Context,
    request: &Request,
    attended: bool,
    settings: &Settings,
) -> Result<T> {
    let (store, now) = (&context.store, context.now());
    let bytes = request.system_prompt.len() + request.input.len();
    let call = store.atomically(|| {
        match cap_reached(&store.usage(now)?, request.task, attended, &settings.spend) {
            Some(cap) => Err(Error::Capped(cap)),
            None => store.start_call(request.task, attended, bytes, now),
        }
    })?;
    let reply = crate::model::ask(context, request, settings);
    store.finish_call(call, reply.usd)?;
    context.log(format_args!(
        "{:?} call to {}: {bytes} bytes sent, ${:.4}",
        request.task, request.model, reply.usd
    ));

    let provider = account(context, request.provider, settings);
    match &reply.answer {
        Err(failure) if failure.stops_all_calls() => {
            let until = reply.retry_after.map(|wait| context.now() + wait.min(LONGEST_PAUSE));
            let failures = store.extend_pause(&provider, &failure.to_string(), context.now(), until)?;
            if failures == 1 {
                let advice = "Nothing is lost: it tries again later, or now with `claude-memory flush`.";
                PAUSED
                    .post(&context.layout, &format!("memcore paused its model calls: {failure} {advice}"))?;
            }
        }
        Ok(_) if store.end_pause(&provider)? => PAUSED.withdraw(&context.layout)?,
        _ => {}
    }
    // serde's own message would quote the answer, and the log holds no conversation text.
    let misshapen = |_| Failure::Other("its answer did not follow the schema".into());
    Ok(serde_json::from_value(reply.answer?).map_err(misshapen)?)
}

/// Names the cap that forbids another call of this kind today.
pub(crate) fn cap_reached(usage: &DayUsage, task: Task, attended: bool, caps: &Spend) -> Option<String> {
    let reaches = |used: Usage, share: f64| {
        f64::from(used.calls) >= f64::from(caps.calls_per_day) * share || used.usd >= caps.usd_per_day * share
    };
    let daily = format!("daily cap of ${:.2} or {} calls", caps.usd_per_day, caps.calls_per_day);
    if caps.usd_per_call <= 0.0 {
        Some("the cap for one call is $0".into())
    } else if reaches(usage.all, 1.0) {
        Some(format!("the {daily} is reached"))
    } else if task != Task::SessionNotes && reaches(usage.besides_notes, SHARE_BESIDES_NOTES) {
        Some(format!("the {daily} is reached, but for the fifth that is kept for session memory"))
    } else if !attended && reaches(usage.unattended, SHARE_UNATTENDED) {
        Some(format!("unattended sessions have used their quarter of the {daily}"))
    } else {
        None
    }
}

/// Tells the user once a day.
pub(crate) fn report_cap(context: &Context, cap: &str) -> Result<()> {
    let today = context.day_number();
    if context.store.counter(None, CAP_NOTICE_DAY)? != today {
        context.store.set_counter(None, CAP_NOTICE_DAY, today)?;
        let message = format!("memcore has work waiting: {}", Error::Capped(cap.to_owned()));
        context.log(&message);
        Subject::general("capped").post(&context.layout, &message)?;
    }
    Ok(())
}

#[derive(Debug, serde::Serialize)]
pub struct ActivePause {
    pub until: Time,
    pub reason: String,
    /// Set when the provider has named the time, so that a call then is likely to work.
    #[serde(skip)]
    pub(crate) is_asked_for: bool,
}

/// `None` if calls to this task's provider may be made now.
pub(crate) fn active_pause(
    context: &Context,
    task: Task,
    settings: &Settings,
) -> Result<Option<ActivePause>> {
    let Some(Pause { failures, failed_at, until, reason }) =
        context.store.pause(&account(context, task.provider(settings), settings))?
    else {
        return Ok(None);
    };
    let is_asked_for = until.is_some();
    let until =
        until.unwrap_or(failed_at + FIRST_PAUSE * (1 << failures.saturating_sub(1).min(MAX_PAUSE_DOUBLINGS)));
    // A failure in the future means that the clock was set back.
    Ok((failed_at..until).contains(&context.now()).then_some(ActivePause { until, reason, is_asked_for }))
}

/// Another address or key is another account, so mending either ends a pause.
fn account(context: &Context, provider: Provider, settings: &Settings) -> String {
    let (address, key): (_, &Option<Secret>) = match provider {
        Provider::Client => return context.environment.provider_hash(),
        Provider::Anthropic => (&settings.anthropic.base_url, &settings.anthropic.api_key),
        Provider::OpenAi => (&settings.openai.base_url, &settings.openai.api_key),
    };
    let key = key.as_ref().and_then(|key| key.reveal(&context.environment).ok()).unwrap_or_default();
    memcore::text::fingerprint([provider.name(), address.as_str(), key].join("\0"))
}
