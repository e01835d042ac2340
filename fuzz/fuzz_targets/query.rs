//! Any text is a query, and the marks in an excerpt lie on characters of that excerpt.
#![no_main]

use memindex::{Excerpt, Query, When};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (words, text) = input.split_once('\n').unwrap_or((input, input));
    let now = "2026-03-31T12:00:00Z".parse().unwrap();
    let _ = When::parse(words, now);
    let query = Query::parse(words, now);
    let prompt = Query::of_words(words, now);
    for excerpt in [query.excerpt(text, 40), prompt.excerpt(text, 40), Excerpt::of_substring(text, words, 40)]
    {
        assert!(excerpt.marks.iter().all(|mark| excerpt.text.get(mark.clone()).is_some()));
    }
    prompt.likely_terms_in(text);
});
