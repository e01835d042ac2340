//! Adds meaning to the score by words: an item's share of the best such score, plus a multiple of its cosine.

use std::collections::BinaryHeap;

use memcore::Vector;
use rustc_hash::FxHashMap;

use super::filter::SegmentFilter;
use super::literal::keep_literal_matches_ahead;
use super::scorer::{Scored, kind_weight};
use crate::segment::Segment;
use crate::vectors::{ClosestChunk, Place};
use crate::{Query, Vectors};

const COSINE_WEIGHT: f32 = 2.0;
/// An item with none of the words is a hit only from this cosine on. Something is always the closest.
const MIN_COSINE: f32 = 0.3;
/// So many items get their exact cosine, both of the best by words and of the closest by their signs.
const CANDIDATES: usize = 500;
/// So many of the best items by words show what cosine to expect of an item that has no vector.
const EXAMPLES: usize = 10;

/// A query's vector, with the vectors to compare it to.
pub struct Meaning<'a> {
    pub vectors: Vectors<'a>,
    pub query: Vector,
}

impl Meaning<'_> {
    /// Replaces the scores, and adds the items that are close by meaning alone.
    pub(super) fn fuse(
        &self,
        scored: &mut Vec<Scored>,
        segments: &[Segment],
        filters: &[SegmentFilter],
        query: &Query,
    ) {
        let candidates = as_shares_of_best(scored);
        // The first few vectors would only add noise to the order by words.
        let weight =
            COSINE_WEIGHT * self.vectors.embedded_share(scored[..candidates].iter().map(Scored::place));
        let mut closest = self.closest(segments, filters);
        let mut measured = Vec::from_iter(scored.iter().map(|item| closest.remove(&item.place())));
        for (item, found) in scored.iter().zip(&mut measured).take(candidates) {
            *found = found.or_else(|| self.vectors.closest_chunk(item.place(), &self.query));
        }
        let expected = expected_cosine(scored, &measured);
        for ((segment, document), found) in
            closest.into_iter().filter(|(_, found)| found.cosine >= MIN_COSINE)
        {
            scored.push(Scored { segment, document, ..Scored::default() });
            measured.push(Some(found));
        }
        let is_literal_match = query.literal_match();
        for (item, found) in scored.iter_mut().zip(measured) {
            item.is_literal_match |= is_literal_match(item.own_terms);
            // An archived entry stays behind the one that replaced it.
            let discount = kind_weight(segments[item.segment].attributes(item.document).kind).min(1.0);
            let cosine = found.map_or_else(|| expected(item.score), |found| found.cosine.max(0.0) * discount);
            item.score += weight * cosine;
            item.chunk = found.map(|found| found.chunk);
        }
        keep_literal_matches_ahead(scored.iter_mut().map(|item| (item.is_literal_match, &mut item.score)));
    }

    /// Finds the admitted items that are closest by their signs, and measures them exactly.
    pub(crate) fn closest(
        &self,
        segments: &[Segment],
        filters: &[SegmentFilter],
    ) -> FxHashMap<Place, ClosestChunk> {
        let (signs, mut nearest) = (self.query.signs(), BinaryHeap::new());
        for (at, (segment, filter)) in segments.iter().zip(filters).enumerate() {
            for document in 0..segment.reader.max_doc() {
                let Some(distance) = self.vectors.distance((at, document), &signs) else { continue };
                let is_nearer = nearest.len() < CANDIDATES
                    || nearest.peek().is_some_and(|&(farthest, _)| distance < farthest);
                if is_nearer && filter.admits(document, segment.attributes(document)) {
                    nearest.push((distance, (at, document)));
                    if nearest.len() > CANDIDATES {
                        nearest.pop();
                    }
                }
            }
        }
        let measure = |(_, place)| Some((place, self.vectors.closest_chunk(place, &self.query)?));
        nearest.into_iter().filter_map(measure).collect()
    }
}

/// Divides the scores by the best one, and puts the best items first. Returns how many of them are in order.
fn as_shares_of_best(scored: &mut [Scored]) -> usize {
    let by_words = |one: &Scored, other: &Scored| other.score.total_cmp(&one.score);
    if scored.len() > CANDIDATES {
        scored.select_nth_unstable_by(CANDIDATES, by_words);
    }
    let candidates = scored.len().min(CANDIDATES);
    scored[..candidates].sort_unstable_by(by_words);
    let best = scored.first().map_or(1.0, |item| item.score.max(f32::EPSILON));
    scored.iter_mut().for_each(|item| item.score /= best);
    candidates
}

/// Returns the cosine to assume for an item with this share of the best score, if it has no vector. Commands have
/// none, and nor has what is still to be embedded. They must neither sink nor rise for that.
fn expected_cosine(scored: &[Scored], measured: &[Option<ClosestChunk>]) -> impl Fn(f32) -> f32 + use<> {
    let known =
        || scored.iter().zip(measured).filter_map(|(item, found)| Some((item.score, (*found)?.cosine)));
    let highest = known().map(|(_, cosine)| cosine).fold(0.0, f32::max);
    let (shares, cosines) = known()
        .take(EXAMPLES)
        .fold((f32::EPSILON, 0.0), |sums, (share, cosine)| (sums.0 + share, sums.1 + cosine));
    move |share| (share * cosines / shares).clamp(0.0, highest)
}
