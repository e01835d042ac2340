//! Measures, shortens, splits and compares text in any script.

mod chore;
mod code;
mod cut;
mod normalise;
mod phrasing;
mod sketch;
mod split;
mod stem;
mod vocabulary;

use sha2::{Digest, Sha256};

pub use chore::is_chore;
pub use cut::{
    head_and_tail, last_sentences, one_line, short_line, shorten, shorten_middle, shorten_to_sentence,
};
pub use normalise::{normalise, normalise_prose};
pub use phrasing::Phrasing;
pub use sketch::Sketch;
pub use split::{has_phrase, sentences, words, written_words};
pub use stem::{stem, stem_prefix};
pub use vocabulary::{
    AGREES, agrees, is_basic_stop_word, is_negation, is_stop_word, looks_like_rule, negates_clause,
};

use crate::{Time, local_date};

/// Estimates the number of tokens. One token is four ASCII characters, two of another alphabet, or one CJK
/// character or emoji.
pub fn tokens(text: &str) -> usize {
    // In quarters, a character counts as its bytes, and one of three bytes as four.
    (text.len() + count_non_ascii(text, |byte| byte >> 4 == 0xe)).div_ceil(4)
}

/// Measures a text as Claude Code does, in UTF-16 units.
pub fn utf16_len(text: &str) -> usize {
    // A character of four bytes takes two units.
    text.chars().count() + count_non_ascii(text, |byte| byte >= 0xf0)
}

/// Counts some of the bytes above ASCII. Most texts have few, so the stretches without any are skipped.
fn count_non_ascii(text: &str, is_counted: impl Fn(u8) -> bool) -> usize {
    let mixed = text.as_bytes().chunks(128).filter(|chunk| !chunk.is_ascii());
    mixed.map(|chunk| chunk.iter().filter(|&&byte| is_counted(byte)).count()).sum()
}

/// Measures a text as it stands inside a JSON string. The text must have no control characters but line
/// ends.
pub fn json_len(text: &str) -> usize {
    utf16_len(text) + memchr::memchr3_iter(b'"', b'\\', b'\n', text.as_bytes()).count()
}

/// Hashes bytes into sixteen hex digits. They stay the same in every release, so they may be stored.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    let digest = Sha256::digest(bytes);
    format!("{:016x}", digest.iter().take(8).fold(0u64, |number, &byte| number << 8 | u64::from(byte)))
}

/// Writes a number with its noun: `1 entry`, `2 entries`.
pub fn count(number: usize, singular: &str) -> String {
    match (number, singular.strip_suffix("ry")) {
        (1, _) => format!("1 {singular}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ => format!("{number} {singular}s"),
    }
}

/// Writes how long ago a time was: `today`, `3 days ago`, `5 months ago`.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_four_ascii_characters_or_one_cjk_character() {
        assert_eq!([tokens("abcdefgh"), tokens("日本語"), tokens("да"), tokens("")], [2, 3, 1, 0]);
    }

    #[test]
    fn a_character_counts_the_same_wherever_it_stands_in_a_long_text() {
        for before in 0..300 {
            let text = "a".repeat(before) + "é日😀" + &"b".repeat(300 - before);
            assert_eq!((utf16_len(&text), tokens(&text)), (304, 78), "{before}");
        }
    }

    #[test]
    fn an_age_takes_a_larger_unit_as_it_grows() {
        let now = crate::from_local("2026-03-04T12:00:00".parse().unwrap());
        let ages = [-1, 1, 13, 14, 60, 730].map(|days| age(now - chrono::TimeDelta::days(days), now));
        assert_eq!(ages, ["today", "yesterday", "13 days ago", "2 weeks ago", "2 months ago", "2 years ago"]);
    }
}
