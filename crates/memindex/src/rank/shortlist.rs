//! Chooses the passages that are worth scoring in full.

use tantivy::{DocId, DocSet, TERMINATED};

use super::filter::SegmentFilter;
use super::scorer::{PASSAGE_SHARE, Passage, Scorer, kind_weight, saturate};
use crate::segment::Segment;
use crate::{Result, TermSet};

/// The work grows with the number of hits that are asked for.
const POSTINGS_PER_HIT: u64 = 2_000;
const PASSAGES_PER_HIT: usize = 6;
const MIN_HITS: usize = 10;

/// One term in one item.
struct Match {
    document: DocId,
    term: u8,
    score: f32,
}

/// Chooses the passages, and returns them in the order of their segments and documents.
pub(super) fn choose(
    segments: &[Segment],
    filters: &[SegmentFilter],
    scorer: &Scorer,
    limit: usize,
) -> Result<Vec<Passage>> {
    let terms = &scorer.query.terms;
    let limit = limit.clamp(MIN_HITS, u32::MAX as usize);
    let mut rarest_first: Vec<usize> = (0..terms.len()).filter(|&index| terms[index].items > 0).collect();
    rarest_first.sort_by_key(|&index| (!terms[index].is_in_phrase, terms[index].items));

    let mut matches: Vec<Vec<Match>> = segments.iter().map(|_| Vec::new()).collect();
    let mut passages = Vec::new();
    let mut unread = &rarest_first[..];
    let mut budget = POSTINGS_PER_HIT * limit as u64;
    // The filter may leave too little of what the rarest terms found, and then more are read.
    while passages.len() < limit && !unread.is_empty() {
        let mut postings = 0;
        let affordable = unread.iter().take_while(|&&index| {
            postings += terms[index].items;
            postings <= budget || terms[index].is_in_phrase
        });
        let (next, rest) = unread.split_at(affordable.count().max(1));
        passages.clear();
        for (at, (segment, matches)) in segments.iter().zip(&mut matches).enumerate() {
            let only = filters[at].only.as_deref();
            next.iter().try_for_each(|&index| read_matches(segment, scorer, index, only, matches))?;
            matches.sort_by_key(|found| found.document);
            group_into_passages(at, segment, &filters[at], matches, scorer, &mut passages);
        }
        unread = rest;
        budget = budget.saturating_mul(4);
    }

    // Whether the words of a phrase stand together shows only in the text, so none can be ruled out yet.
    let wanted = limit * PASSAGES_PER_HIT;
    if passages.len() > wanted && scorer.query.phrases.is_empty() {
        let time = |passage: &Passage| segments[passage.segment].time(passage.documents.start);
        passages.select_nth_unstable_by(wanted, |one, other| {
            other.estimate.total_cmp(&one.estimate).then_with(|| time(other).cmp(&time(one)))
        });
        passages.truncate(wanted);
        passages.sort_by_key(|passage| (passage.segment, passage.documents.start));
    }
    Ok(passages)
}

/// Reads a term's postings. With `only`, it jumps over the documents that are not in that list.
fn read_matches(
    segment: &Segment,
    scorer: &Scorer,
    index: usize,
    only: Option<&[DocId]>,
    matches: &mut Vec<Match>,
) -> Result<()> {
    let term = &scorer.query.terms[index];
    let mut postings = segment.postings(term)?;
    while postings.doc() != TERMINATED {
        if let Some(only) = only {
            let Some(&next) = only.get(only.partition_point(|&document| document < postings.doc())) else {
                break;
            };
            if next > postings.doc() {
                postings.seek(next);
                continue;
            }
        }
        let frequency = if term.shape.is_some() { scorer.frequency(segment, &postings) } else { 1.0 };
        let score = scorer.weights[index] * saturate(frequency);
        matches.push(Match { document: postings.doc(), term: index as u8, score });
        postings.advance();
    }
    Ok(())
}

/// Groups matches into passages. A passage's estimate is the score of its best item, plus a share for the
/// terms that it has anywhere.
fn group_into_passages(
    at: usize,
    segment: &Segment,
    segment_filter: &SegmentFilter,
    mut matches: &[Match],
    scorer: &Scorer,
    passages: &mut Vec<Passage>,
) {
    while let Some(&Match { document, .. }) = matches.first() {
        let attributes = segment.attributes(document);
        // A passage is cut in two where a segment filled up.
        let end = (document + u32::from(attributes.after) + 1).min(segment.reader.max_doc());
        let (inside, rest) =
            matches.split_at(matches.iter().take_while(|found| found.document < end).count());
        let mut best = None::<f32>;
        let mut seen = TermSet::default();
        let mut anywhere = 0.0;
        for item in inside.chunk_by(|one, other| one.document == other.document) {
            let mut own = TermSet::default();
            for term in item.iter().map(|found| usize::from(found.term)) {
                anywhere += if seen.has(term) { 0.0 } else { scorer.weights[term] };
                own.insert(term);
                seen.insert(term);
            }
            let score = Some(item.iter().map(|found| found.score).sum());
            let has_phrase = scorer.query.phrases.is_empty() || scorer.has_phrase_terms(own);
            if score > best && has_phrase && segment_filter.admits(item[0].document, attributes) {
                best = score;
            }
        }
        passages.extend(best.map(|best| Passage {
            segment: at,
            documents: document.saturating_sub(attributes.before.into())..end,
            estimate: (best + PASSAGE_SHARE * anywhere) * kind_weight(attributes.kind),
            attributes,
        }));
        matches = rest;
    }
}
