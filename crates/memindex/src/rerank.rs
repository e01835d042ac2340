//! Puts the first hits in a better order, with a model that reads each of them beside the query.

use crate::{Hit, Query};

/// Brings the model's logits, which span about 20, to the scale of the fused score.
const LOGIT_WEIGHT: f32 = 0.1;

impl Hit {
    /// Returns the part of the item that is closest to the query: by meaning if that is known, or else by words.
    pub fn best_chunk(&self, query: &Query) -> String {
        self.chunks_from_best(query).swap_remove(0)
    }

    /// Returns that part, and those that follow it.
    pub fn chunks_from_best(&self, query: &Query) -> Vec<String> {
        let mut chunks = self.item.chunks();
        let information = |at: &usize| query.information(query.terms_in(&chunks[*at]));
        let by_words =
            || (0..chunks.len()).rev().max_by(|one, other| information(one).total_cmp(&information(other)));
        let at = self.chunk.filter(|&at| at < chunks.len()).or_else(by_words);
        chunks.split_off(at.unwrap_or(0))
    }
}

/// Adds a logit to the score of each of the first hits, and sorts them. The other hits stay behind them.
pub fn rerank(hits: &mut [Hit], logits: &[f32]) {
    let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
    for (at, hit) in hits.iter_mut().enumerate().filter(|_| !logits.is_empty()) {
        hit.logit = logits.get(at).copied();
        hit.score += LOGIT_WEIGHT * hit.logit.unwrap_or(lowest);
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
}
