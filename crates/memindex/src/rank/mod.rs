//! Ranks in two steps. The query's rarest terms choose a shortlist of passages, which bounds the work.
//! Then each item in them is scored on every term: BM25F over the item and its neighbours, plus a
//! share of its passage's own score.

mod filter;
mod shortlist;

use tantivy::DocId;
use tantivy::postings::Postings;

pub use filter::Filter;

use crate::segment::Segment;
use crate::{Kind, Query, Result, TermSet};
use shortlist::Passage;

/// BM25's usual values. Tuned to one kind of text, they cost more on another than they gain.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What a word counts for when it stands this many messages away. A reply takes its subject from
/// the message before it more than from the one after.
const NEIGHBOURS: [(isize, f32); 5] = [(-2, 0.25), (-1, 0.5), (0, 1.0), (1, 0.25), (2, 0.125)];
const FIRST_BATCH: usize = 32;
const PASSAGE_SHARE: f32 = 0.5;
/// About two sentences.
const FULL_MESSAGE_TERMS: f32 = 24.0;
/// A message with none of the words may still be the answer to a question, but not to a keyword.
const MIN_TERMS_FOR_ANSWERS: usize = 3;

pub(crate) struct Scored {
    pub segment: usize,
    pub document: DocId,
    pub score: f32,
    pub own_terms: TermSet,
    pub adjacent_terms: TermSet,
}

struct Scorer<'a> {
    query: &'a Query,
    weights: Vec<f32>,
    average_length: f32,
}

/// Best first; of equals, the newest.
pub(crate) fn rank<'a>(
    segments: &'a [Segment],
    query: &Query,
    filter: &Filter,
    limit: usize,
) -> Result<impl Iterator<Item = Scored> + use<'a>> {
    let total_terms = segments.iter().map(Segment::total_terms).sum::<Result<u64>>()?;
    let scorer = Scorer {
        query,
        weights: query.terms.iter().map(|term| query.weight(term)).collect(),
        average_length: (total_terms as f32 / query.all_items.max(1) as f32).max(1.0),
    };
    let gates = segments.iter().map(|segment| filter.gate(segment)).collect::<Result<Vec<_>>>()?;
    let passages = shortlist::choose(segments, &gates, &scorer, limit)?;
    let lengths: Vec<f32> = passages
        .iter()
        .filter(|passage| passage.is_talk())
        .map(|passage| passage.facts.passage_length.into())
        .collect();
    let average_passage = (lengths.iter().sum::<f32>() / lengths.len().max(1) as f32).max(1.0);

    let mut scored = Vec::new();
    for own in passages.chunk_by(|one, other| one.segment == other.segment) {
        let segment = &segments[own[0].segment];
        let gate = &gates[own[0].segment];
        let mut postings =
            query.terms.iter().map(|term| segment.postings(term)).collect::<Result<Vec<_>>>()?;
        for passage in own {
            let items = scorer.score(segment, passage, &mut postings, average_passage);
            scored.extend(items.filter(|item| gate.admits(item.document, passage.facts)));
        }
    }
    Ok(best_first(scored, segments))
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

impl Scorer<'_> {
    /// Passages must come in the order of their documents, since postings only move forward.
    fn score(
        &self,
        segment: &Segment,
        passage: &Passage,
        postings: &mut [impl Postings],
        average_passage: f32,
    ) -> impl Iterator<Item = Scored> {
        let (start, count) = (passage.documents.start, passage.documents.len());
        let mut scores = vec![0.0; count];
        let mut terms = vec![TermSet::default(); count];
        let mut frequencies = vec![0.0; count];
        let mut passage_score = 0.0;
        for (index, postings) in postings.iter_mut().enumerate() {
            if postings.doc() < start {
                postings.seek(start);
            }
            let is_date = self.query.terms[index].shape.is_none();
            let mut occurrences = 0.0;
            while postings.doc() < passage.documents.end {
                let at = (postings.doc() - start) as usize;
                terms[at].insert(index);
                if is_date {
                    (frequencies[at], occurrences) = (1.0, 1.0);
                } else {
                    let frequency = self.frequency(segment, postings);
                    occurrences += postings.term_freq() as f32;
                    for (distance, share) in NEIGHBOURS {
                        if let Some(sum) =
                            at.checked_add_signed(-distance).and_then(|at| frequencies.get_mut(at))
                        {
                            *sum += share * frequency;
                        }
                    }
                }
                postings.advance();
            }
            if occurrences > 0.0 {
                let length =
                    if is_date { 1.0 } else { f32::from(passage.facts.passage_length) / average_passage };
                passage_score += self.weights[index] * saturate(occurrences / (1.0 - B + B * length));
                for (score, frequency) in scores.iter_mut().zip(&mut frequencies) {
                    *score += self.weights[index] * saturate(std::mem::take(frequency));
                }
            }
        }

        let is_question = self.query.terms.len() >= MIN_TERMS_FOR_ANSWERS && self.query.phrases.is_empty();
        (0..count).filter_map(move |at| {
            let terms_at = |at: usize| terms.get(at).copied().unwrap_or_default();
            let own_terms = terms[at];
            let before = terms_at(at.wrapping_sub(1));
            let document = start + at as DocId;
            let (context, substance) = if passage.is_talk() {
                (passage_score, substance(segment.lengths.fieldnorm(document)))
            } else {
                (scores[at], 1.0)
            };
            let is_hit = !own_terms.is_empty() && self.has_phrase_terms(own_terms)
                || is_question && !before.is_empty();
            is_hit.then(|| Scored {
                segment: passage.segment,
                document,
                score: (scores[at] + PASSAGE_SHARE * context) * substance * kind_weight(passage.facts.kind),
                own_terms,
                adjacent_terms: before.union(terms_at(at + 1)),
            })
        })
    }

    /// The term's count in the current item, corrected for the item's length.
    fn frequency(&self, segment: &Segment, postings: &impl Postings) -> f32 {
        let length = segment.lengths.fieldnorm(postings.doc()) as f32 / self.average_length;
        postings.term_freq() as f32 / (1.0 - B + B * length)
    }

    fn has_phrase_terms(&self, terms: TermSet) -> bool {
        self.query.terms.iter().enumerate().all(|(index, term)| !term.is_in_phrase || terms.has(index))
    }
}

fn saturate(frequency: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1)
}

/// "Yes, do that" borrows a high score from its neighbours, and has little to tell itself.
fn substance(terms: u32) -> f32 {
    (terms.max(1) as f32 / FULL_MESSAGE_TERMS).min(1.0).powf(0.2)
}

/// What someone chose to write down outranks talk, and what was taken out of memory comes last.
fn kind_weight(kind: Kind) -> f32 {
    match kind {
        Kind::Memory => 1.6,
        Kind::Journal | Kind::Session => 1.1,
        Kind::Message => 1.0,
        Kind::Command => 0.7,
        Kind::Archive => 0.5,
    }
}
