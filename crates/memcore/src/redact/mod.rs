//! Removes secrets, `<private>` spans and invisible characters before text is stored, shown or sent.
//!
//! The time is linear in the text. A rule decides from a `window` of fixed size, and reads further
//! only over what it then masks, where no rule starts again. Nothing is compiled, so a hook pays
//! only for the text that it has.

mod command;
mod http;
mod keywords;
mod login;
mod name;
mod named;
mod private;
mod shape;
mod token;
mod value;
mod visible;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use keywords::Keywords;
pub(crate) use private::{Unclosed, private_spans, without_private};
pub use visible::visible;

const MASK: &str = "[redacted]";
const WINDOW_BYTES: usize = 320;
/// A mask can bring a name and a value close enough for a rule, so the text is read again.
const MAX_ROUNDS: usize = 4;

/// Adds the secrets that belong to the keyword at this place.
type Rule = fn(&str, Range<usize>, &mut Vec<Range<usize>>);

static KEYWORDS: LazyLock<Keywords<Rule>> = LazyLock::new(|| {
    let rules: [(&[&'static str], Rule); 10] = [
        (&name::KEYWORDS, named::find),
        (&command::keywords(), command::find),
        (&login::KEYWORDS, login::find),
        (&login::PGPASS_PORTS, login::find_in_pgpass),
        (&["?code=", "&code=", "sid="], http::find_parameter),
        (&["://"], http::find_in_url),
        (&["@tcp(", "@unix("], http::find_before_address),
        (&["authorization", "bearer "], http::find_authorization),
        (&["cookie"], http::find_cookies),
        (&http::WEBHOOKS, http::find_in_webhook),
    ];
    Keywords::new(rules.iter().flat_map(|(keywords, rule)| keywords.iter().map(|keyword| (*keyword, *rule))))
});

/// For a message or one entry, where an unclosed `<private>` hides all that follows it. A whole file
/// needs `redact_markdown`.
pub fn redact(text: &str) -> String {
    redact_with(text, Unclosed::ToEnd)
}

pub(crate) fn redact_with(text: &str, unclosed: Unclosed) -> String {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ROUNDS {
        let visible = visible(&text);
        let public = without_private(&visible, unclosed);
        let redacted = replace(&public, secrets(&public), MASK);
        if redacted == text {
            break;
        }
        text = redacted.into_owned().into();
    }
    text.into_owned()
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    KEYWORDS.for_each_place(text, |place, rule| {
        if found.last().is_none_or(|last| !last.contains(&place.start)) {
            rule(text, place, &mut found);
        }
    });
    token::find_all(text, &mut found);
    found
}

/// Spans that overlap get one mask.
fn replace<'a>(text: &'a str, mut spans: Vec<Range<usize>>, mask: &str) -> Cow<'a, str> {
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

/// What a rule may read from here on.
fn window(text: &str, start: usize) -> &str {
    let mut ends = (start..=text.len().min(start + WINDOW_BYTES)).rev();
    &text[start..ends.find(|&end| text.is_char_boundary(end)).unwrap_or(start)]
}

/// What a rule may read before here.
fn window_before(text: &str, end: usize) -> &str {
    let mut starts = end.saturating_sub(WINDOW_BYTES / 2)..=end;
    &text[starts.find(|&start| text.is_char_boundary(start)).unwrap_or(end)..end]
}

/// The length of the run of such ASCII characters at the start.
#[inline]
fn run_length(text: &str, holds: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii() && holds(byte)).count()
}

/// Whether a list with spaces between its words has this one, in any case.
fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word))
        .map(|(_, rest)| rest)
}

#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
