//! Has a cheap model shorten Claude's side of a long span, before a dearer one reads it.

use std::collections::BTreeMap;

use memcore::{Settings, redact};
use memmodel::{Caller, Error, Task};
use memstore::db::Job;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::conversation::Conversation;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Answer {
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

/// Returns the shorter replies by their ids. This only saves money, so when it fails there are none, and it is
/// not tried again.
pub(super) fn replies(
    caller: &Caller,
    job: &Job,
    conversation: &Conversation,
) -> Result<BTreeMap<String, String>> {
    if let Some(replies) = &job.condensed {
        return Ok(replies.clone());
    }
    let has_own_provider = Task::Condense.provider(caller.settings) != Task::Learn.provider(caller.settings);
    if has_own_provider && caller.active_pause(Task::Condense)?.is_some() {
        return Ok(BTreeMap::new());
    }
    let stops_learning = |error: &Error| match error {
        Error::Store(_) | Error::Capped(_) | Error::Prompt { .. } => true,
        _ => !has_own_provider && (matches!(error, Error::Account(_)) || error.stops_all_calls()),
    };
    let replies = match caller.ask(Task::Condense, conversation.render()) {
        Ok(Answer { replies }) => replies.into_iter().map(|reply| (reply.id, redact(&reply.text))).collect(),
        Err(error) if stops_learning(&error) => return Err(error.into()),
        Err(error) => {
            caller.context.log(format_args!("{job}: not condensed, since {error}"));
            BTreeMap::new()
        }
    };
    caller.context.store.keep_condensed(job.id, &replies)?;
    Ok(replies)
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
