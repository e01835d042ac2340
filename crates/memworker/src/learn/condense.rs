//! Has a cheap model shorten Claude's side of a long span, before a dearer one reads it.

use std::collections::BTreeMap;

use memcore::{Settings, redact};
use memmodel::{Failure, Payer, Request, Task};
use memstore::Context;
use memstore::db::Job;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::conversation::Conversation;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
struct Answer {
    replies: Vec<Reply>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    id: String,
    text: String,
}

pub fn is_needed(conversation: &Conversation, settings: &Settings) -> bool {
    let limits = &settings.condense;
    limits.enabled
        && conversation.user_messages() > limits.over_messages
        && conversation.prose_bytes() > limits.over_bytes
}

pub(super) fn request(
    context: &Context,
    conversation: &Conversation,
    settings: &Settings,
) -> Result<Request> {
    Ok(Request::new::<Answer>(Task::Condense, conversation.render(), settings, &context.environment)?)
}

/// Shortens the replies. This only saves money, so when it fails the span goes on whole, and it is not tried again.
pub(super) fn condense(
    context: &Context,
    job: &Job,
    conversation: &mut Conversation,
    settings: &Settings,
) -> Result<()> {
    if let Some(replies) = &job.condensed {
        conversation.shorten_replies(replies);
        return Ok(());
    }
    let payer = Payer::of_job(job);
    let has_own_provider = settings.condense.task.provider != settings.learning.task.provider;
    if has_own_provider && memmodel::active_pause(context, &payer, Task::Condense, settings)?.is_some() {
        return Ok(());
    }
    let replies = match memmodel::ask(context, &payer, Task::Condense, conversation.render(), settings)
        .map_err(Error::from)
    {
        Ok(Answer { replies }) => replies.into_iter().map(|reply| (reply.id, redact(&reply.text))).collect(),
        Err(error @ Error::Model(Failure::Account(_))) if !has_own_provider => return Err(error),
        Err(Error::Model(failure)) if has_own_provider || !failure.stops_all_calls() => {
            context.log(format_args!("{job}: not condensed, since {failure}"));
            BTreeMap::new()
        }
        Err(error) => return Err(error),
    };
    context.store.keep_condensed(job.id, &replies)?;
    conversation.shorten_replies(&replies);
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
