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
        Self::of_words(&text::words(text))
    }

    fn of_words(words: &[String]) -> Self {
        let telling = words.iter().filter(|word| !FILLERS.contains(&word.as_str()));
        Self::of_hashes(telling.map(|word| hash(word)).collect())
    }

    /// The share of this text's words that the other has too; 0 for a text with none.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.shared_with(other) as f32 / self.0.len().max(1) as f32
    }

    /// The words of several texts together.
    pub fn union<'a>(sketches: impl Iterator<Item = &'a Self>) -> Self {
        Self::of_hashes(sketches.flat_map(|sketch| &sketch.0).copied().collect())
    }

    fn of_hashes(mut hashes: Vec<u32>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().filter(|hash| other.0.binary_search(hash).is_ok()).count()
    }
}

/// What a note says, roughly: enough to tell whether another is a rewording of it.
pub struct Gist {
    words: Sketch,
    is_negated: bool,
    numbers: Vec<String>,
}

impl Gist {
    pub fn of(text: &str) -> Self {
        let mut words = text::words(text);
        let sketch = Sketch::of_words(&words);
        let is_negated = words.iter().any(|word| text::is_negation(word));
        words.retain(|word| word.contains(char::is_numeric));
        words.sort_unstable();
        Self { words: sketch, is_negated, numbers: words }
    }

    /// Whether the other has all of these words, or the two share `similarity` of theirs. A negation
    /// or another number says something else.
    pub fn adds_nothing_to(&self, other: &Self, similarity: f64) -> bool {
        const MIN_WORDS_TO_BE_CONTAINED: usize = 4;
        if self.is_negated != other.is_negated || self.numbers != other.numbers {
            return false;
        }
        let own = self.words.0.len();
        let shared = self.words.shared_with(&other.words);
        shared == own && own >= MIN_WORDS_TO_BE_CONTAINED
            || shared as f64 / (own + other.words.0.len() - shared) as f64 > similarity
    }
}

/// FNV-1a, since the value is stored and must not change between releases.
fn hash(word: &str) -> u32 {
    let length = if word.contains(char::is_numeric) { usize::MAX } else { STEM_CHARS };
    let letters = word.strip_suffix('s').unwrap_or(word).chars().take(length);
    letters.fold(0x811c_9dc5, |hash, letter| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193))
}
