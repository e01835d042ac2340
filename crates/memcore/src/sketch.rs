//! A text as the hashes of its words: enough to tell a repeat, without keeping the text.

use serde::{Deserialize, Serialize};

use crate::text;

/// Cutting words short stands in for a stemmer, which the small hooks do not link.
const STEM_CHARS: usize = 5;
const FILLERS: [&str; 24] = [
    "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "i", "in", "is", "it", "of", "on", "or",
    "that", "the", "this", "to", "was", "we", "with",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch(Vec<u32>);

impl Sketch {
    pub fn of(text: &str) -> Self {
        let words = text::words(text).into_iter().filter(|word| !FILLERS.contains(&word.as_str()));
        let mut hashes: Vec<u32> = words.map(|word| hash(&word)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    /// The share of this text's words that the other has too; 0 for a text with none.
    pub fn share_in(&self, other: &Self) -> f32 {
        let shared = self.0.iter().filter(|hash| other.0.binary_search(hash).is_ok()).count();
        shared as f32 / self.0.len().max(1) as f32
    }
}

/// FNV-1a, since the value is stored and must not change between releases.
fn hash(word: &str) -> u32 {
    let length = if word.contains(char::is_numeric) { usize::MAX } else { STEM_CHARS };
    let letters = word.strip_suffix('s').unwrap_or(word).chars().take(length);
    letters.fold(0x811c_9dc5, |hash, letter| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193))
}
