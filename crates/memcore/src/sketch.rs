//! A text as the hashes of its words: enough to tell a repeat, without keeping the text.

use serde::{Deserialize, Serialize};

use crate::text::{self, Phrasing, word_hash};

const FILLERS: [&str; 24] = [
    "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "i", "in", "is", "it", "of", "on", "or",
    "that", "the", "this", "to", "was", "we", "with",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredSketch")]
pub struct Sketch {
    /// Sorted.
    words: Vec<u32>,
    phrasing: Phrasing,
}

/// Version 0.1.0 stored only the words.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredSketch {
    Whole { words: Vec<u32>, phrasing: Phrasing },
    Words(Vec<u32>),
}

impl From<StoredSketch> for Sketch {
    fn from(stored: StoredSketch) -> Self {
        match stored {
            StoredSketch::Whole { words, phrasing } => Self { words, phrasing },
            StoredSketch::Words(words) => Self::of_hashes(words),
        }
    }
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        Self::of_words(text, &text::words(text))
    }

    fn of_words(text: &str, words: &[String]) -> Self {
        let telling = words.iter().filter(|word| !FILLERS.contains(&word.as_str()));
        Self {
            phrasing: Phrasing::of(text),
            ..Self::of_hashes(telling.map(|word| word_hash(word)).collect())
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The share of this text's words that the other has too; 0 for a text with none.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.shared_with(other) as f32 / self.words.len().max(1) as f32
    }

    /// Whether the other has this share of the words, and does not say something else with them.
    pub fn repeats(&self, other: &Self, share: f32) -> bool {
        self.share_in(other) >= share && !self.phrasing.contradicts(&other.phrasing)
    }

    /// The words of several texts together.
    pub fn union<'a>(sketches: impl Iterator<Item = &'a Self>) -> Self {
        Self::of_hashes(sketches.flat_map(|sketch| &sketch.words).copied().collect())
    }

    fn of_hashes(mut hashes: Vec<u32>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        Self { words: hashes, phrasing: Phrasing::default() }
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.words.iter().filter(|hash| other.words.binary_search(hash).is_ok()).count()
    }
}

/// What a note says, roughly: enough to tell whether another is a rewording of it.
pub struct Gist {
    sketch: Sketch,
    is_negated: bool,
    numbers: Vec<String>,
}

impl Gist {
    pub fn of(text: &str) -> Self {
        let mut words = text::words(text);
        let sketch = Sketch::of_words(text, &words);
        let is_negated = words.iter().any(|word| text::is_negation(word));
        words.retain(|word| word.contains(char::is_numeric));
        words.sort_unstable();
        Self { sketch, is_negated, numbers: words }
    }

    /// Whether the other has all of these words, or the two share `similarity` of theirs. A negation,
    /// another number, other code or swapped words say something else.
    pub fn adds_nothing_to(&self, other: &Self, similarity: f64) -> bool {
        const MIN_WORDS_TO_BE_CONTAINED: usize = 4;
        if self.is_negated != other.is_negated || self.numbers != other.numbers {
            return false;
        }
        let own = self.sketch.words.len();
        let shared = self.sketch.shared_with(&other.sketch);
        let is_alike = shared == own && own >= MIN_WORDS_TO_BE_CONTAINED
            || shared as f64 / (own + other.sketch.words.len() - shared) as f64 > similarity;
        let (own, other) = (&self.sketch.phrasing, &other.sketch.phrasing);
        is_alike && !own.contradicts(other) && !own.names_other_code(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sketch_is_read_back_in_both_stored_forms() {
        let sketch = Sketch::of("Use pnpm, not npm");
        assert_eq!(serde_json::from_value::<Sketch>(serde_json::json!(sketch)).unwrap(), sketch);
        let words_only: Sketch = serde_json::from_value(serde_json::json!(sketch.words)).unwrap();
        assert!(words_only.repeats(&sketch, 1.0) && sketch.repeats(&words_only, 1.0));
    }
}
