//! Chooses the hits that really cover a prompt.

use memcore::settings::Recall;
use memcore::{Sketch, text};
use memindex::{Hit, Kind, Query, Reader, Result};

use crate::context::Context;
use crate::frame::Note;
use crate::judge::Judge;

const KINDS: [Kind; 4] = [Kind::Message, Kind::Memory, Kind::Journal, Kind::Session];
const CANDIDATES: usize = 10;
/// Only this much of a long prompt's start and end is searched for.
const PROMPT_CHARS: usize = 1_500;
/// A later hit counts as an update if it has this share of what the earlier one matched.
const UPDATES_FROM: f32 = 0.5;
/// Hits count as the same only from this share of words on, because one word may be what matters.
const SAME_FROM: f32 = 0.9;
/// A hit that is much weaker than the best one is not worth its tokens.
const SHARE_OF_BEST_SCORE: f32 = 0.6;

pub fn recall(
    prompt: &str,
    open: impl FnOnce() -> Result<Option<Reader>>,
    context: &Context,
    settings: &Recall,
) -> Result<Vec<Note>> {
    let Some(words) = context.hook.agent.hooks().own_words(prompt) else { return Ok(Vec::new()) };
    let words = text::shorten_middle(&words, PROMPT_CHARS);
    let mut query = Query::of_words(&words, context.now);
    if !query.names_a_subject() {
        return Ok(Vec::new());
    }
    let Some(reader) = open()? else { return Ok(Vec::new()) };
    let hits = reader.search(&mut query, &context.filter(&KINDS), CANDIDATES)?;

    let judge = Judge::new(&words, &query, context, settings);
    let mut chosen = Vec::<(Note, Sketch)>::new();
    let mut least_score = 0.0;
    let mut best_message = None;
    for hit in &hits {
        if chosen.len() == settings.max_hits || hit.score < least_score {
            break;
        }
        // A reply with none of the prompt's words counts only where the same thing was asked before.
        let asks_the_same = |other: &Hit| {
            other.item.session == hit.item.session
                && other.item.time <= hit.item.time
                && judge.is_echo(&other.item.text)
        };
        if query.subject_words(hit.own_terms) == 0 && !hits.iter().any(asks_the_same) {
            continue;
        }
        let Some(excerpt) = judge.excerpt_worth_showing(hit, false) else { continue };
        // A hit that was shown before still sets the bar, so that asking again does not bring ever weaker ones.
        least_score = f32::max(least_score, hit.score * SHARE_OF_BEST_SCORE);
        let words = Sketch::of(&excerpt);
        if !context.has_shown(&hit.item.id, &words)
            && !chosen.iter().any(|(_, other)| words.is_about_the_same(other, SAME_FROM))
        {
            chosen.push((Note::of(&hit.item, excerpt, context.now), words));
            best_message = best_message.or(Some(hit).filter(|_| hit.item.kind != Kind::Memory));
        }
    }
    // Later words on the same subject may have changed the answer, and often say it more briefly.
    let updates = |hit: &&Hit| {
        best_message.is_some_and(|best: &Hit| {
            let shared = query.information(hit.own_terms.intersection(best.own_terms));
            hit.item.time > best.item.time && shared >= UPDATES_FROM * query.information(best.own_terms)
        })
    };
    if let Some(hit) = hits.iter().filter(updates).max_by_key(|hit| hit.item.time)
        && chosen.len() < settings.max_hits
        && chosen.iter().all(|(note, _)| note.key != hit.item.id)
        && let Some(excerpt) = judge.excerpt_worth_showing(hit, true)
        && !context.has_shown(&hit.item.id, &Sketch::of(&excerpt))
        && chosen.iter().all(|(note, _)| note.text != excerpt)
    {
        chosen.push((Note::of(&hit.item, excerpt, context.now), Sketch::default()));
    }
    Ok(chosen.into_iter().map(|(note, _)| note).collect())
}
