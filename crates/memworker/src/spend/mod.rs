//! The one way to the model: every call is checked against its account and the caps, counted, and may start a pause.

mod caps;
mod pause;
mod payer;

use memcore::Settings;
use serde::de::DeserializeOwned;

pub use caps::cap_advice;
pub(crate) use caps::{SHARE_BESIDES_NOTES, cap_reached, report_cap};
pub(crate) use pause::{ActivePause, active_pause};
pub(crate) use payer::{Payer, report_obstacle, route};

use crate::model::{Failure, Request};
use crate::{Context, Error, Result};

pub(crate) fn ask<T: DeserializeOwned>(
    context: &Context,
    request: &Request,
    attended: bool,
    settings: &Settings,
) -> Result<T> {
    let route = route(context, request.provider, settings).map_err(Failure::Account)?;
    let (store, now) = (&context.store, context.now());
    let bytes = request.system_prompt.len() + request.input.len();
    let call = store.atomically(|| {
        match cap_reached(&store.usage(now)?, request.task, attended, &settings.spend) {
            Some(cap) => Err(Error::Capped(cap)),
            None => store.start_call(request.task, attended, bytes, now),
        }
    })?;
    let reply = crate::model::ask(context, request, &route, settings);
    // A call that the provider turned away for free must not use up the day's calls.
    if reply.usd == 0.0 && reply.answer.as_ref().is_err_and(Failure::stops_all_calls) {
        store.cancel_call(call)?;
    } else {
        store.finish_call(call, reply.usd)?;
    }
    context.log(format_args!(
        "{:?} call to {}: {bytes} bytes sent, ${:.4}",
        request.task, request.model, reply.usd
    ));

    pause::follow_reply(context, request.provider, &route, &reply, settings)?;
    // serde's own message would quote the answer, and the log holds no conversation text.
    let misshapen = |_| Failure::Other("its answer did not follow the schema".into());
    Ok(serde_json::from_value(reply.answer?).map_err(misshapen)?)
}
