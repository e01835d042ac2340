//! Measuring, shortening and comparing text in any script.

mod code;
mod compare;
mod cut;
mod phrasing;
mod rules;

use sha2::{Digest, Sha256};

pub(crate) use compare::is_negation;
pub use compare::{Wording, normalise, normalise_prose, words};
pub use cut::{ends, one_line, short_line, shorten, shorten_middle, shorten_to_sentence};
pub use phrasing::Phrasing;
pub(crate) use phrasing::word_hash;
pub use rules::reads_as_rule;

use crate::{Time, local_date};

/// An estimate: four ASCII characters, two of another alphabet, or one CJK character or emoji.
pub fn tokens(text: &str) -> usize {
    if text.is_ascii() {
        return text.len().div_ceil(4);
    }
    // In quarters, a character counts as its bytes, and one of three bytes as four.
    (text.len() + text.bytes().filter(|byte| byte >> 4 == 0xe).count()).div_ceil(4)
}

/// The length as the client counts it.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The length inside a JSON string, for text without control characters other than line ends.
pub fn json_len(text: &str) -> usize {
    utf16_len(text) + memchr::memchr3_iter(b'"', b'\\', b'\n', text.as_bytes()).count()
}

/// Sixteen hex digits that stay the same in every release, so they may be stored.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    let digest = Sha256::digest(bytes);
    format!("{:016x}", digest.iter().take(8).fold(0u64, |number, &byte| number << 8 | u64::from(byte)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_four_ascii_characters_or_one_cjk_character() {
        assert_eq!([tokens("abcdefgh"), tokens("日本語"), tokens("да"), tokens("")], [2, 3, 1, 0]);
    }
}
