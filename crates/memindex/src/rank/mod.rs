//! Ranks in two steps. The query's rarest terms choose a shortlist of passages, which bounds the work.
//! Then each item in those passages is scored on every term. `meaning` may then add to the scores.

mod filter;
mod literal;
mod meaning;
mod scorer;
mod shortlist;

pub use filter::Filter;
pub(crate) use literal::keep_literal_matches_ahead;
pub use meaning::Meaning;
pub(crate) use scorer::Scored;

use crate::segment::Segment;
use crate::{Query, Result};
use scorer::Scorer;

const FIRST_BATCH: usize = 32;
/// Bounds the texts that are read to see whether the query quotes them.
const MAX_QUOTED: usize = 20;

/// Returns the matching items, best first. Of items with equal scores, the newest comes first.
pub(crate) fn rank<'a>(
    segments: &'a [Segment],
    query: &Query,
    meaning: Option<&Meaning>,
    filter: &Filter,
    limit: usize,
) -> Result<impl Iterator<Item = Scored> + use<'a>> {
    let total_terms = segments.iter().map(Segment::total_terms).sum::<Result<u64>>()?;
    let scorer = Scorer {
        query,
        weights: query.terms.iter().map(|term| query.weight(term)).collect(),
        average_length: (total_terms as f32 / query.all_items.max(1) as f32).max(1.0),
    };
    let filters = segments.iter().map(|segment| filter.for_segment(segment)).collect::<Result<Vec<_>>>()?;
    let passages = shortlist::choose(segments, &filters, &scorer, limit)?;
    let conversations = passages.iter().filter(|passage| passage.is_conversation());
    let lengths: Vec<f32> = conversations.map(|passage| passage.attributes.passage_length.into()).collect();
    let average_passage = (lengths.iter().sum::<f32>() / lengths.len().max(1) as f32).max(1.0);

    let mut scored = Vec::new();
    for own in passages.chunk_by(|one, other| one.segment == other.segment) {
        let segment = &segments[own[0].segment];
        let segment_filter = &filters[own[0].segment];
        let mut postings =
            query.terms.iter().map(|term| segment.postings(term)).collect::<Result<Vec<_>>>()?;
        for passage in own {
            let items = scorer.score(segment, passage, &mut postings, average_passage);
            scored.extend(items.filter(|item| segment_filter.admits(item.document, passage.attributes)));
        }
    }
    put_quoted_first(&mut scored, segments, query)?;
    if let Some(meaning) = meaning.filter(|_| !query.is_literal()) {
        meaning.fuse(&mut scored, segments, &filters, query);
    }
    Ok(best_first(scored, segments))
}

/// Lifts the items that have the whole query word for word above all others.
fn put_quoted_first(scored: &mut [Scored], segments: &[Segment], query: &Query) -> Result<()> {
    let best = scored.iter().map(|item| item.score).fold(0.0, f32::max);
    let mut likely: Vec<&mut Scored> =
        scored.iter_mut().filter(|item| query.may_quote(item.own_terms)).collect();
    // A long text may have all of the words by chance.
    likely.sort_by_key(|item| segments[item.segment].lengths.fieldnorm(item.document));
    for item in likely.into_iter().take(MAX_QUOTED) {
        if query.quotes(&segments[item.segment].item(item.document)?.whole_text()) {
            item.score += best;
            item.is_literal_match = true;
        }
    }
    Ok(())
}

/// Sorts a batch at a time, since a caller mostly takes a few of thousands.
fn best_first(mut scored: Vec<Scored>, segments: &[Segment]) -> impl Iterator<Item = Scored> {
    let time = |item: &Scored| segments[item.segment].time(item.document);
    let worse = move |one: &Scored, other: &Scored| {
        let by_age = || (time(one), other.document).cmp(&(time(other), one.document));
        one.score.total_cmp(&other.score).then_with(by_age)
    };
    let mut size = FIRST_BATCH;
    let batches = std::iter::from_fn(move || {
        let rest = scored.len().checked_sub(1)?.saturating_sub(size);
        scored.select_nth_unstable_by(rest, worse);
        let mut batch = scored.split_off(rest);
        batch.sort_unstable_by(|one, other| worse(other, one));
        size *= 4;
        Some(batch)
    });
    batches.flatten()
}
