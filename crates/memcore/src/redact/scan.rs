//! Holds the steps that all rules share: reading a bounded part of the text, and masking spans of it.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "[redacted]";
const WINDOW_BYTES: usize = 320;

/// Replaces each span with the mask. Spans that overlap get one mask.
pub fn replace<'a>(text: &'a str, mut spans: Vec<Range<usize>>, mask: &str) -> Cow<'a, str> {
    if spans.is_empty() {
        return text.into();
    }
    spans.sort_unstable_by_key(|span| span.start);
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans.into_iter().filter(|span| !span.is_empty()) {
        if span.start >= copied {
            masked.extend([&text[copied..span.start], mask]);
        }
        copied = copied.max(span.end);
    }
    (masked + &text[copied..]).into()
}

/// Returns the text that a rule may read from `start` on.
pub fn window(text: &str, start: usize) -> &str {
    let mut ends = (start..=text.len().min(start + WINDOW_BYTES)).rev();
    &text[start..ends.find(|&end| text.is_char_boundary(end)).unwrap_or(start)]
}

/// Returns the text that a rule may read before `end`.
pub fn window_before(text: &str, end: usize) -> &str {
    let mut starts = end.saturating_sub(WINDOW_BYTES / 2)..=end;
    &text[starts.find(|&start| text.is_char_boundary(start)).unwrap_or(end)..end]
}

/// Counts the ASCII characters at the start that pass the test.
#[inline]
pub fn run_length(text: &str, holds: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii() && holds(byte)).count()
}

/// Tells whether a list of words with spaces between them has this word, in any case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Returns the rest of a text that starts with this word, in any case.
pub fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word))
        .map(|(_, rest)| rest)
}
