//! Removes secrets and `<private>` spans before text is stored, logged, injected or sent.
//!
//! One pass finds keywords, and a pattern is compiled only once its keyword has been seen. That
//! keeps a hook from paying for patterns that it does not need.

mod assignment;
mod patterns;
mod private;

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::contiguous::NFA;
use regex_lite::Regex;

use patterns::PATTERNS;

const MASK: &str = "[redacted]";

/// The patterns' keywords, then the names of secret values.
static KEYWORDS: LazyLock<NFA> = LazyLock::new(|| {
    // One automaton by name, since the general type would link all three into each hook.
    NFA::builder()
        .ascii_case_insensitive(true)
        .build(PATTERNS.iter().map(|pattern| pattern.keyword).chain(assignment::NAMES))
        .expect("the keywords are few and short")
});

pub fn redact(text: &str) -> String {
    let text = private::remove_spans(text);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    let keywords = KEYWORDS.try_find_overlapping_iter((&*text).into());
    for keyword in keywords.expect("it is built for this kind of search") {
        if keyword.start() < copied {
            continue;
        }
        let secret = match keyword.pattern().as_usize() {
            index if index < PATTERNS.len() => match_pattern(index, &text, keyword.start()),
            _ => assignment::secret_after(&text, keyword.range()),
        };
        if let Some(secret) = secret {
            redacted.extend([&text[copied..secret.start], MASK]);
            copied = secret.end;
        }
    }
    redacted + &text[copied..]
}

fn match_pattern(index: usize, text: &str, start: usize) -> Option<Range<usize>> {
    static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];
    let (before, rest) = text.split_at(start);
    // `task-…` holds `sk-`. An escape such as `\n` before a key is no part of a word, though.
    let in_word = matches!(before.as_bytes(), [.., last] if last.is_ascii_alphanumeric())
        && !matches!(before.as_bytes(), [.., b'\\', _] | [.., b'%', _, _]);
    if in_word && rest.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        return None;
    }
    let compile =
        || Regex::new(&format!("^(?:{})", PATTERNS[index].regex)).expect("a test compiles each pattern");
    let found = COMPILED[index].get_or_init(compile).captures(rest)?;
    let secret = found.get(1).or(found.get(0))?;
    (!assignment::is_placeholder(secret.as_str())).then(|| start + secret.start()..start + secret.end())
}

#[cfg(test)]
mod tests;
