//! Tells the names from code in a query from its plain words. A model cannot tell one such name from another.

use std::ops::Range;

const MIN_CODE_CHARS: usize = 4;

/// Recognises an identifier, a path, a flag or a number, given a word as it stands between spaces.
pub(crate) fn is_identifier(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',', ':', '?', '!']).as_bytes();
    let has_hump = word.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    word.is_ascii()
        && (has_hump
            || word.starts_with(b"-")
            || word.iter().any(|byte| byte.is_ascii_digit() || b"_./\\:($`".contains(byte)))
}

/// Tells whether this part of a text is a whole word such as `ECONNRESET` or `4417`, and not part of an identifier.
pub(crate) fn is_code(text: &str, word: Range<usize>) -> bool {
    let (joins, bytes) = (|mark: char| mark == '_' || mark.is_alphanumeric(), &text.as_bytes()[word.clone()]);
    bytes.len() >= MIN_CODE_CHARS
        && (bytes.iter().any(u8::is_ascii_digit) || bytes.iter().all(u8::is_ascii_uppercase))
        && !text[..word.start].ends_with(joins)
        && !text[word.end..].starts_with(joins)
}
