//! Puts the user's similar words from earlier sessions beside their messages.

use memagents::claude_code::account::Account;
use memcore::Settings;
use memembed::{Embedder, Threads};
use memstore::Context;
use memstore::db::Session;

use crate::Result;
use crate::conversation::Conversation;
use crate::repeats::History;

/// Adds the words to a conversation of this session. Returns a line for each limit that left something out.
pub(super) fn add_earlier_words(
    context: &Context,
    session: &Session,
    conversation: &mut Conversation,
    settings: &Settings,
) -> Result<Vec<String>> {
    let is_wanted = settings.preferences.enabled && conversation.typed_messages().next().is_some();
    let Some(until) = conversation.ended_at().filter(|_| is_wanted && session.attended) else {
        return Ok(Vec::new());
    };
    let own_account = match session.provider.as_str() {
        "" => Account::assumed(&session.project, &context.layout, &context.environment),
        stored => Account::from_stored(stored),
    };
    let mut history = History::read(context, &session.project, until, |id, account| {
        let may_send =
            settings.privacy.any_account || !Account::from_stored(account).is_other_than(&own_account);
        *id != session.id && may_send
    })?;
    let load = || Embedder::load(settings.semantic.model, &context.layout.models(), Threads::One);
    let embedder = settings
        .semantic
        .enabled
        .then(load)
        .and_then(|loaded| loaded.map_err(|cause| context.log(cause)).ok());
    let repeats = history.repeats_in(conversation.typed_messages(), embedder.as_ref());
    conversation.set_repeats(&repeats);
    Ok(history.limits().collect())
}
