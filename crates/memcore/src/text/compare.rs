//! Whether two notes say the same.

use std::collections::BTreeSet;

use super::{Phrasing, code};

const NEGATIONS: [&str; 22] = [
    "not",
    "no",
    "never",
    "avoid",
    "without",
    "stop",
    "cannot",
    "dont",
    "nicht",
    "nie",
    "kein",
    "keine",
    "jamais",
    "pas",
    "nunca",
    "não",
    "не",
    "никогда",
    "不",
    "别",
    "勿",
    "没",
];
const SIMILAR_FROM: f64 = 0.6;
const FULL_STOPS: [char; 2] = ['.', '。'];

/// Without case, spacing, pin, emphasis or full stop. Stored keys are made of this, so it must not change.
pub fn normalise(text: &str) -> String {
    let plain = text.replace("\\@", "@").replace("**", "");
    spaced(&plain).trim_end_matches(FULL_STOPS).to_lowercase()
}

/// The form in which two copies of one note are equal: as `normalise`, but code stays as it is spelled.
pub fn normalise_prose(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for piece in code::pieces(&text.replace("\\@", "@")) {
        let is_glob = piece.text.contains("/**") || piece.text.contains("**/");
        let bare = if is_glob { piece.text.to_owned() } else { piece.text.replace("**", "") };
        plain += &if piece.is_code() { bare } else { bare.to_lowercase() };
    }
    let line = spaced(&plain);
    let sentence = line.trim_end_matches(FULL_STOPS);
    // As in `git add .` and `go test ./...`.
    let ends_in_path = sentence.ends_with(' ') || sentence.ends_with("./");
    if ends_in_path { line } else { sentence.to_owned() }
}

fn spaced(text: &str) -> String {
    let plain = text.replace(['📌', '\u{fe0f}'], "");
    let words = plain.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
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
pub struct Wording(BTreeSet<String>, Phrasing);

impl Wording {
    pub fn of(text: &str) -> Self {
        Self(words(text).into_iter().collect(), Phrasing::of(text))
    }

    /// Whether one could be an edit of the other.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let shared = self.0.intersection(&other.0).count();
        shared > 0 && shared as f64 / (self.0.len() + other.0.len() - shared) as f64 >= SIMILAR_FROM
    }

    /// Whether both say one thing. A negation, another number, other code or swapped words say something else.
    pub fn restates(&self, other: &Self) -> bool {
        self.resembles(other)
            && self.is_negated() == other.is_negated()
            && self.numbers().eq(other.numbers())
            && !self.1.contradicts(&other.1)
            && !self.1.names_other_code(&other.1)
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
