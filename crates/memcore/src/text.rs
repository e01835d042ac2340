//! Measuring, shortening and comparing text in any script.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::{Time, local_date};

const NEGATIONS: [&str; 9] = ["not", "no", "never", "avoid", "without", "stop", "不", "别", "勿"];
const SIMILAR_FROM: f64 = 0.6;
const RULE_WORDS: [&str; 30] = [
    "never",
    "always",
    "don't",
    "don’t",
    "dont",
    "not",
    "no",
    "must",
    "only",
    "stop",
    "avoid",
    "instead",
    "prefer",
    "remember",
    "rule",
    "wrong",
    "nie",
    "immer",
    "nicht",
    "jamais",
    "toujours",
    "nunca",
    "siempre",
    "sempre",
    "não",
    "никогда",
    "всегда",
    "не",
    "절대",
    "항상",
];
const UNSPACED_RULE_WORDS: [&str; 9] =
    ["不要", "不能", "必须", "永远", "禁止", "别用", "ないで", "必ず", "絶対"];

/// An estimate: four ASCII characters, two of another alphabet, or one CJK character or emoji.
pub fn tokens(text: &str) -> usize {
    if text.is_ascii() {
        return text.len().div_ceil(4);
    }
    text.chars().map(|character| [1, 2, 4, 4][character.len_utf8() - 1]).sum::<usize>().div_ceil(4)
}

/// The length as the client counts it.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The length inside a JSON string, for text without control characters other than line ends.
pub fn json_len(text: &str) -> usize {
    utf16_len(text) + text.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | b'\n')).count()
}

/// Sixteen hex digits that stay the same in every release, so they may be stored.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    let digest = Sha256::digest(bytes);
    format!("{:016x}", digest.iter().take(8).fold(0u64, |number, &byte| number << 8 | u64::from(byte)))
}

/// Joins lines, and drops control characters, which a terminal would act on.
pub fn one_line(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// At most `max_chars` characters, the last being `…` when some were cut.
pub fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    let head: String = text.chars().take(max_chars.saturating_sub(1)).collect();
    format!("{}…", head.trim_end())
}

/// As `shorten`, on one line.
pub fn short_line(text: &str, max_chars: usize) -> String {
    shorten(&one_line(text), max_chars)
}

/// As `shorten`, but after a whole sentence, or else a whole word, if that keeps a good part.
pub fn shorten_to_sentence(text: &str, max_chars: usize) -> String {
    let short = shorten(text, max_chars);
    let end = |mark: &str| short.rfind(mark).filter(|&at| at > short.len() / 3).map(|at| at + mark.len());
    match end(". ").max(end("。")).or(end(" ")).filter(|_| short != text) {
        Some(end) => format!("{}…", &short[..end]),
        None => short,
    }
}

/// Keeps `max_chars` from the start and the end, where people put the request, and counts the rest.
pub fn shorten_middle(text: &str, max_chars: usize) -> String {
    let length = text.chars().count();
    if length <= max_chars {
        return text.to_owned();
    }
    let cut = length - max_chars;
    let head_chars = max_chars * 2 / 3;
    let head: String = text.chars().take(head_chars).collect();
    let tail: String = text.chars().skip(head_chars + cut).collect();
    format!("{head} […{cut} characters cut…] {tail}")
}

/// About this many bytes from each end, on two lines. It costs the same for any length of text.
pub fn ends(text: &str, bytes: usize) -> std::borrow::Cow<'_, str> {
    if text.len() <= 2 * bytes {
        return text.into();
    }
    let boundary = |near: usize| (0..=near).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    format!("{}\n{}", &text[..boundary(bytes)], &text[boundary(text.len() - bytes)..]).into()
}

/// `1 entry`, `2 entries`.
pub fn count(number: usize, singular: &str) -> String {
    match (number, singular.strip_suffix("ry")) {
        (1, _) => format!("1 {singular}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ => format!("{number} {singular}s"),
    }
}

/// How long ago, in the largest unit that says enough: `today`, `3 days ago`, `5 months ago`.
pub fn age(then: Time, now: Time) -> String {
    let ago = |number: i64, unit| format!("{} ago", count(number as usize, unit));
    match (local_date(now) - local_date(then)).num_days() {
        ..=0 => "today".into(),
        1 => "yesterday".into(),
        days @ ..14 => ago(days, "day"),
        days @ ..60 => ago(days / 7, "week"),
        days @ ..730 => ago(days / 30, "month"),
        days => ago(days / 365, "year"),
    }
}

/// The form in which two copies of one note are equal: no case, spacing, pin, emphasis or full stop.
pub fn normalise(text: &str) -> String {
    let plain = text.replace("\\@", "@").replace("**", "").replace(['📌', '\u{fe0f}'], "");
    one_line(&plain).trim_end_matches(['.', '。']).to_lowercase()
}

/// Lower-case words. In scripts that are written without spaces, each character counts as one.
pub fn words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for character in text.to_lowercase().replace("n't", " not").replace("n’t", " not").chars() {
        if is_unspaced(character) {
            words.extend([character.to_string(), String::new()]);
        } else if !character.is_alphanumeric() {
            words.push(String::new());
        } else if let Some(word) = words.last_mut() {
            word.push(character);
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word)
}

fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// A guess that only decides what is cut first when not everything fits.
pub fn reads_as_rule(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"'’".contains(letter));
    words.any(|word| RULE_WORDS.contains(&word)) || UNSPACED_RULE_WORDS.iter().any(|word| text.contains(word))
}

/// The words of a note, prepared for many comparisons.
pub struct Wording(BTreeSet<String>);

impl Wording {
    pub fn of(text: &str) -> Self {
        Self(words(text).into_iter().collect())
    }

    /// Whether one could be an edit of the other.
    pub fn resembles(&self, other: &Self) -> bool {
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
    fn a_token_is_four_ascii_characters_or_one_cjk_character() {
        assert_eq!([tokens("abcdefgh"), tokens("日本語"), tokens("да"), tokens("")], [2, 3, 1, 0]);
    }

    #[test]
    fn shortening_counts_characters_and_shows_the_cut() {
        assert_eq!(shorten("日本語です", 5), "日本語です");
        assert_eq!(shorten("日本語です", 4), "日本語…");
        assert_eq!(shorten_middle("ab日本語yz", 3), "ab […4 characters cut…] z");
    }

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
