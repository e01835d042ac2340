//! The one way to the model: every call is checked against its account and the caps, counted, and may start a pause.

use memcore::Settings;
use memstore::Context;
use serde::de::DeserializeOwned;

use crate::{Error, Failure, Request, Result};
use crate::{Payer, cap_reached, pause, provider, route};

pub fn ask<T: DeserializeOwned>(
    context: &Context,
    request: &Request,
    payer: &Payer,
    settings: &Settings,
) -> Result<T> {
    let route = route(context, payer, request.provider, settings).map_err(Failure::Account)?;
    let (store, now) = (&context.store, context.now());
    let attended = payer.attended;
    let bytes = request.system_prompt.len() + request.input.len();
    let call = store.transaction_with(|| {
        match cap_reached(&store.usage(now)?, request.task, attended, &settings.spend) {
            Some(cap) => Err(Error::Capped(cap)),
            None => Ok(store.start_call(request.task, attended, bytes, now)?),
        }
    })?;
    let reply = provider::ask(context, request, &route, settings);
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
