//! After a failure that every call would meet, an account is left alone for a while.

use chrono::TimeDelta;
use memagents::claude_code::account::Route;
use memcore::notice::Subject;
use memcore::settings::{Provider, Secret};
use memcore::{Settings, Time};
use memstore::Context;
use memstore::db::Pause;

use crate::payer::{Payer, route};
use crate::{Reply, Result, Task};

const FIRST_PAUSE: TimeDelta = TimeDelta::minutes(15);
const MAX_PAUSE_DOUBLINGS: u32 = 4;
/// Whatever a provider asks for.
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
pub(super) fn follow_reply(
    context: &Context,
    provider: Provider,
    route: &Route,
    reply: &Reply,
    settings: &Settings,
) -> Result<()> {
    let store = &context.store;
    let account = account(context, provider, route, settings);
    match &reply.answer {
        Err(failure) if failure.stops_all_calls() => {
            let until = reply.retry_after.map(|wait| context.now() + wait.min(LONGEST_PAUSE));
            let failures = store.extend_pause(&account, &failure.to_string(), context.now(), until)?;
            if failures == 1 {
                let advice = "Nothing is lost: it tries again later, or now with `claude-memory flush`.";
                let message = format!("memcore paused its model calls: {failure} {advice}");
                PAUSED.post(&context.layout, &message)?;
            }
        }
        Ok(_) if store.end_pause(&account)? => PAUSED.withdraw(&context.layout)?,
        _ => {}
    }
    Ok(())
}

/// `None` if this payer's calls to this task's provider are not paused.
pub fn active_pause(
    context: &Context,
    payer: &Payer,
    task: Task,
    settings: &Settings,
) -> Result<Option<ActivePause>> {
    let provider = task.provider(settings);
    let Ok(route) = route(context, payer, provider, settings) else { return Ok(None) };
    let account = account(context, provider, &route, settings);
    let Some(Pause { failures, failed_at, until, reason }) = context.store.pause(&account)? else {
        return Ok(None);
    };
    let is_asked_for = until.is_some();
    let doublings = failures.saturating_sub(1).min(MAX_PAUSE_DOUBLINGS);
    let until = until.unwrap_or(failed_at + FIRST_PAUSE * (1 << doublings));
    // A failure in the future means that the clock was set back.
    Ok((failed_at..until).contains(&context.now()).then_some(ActivePause { until, reason, is_asked_for }))
}

/// Another address or key is another account, so mending either ends a pause.
fn account(context: &Context, provider: Provider, route: &Route, settings: &Settings) -> String {
    let (address, key): (_, &Option<Secret>) = match provider {
        Provider::Client => return route.fingerprint.clone(),
        Provider::Anthropic => (&settings.anthropic.base_url, &settings.anthropic.api_key),
        Provider::OpenAi => (&settings.openai.base_url, &settings.openai.api_key),
    };
    let key = key.as_ref().and_then(|key| key.reveal(&context.environment).ok()).unwrap_or_default();
    memcore::text::fingerprint([provider.name(), address.as_str(), key].join("\0"))
}
