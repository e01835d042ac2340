//! Decides what a prompt may be offered. Memory can answer any prompt, and conversations only some.

use memcore::{Settings, text};
use memindex::{Kind, Query, Reader, Result, Role};

use crate::answer::Answerer;
use crate::choose::{self, Chooser};
use crate::context::Context;
use crate::frame::{self, Note};
use crate::function_words::without_function_words;
use crate::intent::Intent;
use crate::judge::{Judge, Talk, memory_may_fit};
use crate::meaning::{self, Found, Request};
use crate::words::Words;
use crate::{cues, related};

const WITH_TALK: [Kind; 4] = [Kind::Message, Kind::Memory, Kind::Journal, Kind::Session];
const CANDIDATES: usize = 15;
/// Only this much of a long prompt's start and end is searched for.
const PROMPT_CHARS: usize = 1_500;
const LONG_PROMPT_BYTES: usize = 200;

pub fn recall(
    prompt: &str,
    open: impl FnOnce() -> Result<Option<Reader>>,
    context: &Context,
    Settings { recall: settings, semantic, .. }: &Settings,
) -> Result<Vec<Note>> {
    let Some(whole) = context.hook.agent.own_words(prompt) else { return Ok(Vec::new()) };
    let words = text::shorten_middle(&whole, PROMPT_CHARS);
    let mut query = Query::of_words(&without_function_words(&words), context.now);
    if !query.names_a_subject() || settings.max_hits == 0 {
        return Ok(Vec::new());
    }
    let Some(reader) = open()? else { return Ok(Vec::new()) };
    let intent = Intent::of(&words);
    // A question that comes with more sentences mostly starts new work, unless those tell of the past.
    let is_plain_question =
        || text::sentences(words.trim()).nth(1).is_none() || Words::of(&words).has(cues::WAS);
    let talk = match intent {
        Intent::PointsBack | Intent::PastTense => Talk::AskedFor,
        // Nothing has been said yet that the question could be about.
        Intent::Question if is_plain_question() && context.is_first_prompt() => Talk::AskedFor,
        Intent::Question | Intent::Proposal => Talk::InDoubt,
        Intent::Request | Intent::Present => Talk::Never,
    };
    let kinds = if talk == Talk::Never { &[Kind::Memory] } else { &WITH_TALK[..] };
    let filter = context.filter(kinds);
    let request = || Request {
        prompt: words.to_string(),
        query: query.clone(),
        filter: filter.clone(),
        limit: CANDIDATES,
    };
    let by_meaning =
        (talk == Talk::AskedFor).then(|| meaning::search(request(), context, semantic)).flatten();
    let Found { reader, mut query, hits } = match by_meaning {
        Some(found) => found,
        None => {
            // Reading a hit costs more than finding it, and most prompts have none that could be shown.
            let may_fit = |query: &Query, own| talk != Talk::Never || memory_may_fit(query, own, settings);
            let mut hits = reader.search_if(&mut query, &filter, CANDIDATES, &may_fit)?;
            if talk == Talk::AskedFor {
                choose::add_session_scores(&mut hits, &related::sessions(&reader, &mut query, context)?);
            }
            Found { reader, query, hits }
        }
    };
    let asks_for_history = Words::of(&words).has(cues::HISTORY);
    let judge = Judge::new(&words, &query, context, settings, talk);
    let answerer = Answerer {
        reader: &reader,
        query: &query,
        max_tokens: frame::note_tokens(settings),
        asks_for_history,
    };
    let mut notes = Chooser { answerer, judge: &judge, query: &query, context, settings }.notes(&hits)?;

    // A long prompt says what it needs, and matches many conversations a little.
    if words.len() > LONG_PROMPT_BYTES {
        let mut talks = 0..;
        notes.retain(|note| note.kind == Kind::Memory || talks.next() == Some(0));
    }
    let has_talk = notes.iter().any(|note| note.kind != Kind::Memory);
    if has_talk && intent != Intent::PointsBack && is_about_this_conversation(&reader, &mut query, context)? {
        notes.retain(|note| note.kind == Kind::Memory);
    }
    let starts_work = matches!(intent, Intent::Request | Intent::Proposal | Intent::PointsBack);
    if notes.is_empty() && starts_work && context.is_first_prompt() {
        notes.extend(related::note(&reader, &words, intent, &mut query, context, settings)?);
    }
    Ok(notes)
}

/// Tells whether the best match of all is something that Claude has said and still has in its context.
fn is_about_this_conversation(reader: &Reader, query: &mut Query, context: &Context) -> Result<bool> {
    // A fork may have its parent's words before its own transcript does.
    if context.is_first_prompt() && !context.shown.is_fork {
        return Ok(false);
    }
    let mut filter = context.filter(&[Kind::Message]);
    let in_context = std::mem::take(&mut filter.without);
    let hits = reader.search(query, &filter, CANDIDATES)?;
    let best = hits.iter().map(|hit| &hit.item).find(|item| item.role == Some(Role::Assistant));
    Ok(best.is_some_and(|item| {
        in_context.iter().any(|(session, from)| item.session.as_ref() == Some(session) && item.time >= *from)
    }))
}
