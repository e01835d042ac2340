//! Makes every model call: it checks the account and the caps, counts the cost, and may start a pause.

use memcore::Settings;
use memstore::Context;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Cap, Error, Failure, Payer, Request, Result, Task, pause, provider, schema};

/// Asks the task's model for an answer of the type `A`.
pub fn ask<A: DeserializeOwned + JsonSchema>(
    context: &Context,
    payer: &Payer,
    task: Task,
    input: String,
    settings: &Settings,
) -> Result<A> {
    let request = Request::new::<A>(task, input, settings, &context.environment)?;
    let model = provider::model(context, payer, request.provider, settings).map_err(Failure::Account)?;
    let (store, now) = (&context.store, context.now());
    let bytes = request.system_prompt.len() + request.input.len();
    let call = store.transaction_with(|| {
        match Cap::reached(&store.usage(now)?, task, payer.attended, &settings.spend) {
            Some(cap) => Err(Error::Capped(cap)),
            None => Ok(store.start_call(task, payer.attended, bytes, now)?),
        }
    })?;
    let reply = model.ask(&request);
    // A call that the provider turned away for free must not use up the day's calls.
    if reply.usd == 0.0 && reply.answer.as_ref().is_err_and(Failure::stops_all_calls) {
        store.cancel_call(call)?;
    } else {
        store.finish_call(call, reply.usd)?;
    }
    context.log(format_args!("{task:?} call to {}: {bytes} bytes sent, ${:.4}", request.model, reply.usd));
    pause::update_pause(context, &model.account(), &reply)?;

    let mut answer = reply.answer?;
    schema::match_enum_case(&mut answer, &schema::schema_of::<A>());
    // serde's own message would quote the answer, and the log holds no conversation text.
    let misshapen = |_| Failure::Other("its answer did not follow the schema".into());
    Ok(serde_json::from_value(answer).map_err(misshapen)?)
}
