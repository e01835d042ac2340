//! Tells whether two texts are alike, by one of two tests.
//!
//! - `Sketch::says_the_same` is strict. One of the two texts can be dropped and nothing is lost.
//! - `Sketch::is_about_the_same` is loose. It finds a text again inside a longer or a reworded one.

use serde::{Deserialize, Serialize};

use super::phrasing::{Phrasing, fnv, has_number, word_hash};
use super::vocabulary::is_basic_stop_word;

/// A text with fewer words may be inside another by chance.
const MIN_CONTAINED_WORDS: usize = 4;

/// Holds a text as the hashes of its words, so that it can be compared without being kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredSketch")]
pub struct Sketch {
    words: Vec<u32>,
    phrasing: Phrasing,
    /// The words that have a digit. They are not stored, so a sketch from a cache suits only the loose test.
    #[serde(skip)]
    numbers: Vec<u32>,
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
            StoredSketch::Whole { words, phrasing } => Self { words, phrasing, ..Self::default() },
            StoredSketch::Words(words) => Self { words, ..Self::default() },
        }
    }
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        Self::of_words(text, |word| !is_basic_stop_word(word))
    }

    /// Also counts words such as `the`, which an edit of a short line mostly leaves as they are.
    pub fn with_stop_words(text: &str) -> Self {
        Self::of_words(text, |_| true)
    }

    fn of_words(text: &str, is_counted: fn(&str) -> bool) -> Self {
        let (mut words, mut numbers) = (Vec::with_capacity(text.len() / 4), Vec::new());
        let phrasing = Phrasing::visiting(text, &mut |word| {
            if is_counted(word) {
                words.push(word_hash(word));
            }
            if has_number(word) {
                numbers.push(fnv(word.chars()));
            }
        });
        Self { words: sorted_set(words), phrasing, numbers: sorted_set(numbers) }
    }

    /// Combines the words of several texts.
    pub fn union<'a>(sketches: impl Iterator<Item = &'a Self>) -> Self {
        Self {
            words: sorted_set(sketches.flat_map(|sketch| &sketch.words).copied().collect()),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Tells whether this text adds nothing to the other. Either the other has all of its words, or the
    /// two have more than `min_similarity` of theirs in common. A negation, another number, other code
    /// or swapped words make them differ.
    pub fn says_the_same(&self, other: &Self, min_similarity: f64) -> bool {
        let is_contained = || {
            self.words.len() >= MIN_CONTAINED_WORDS
                && self.words.iter().all(|word| other.words.binary_search(word).is_ok())
        };
        self.numbers == other.numbers
            && self.phrasing.has_negation() == other.phrasing.has_negation()
            && (self.similarity(other) > min_similarity || is_contained())
            && !self.phrasing.contradicts(&other.phrasing)
            && !self.phrasing.names_other_code(&other.phrasing)
    }

    /// Tells whether the other text has `min_share` of this one's words, and does not contradict it.
    pub fn is_about_the_same(&self, other: &Self, min_share: f32) -> bool {
        self.share_in(other) >= min_share && !self.phrasing.contradicts(&other.phrasing)
    }

    /// Returns the share of this text's words that the other has too, or 0 if it has no words.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.shared_words(other) as f32 / self.words.len().max(1) as f32
    }

    /// Returns the share of all the words in the two texts that both have (the Jaccard index).
    pub fn similarity(&self, other: &Self) -> f64 {
        let shared = self.shared_words(other);
        shared as f64 / (self.words.len() + other.words.len() - shared).max(1) as f64
    }

    fn shared_words(&self, other: &Self) -> usize {
        let (mut own, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(one), Some(another)) = (self.words.get(own), other.words.get(theirs)) {
            shared += usize::from(one == another);
            own += usize::from(one <= another);
            theirs += usize::from(one >= another);
        }
        shared
    }
}

fn sorted_set(mut hashes: Vec<u32>) -> Vec<u32> {
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sketch_is_read_back_in_both_stored_forms() {
        let sketch = Sketch::of("Use pnpm, not npm");
        assert_eq!(serde_json::from_value::<Sketch>(serde_json::json!(sketch)).unwrap(), sketch);
        let words_only: Sketch = serde_json::from_value(serde_json::json!(sketch.words)).unwrap();
        assert!(words_only.is_about_the_same(&sketch, 1.0) && sketch.is_about_the_same(&words_only, 1.0));
    }

    #[test]
    fn words_hash_as_they_did_in_the_first_release() {
        assert_eq!(
            Sketch::of("Deploys go out on Tuesdays.").words,
            [1109423947, 2870621791, 3571836370, 4189176115]
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn a_sketch_has_every_word_of_a_text_of_any_length(
            text in "(([a-c]{1,3} )|[aA1Σ`'’不 ，.\\]\n-]|n't){0,40}", copies in 1..60_usize, end in "[x-z ]{0,9}"
        ) {
            let text = text.repeat(copies) + &end;
            let hashes = crate::text::words(&text).iter().map(|word| word_hash(word)).collect();
            proptest::prop_assert_eq!(Sketch::with_stop_words(&text).words, sorted_set(hashes));
        }
    }

    #[test]
    fn a_negation_or_another_number_is_not_a_restatement() {
        let restates = |a, b| Sketch::with_stop_words(a).says_the_same(&Sketch::with_stop_words(b), 0.6);
        assert!(restates("Run the formatter before each commit.", "run the formatter before every commit"));
        assert!(!restates(
            "Run the formatter before each commit",
            "Don't run the formatter before each commit"
        ));
        assert!(!restates("Export batches hold at most 500 rows", "Export batches hold at most 900 rows"));
    }

    #[test]
    fn the_loose_test_allows_what_the_strict_one_does_not() {
        let text = Sketch::of("Export batches hold 500 rows");
        for (other, is_about_the_same, says_the_same) in [
            ("Since May, our export batches hold 500 rows by default", true, true),
            ("Export batches hold 900 rows", true, false),
            ("Export batches never hold 500 rows", false, false),
            ("Invoices are numbered by year", false, false),
            ("", false, false),
        ] {
            let sketch = Sketch::of(other);
            let verdicts = (text.is_about_the_same(&sketch, 0.8), text.says_the_same(&sketch, 0.75));
            assert_eq!(verdicts, (is_about_the_same, says_the_same), "{other}");
        }
    }
}
