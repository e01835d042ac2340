//! Points a session's first request to an earlier session that did closely related work.

use memcore::settings::Recall;
use memindex::{Hit, Kind, Query, Reader, Result};

use crate::context::Context;
use crate::cues;
use crate::frame::Note;
use crate::intent::Intent;
use crate::words::Words;

const CANDIDATES: usize = 5;
const LEAST_SUBJECT_WORDS: usize = 2;
const LEAST_INFORMATION: f32 = 0.8;
/// No title covers a long request. A session that has this much of its `Query::information` is close at half the coverage.
const PLENTY_OF_INFORMATION: f32 = 3.5;

/// Finds the sessions whose titles, first requests and edited files match best.
pub fn sessions(reader: &Reader, query: &mut Query, context: &Context) -> Result<Vec<Hit>> {
    reader.search(query, &context.filter(&[Kind::Overview]), CANDIDATES)
}

pub fn note(
    reader: &Reader,
    prompt: &str,
    intent: Intent,
    query: &mut Query,
    context: &Context,
    settings: &Recall,
) -> Result<Option<Note>> {
    let points_back = intent == Intent::PointsBack;
    if !points_back && Words::of(prompt).has(cues::CHORES) {
        return Ok(None);
    }
    let Some(Hit { item, own_terms, .. }) =
        reader.search(query, &context.filter(&[Kind::Overview]), 1)?.pop()
    else {
        return Ok(None);
    };
    // The line itself has to show Claude why it is there.
    let shown = query.terms_in(&item.text);
    let is_close = query.subject_words(shown) >= LEAST_SUBJECT_WORDS
        && query.information(shown) >= LEAST_INFORMATION
        && (points_back
            || f64::from(query.coverage(shown)) >= settings.min_coverage
            || query.information(own_terms) >= PLENTY_OF_INFORMATION
                && query.coverage(own_terms) >= settings.min_coverage as f32 / 2.0);
    let is_wanted =
        is_close && !context.shown.ids.contains(&item.id) && !context.is_forgotten(&item, &item.text);
    Ok(is_wanted.then(|| Note::of(&item, item.text.clone(), context.now)))
}
