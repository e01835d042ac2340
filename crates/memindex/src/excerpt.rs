//! Cuts out the part of a text that matches a query best.

use std::ops::Range;

use memcore::text;

use crate::{Hit, Query, TermSet};

/// Bounds the time that one huge paste can take.
const MAX_SCANNED_CHARS: usize = 200_000;
/// Words that carry this share of the query show why an item was found.
const TELLING_COVERAGE: f32 = 0.5;

#[derive(Debug, Default)]
pub struct Excerpt {
    /// One line, with `…` where it was cut.
    pub text: String,
    /// Where the query's words stand in `text`, in order and apart.
    pub marks: Vec<Range<usize>>,
    pub terms: TermSet,
}

impl Query {
    pub fn excerpt(&self, text: &str, max_chars: usize) -> Excerpt {
        let text = text::one_line(&text::shorten(text, MAX_SCANNED_CHARS));
        let mut matches = Vec::new();
        self.for_each_match(&text, |span, at| matches.push((span, at)));
        matches.sort_by_key(|(span, _)| span.start);

        // Room is left for the words around the matches.
        let reach = max_chars * 3 / 4;
        let window = |first: usize| {
            let end = advance(&text, matches[first].0.start, reach);
            let inside = matches[first..].iter().take_while(|(span, _)| span.end <= end);
            let mut seen = TermSet::default();
            let mut weight = 0.0;
            let mut last = matches[first].0.start;
            for (span, at) in inside {
                if !seen.has(*at) {
                    seen.insert(*at);
                    weight += self.weight(&self.terms[*at]);
                    last = last.max(span.end);
                }
            }
            (weight, matches[first].0.start..last)
        };
        let best = (0..matches.len()).rev().map(window).max_by(|one, other| one.0.total_cmp(&other.0));
        Excerpt::around(&text, best.map_or(0..0, |(_, core)| core), &matches, max_chars)
    }
}

impl Hit {
    /// Cuts the excerpt from the chunk that is closest by meaning, unless the query's words stand elsewhere.
    pub fn excerpt(&self, query: &Query, max_chars: usize) -> Excerpt {
        let by_words = query.excerpt(&self.item.whole_text(), max_chars);
        if self.chunk.is_none_or(|chunk| chunk == 0 && by_words.terms.is_empty())
            || query.coverage(by_words.terms) >= TELLING_COVERAGE
        {
            return by_words;
        }
        query.excerpt(&self.best_chunk(query), max_chars)
    }
}

impl Excerpt {
    /// Cuts an excerpt around the first place where the text contains `wanted`, in any case.
    pub fn of_substring(text: &str, wanted: &str, max_chars: usize) -> Self {
        let text = text::one_line(text);
        let wanted = text::one_line(wanted).to_lowercase();
        let lower = |text: &str| {
            text.chars().flat_map(char::to_lowercase).take(wanted.chars().count()).eq(wanted.chars())
        };
        let start = text.char_indices().map(|(at, _)| at).find(|&at| lower(&text[at..]));
        let found =
            start.map_or(0..0, |start| start..advance(&text, start, wanted.chars().count().min(max_chars)));
        Self::around(&text, found.clone(), &[(found, 0)], max_chars)
    }

    fn around(text: &str, core: Range<usize>, matches: &[(Range<usize>, usize)], max_chars: usize) -> Self {
        let shown = widen(text, core, max_chars);
        let lead = if shown.start > 0 { "…" } else { "" };
        let tail = if shown.end < text.len() { "…" } else { "" };
        let mut excerpt = Self { text: [lead, &text[shown.clone()], tail].concat(), ..Self::default() };
        for (span, at) in
            matches.iter().filter(|(span, _)| shown.start <= span.start && span.end <= shown.end)
        {
            let mark = span.start - shown.start + lead.len()..span.end - shown.start + lead.len();
            excerpt.terms.insert(*at);
            match excerpt.marks.last_mut() {
                Some(last) if mark.start <= last.end => last.end = last.end.max(mark.end),
                _ => excerpt.marks.push(mark),
            }
        }
        excerpt
    }
}

/// Grows `core` to `max_chars`, from the start of its sentence if that is near, and between words.
fn widen(text: &str, core: Range<usize>, max_chars: usize) -> Range<usize> {
    let spare = max_chars.saturating_sub(text[core.clone()].chars().count());
    let after = text[core.end..].chars().take(spare).count();
    let back = |chars: usize| {
        text[..core.start].char_indices().rev().take(chars).last().map_or(core.start, |(at, _)| at)
    };
    let earliest = back((spare * 2 / 3).max(spare - after));
    let before = &text[earliest..core.start];
    let sentence =
        [". ", "? ", "! ", "。"].iter().filter_map(|end| Some(before.find(end)? + end.len())).min();
    let boundary = sentence.or(before.find(' ').map(|space| space + 1)).filter(|_| earliest > 0);
    let start = earliest + boundary.unwrap_or(0);
    let end = advance(text, start, max_chars).max(core.end);
    let between_words = text[core.end..end].rfind(' ').filter(|_| end < text.len());
    start..between_words.map_or(end, |space| core.end + space)
}

fn advance(text: &str, from: usize, chars: usize) -> usize {
    text[from..].char_indices().nth(chars).map_or(text.len(), |(at, _)| from + at)
}
