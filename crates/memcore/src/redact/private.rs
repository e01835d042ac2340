//! Text that the user wrapped in `<private>` tags.

use std::borrow::Cow;

const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";
const MASK: &str = "[private]";

/// Spans may nest, and one that is never closed runs to the end: too much hidden is the safe mistake.
pub(super) fn remove_spans(text: &str) -> Cow<'_, str> {
    let is_at = |at: usize, tag: &str| {
        text.get(at..at + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag))
    };
    let mut kept = String::new();
    let mut copied = 0;
    let mut depth = 0usize;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let only_names_the_tag = || text[..at].ends_with('`') && text[at + OPEN.len()..].starts_with('`');
        if is_at(at, OPEN) && !only_names_the_tag() {
            if depth == 0 {
                kept.extend([&text[copied..at], MASK]);
            }
            depth += 1;
        } else if depth > 0 && is_at(at, CLOSE) {
            depth -= 1;
            copied = at + CLOSE.len();
        }
    }
    match depth {
        0 if kept.is_empty() => Cow::Borrowed(text),
        0 => Cow::Owned(kept + &text[copied..]),
        _ => Cow::Owned(kept),
    }
}
