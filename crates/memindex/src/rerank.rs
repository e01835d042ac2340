//! Puts the first hits in a better order, with a model that reads each of them beside the query.

use crate::chunks::Chunk;
use crate::rank::keep_literal_matches_ahead;
use crate::{Hit, Query};

/// Brings the model's logits, which span about 20, to the scale of the fused score.
const LOGIT_WEIGHT: f32 = 0.1;

impl Hit {
    /// Returns the prose of the item's chunk that is closest to the query.
    pub fn best_chunk(&self, query: &Query) -> String {
        self.chunks_from_best(query).swap_remove(0).prose
    }

    /// Returns the text of that chunk and the next as it was written, with its code.
    pub fn text_from_best_chunk(&self, query: &Query) -> String {
        let (chunks, whole) = (self.chunks_from_best(query), self.item.whole_text());
        whole[chunks[0].start..chunks.get(2).map_or(whole.len(), |chunk| chunk.start)].to_owned()
    }

    /// The best chunk is the closest by meaning if that is known, and otherwise by words.
    fn chunks_from_best(&self, query: &Query) -> Vec<Chunk> {
        let mut chunks = self.item.chunks();
        let by_words = || {
            let weighed =
                chunks.iter().map(|chunk| query.information(query.terms_in(&chunk.prose))).enumerate();
            weighed.rev().max_by(|one, other| one.1.total_cmp(&other.1)).map(|(at, _)| at)
        };
        let at = self.chunk.filter(|&at| at < chunks.len()).or_else(by_words);
        chunks.split_off(at.unwrap_or(0))
    }
}

/// Adds a logit to the score of each of the first hits, and sorts them. The other hits stay behind them.
pub fn rerank(hits: &mut [Hit], logits: &[f32]) {
    let Some(lowest) = logits.iter().copied().reduce(f32::min) else { return };
    for (at, hit) in hits.iter_mut().enumerate() {
        hit.logit = logits.get(at).copied();
        hit.score += LOGIT_WEIGHT * hit.logit.unwrap_or(lowest);
    }
    keep_literal_matches_ahead(hits.iter_mut().map(|hit| (hit.is_literal_match, &mut hit.score)));
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
}
