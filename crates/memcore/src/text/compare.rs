//! Whether two notes say the same.

use std::collections::BTreeSet;

use super::one_line;

const NEGATIONS: [&str; 9] = ["not", "no", "never", "avoid", "without", "stop", "不", "别", "勿"];
const SIMILAR_FROM: f64 = 0.6;

/// The form in which two copies of one note are equal: no case, spacing, pin, emphasis or full stop.
pub fn normalise(text: &str) -> String {
    let plain = text.replace("\\@", "@").replace("**", "").replace(['📌', '\u{fe0f}'], "");
    one_line(&plain).trim_end_matches(['.', '。']).to_lowercase()
}

/// Lower-case words. In scripts that are written without spaces, each character counts as one.
pub fn words(text: &str) -> Vec<String> {
    let mut lower = text.to_lowercase();
    if lower.contains(['\'', '’']) {
        lower = lower.replace("n't", " not").replace("n’t", " not");
    }
    let mut words = Vec::with_capacity(lower.len() / 4);
    let mut start = 0;
    for (at, character) in lower.char_indices().chain([(lower.len(), ' ')]) {
        let is_word = is_unspaced(character);
        if is_word || !character.is_alphanumeric() {
            if start < at {
                words.push(lower[start..at].to_owned());
            }
            if is_word {
                words.push(character.to_string());
            }
            start = at + character.len_utf8();
        }
    }
    words
}

pub(crate) fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word)
}

fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The words of a note, prepared for many comparisons.
pub struct Wording(BTreeSet<String>);

impl Wording {
    pub fn of(text: &str) -> Self {
        Self(words(text).into_iter().collect())
    }

    /// Whether one could be an edit of the other.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let shared = self.0.intersection(&other.0).count();
        shared > 0 && shared as f64 / (self.0.len() + other.0.len() - shared) as f64 >= SIMILAR_FROM
    }

    /// Whether both say one thing. A negation or another number says something else.
    pub fn restates(&self, other: &Self) -> bool {
        self.resembles(other) && self.is_negated() == other.is_negated() && self.numbers().eq(other.numbers())
    }

    fn is_negated(&self) -> bool {
        self.0.iter().any(|word| is_negation(word))
    }

    fn numbers(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|word| word.contains(|character: char| character.is_ascii_digit()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_or_another_number_is_not_a_restatement() {
        let restates = |a, b| Wording::of(a).restates(&Wording::of(b));
        assert!(restates("Run the formatter before each commit.", "run the formatter before every commit"));
        assert!(!restates(
            "Run the formatter before each commit",
            "Don't run the formatter before each commit"
        ));
        assert!(!restates("Export batches hold at most 500 rows", "Export batches hold at most 900 rows"));
    }
}
