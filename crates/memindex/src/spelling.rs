//! Suggests another spelling for a query, and names the words of one that nothing has.
//!
//! The index's terms are stems, and some are another project's or belong to deleted items. So a term is only a
//! lead: the word that is suggested is read from an item that the search may return.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use strsim::osa_distance;
use tantivy::{DocSet, TERMINATED};

use crate::error::damaged;
use crate::terms::{Analyser, Shape, fold};
use crate::{Filter, Query, Reader, Result};

/// Almost any shorter word is one typo away from another.
const MIN_WORD_CHARS: usize = 4;
const CHARS_FOR_TWO_TYPOS: usize = 7;
/// The most that stemming takes off a word, as in `configurations`.
const ENDING_CHARS: usize = 6;
/// These three bound the work: the words of the query, the terms for each word, and the items for each term.
const MAX_WORDS: usize = 6;
const MAX_LEADS: usize = 30;
const MAX_ITEMS: usize = 10;
/// A longer query is a description, which finds the right thing without some of its words.
const MAX_TERMS_TO_NAME_ONE: usize = 3;

impl Reader {
    /// Returns the text with each unknown word replaced by the nearest known one, or `None` if that changes nothing.
    pub fn respell(&self, text: &str, filter: &Filter) -> Result<Option<String>> {
        let mut words = Vec::new();
        Analyser::default().for_each_term(text, |term| {
            let written = &text[term.span.clone()];
            let is_word = term.shape == Shape::Word && written.contains(char::is_alphabetic);
            if is_word && written.chars().count() >= MIN_WORD_CHARS {
                words.push((term.span, term.text.to_owned()));
            }
        });
        let (mut respelled, mut at) = (String::new(), 0);
        for (span, stem) in words.into_iter().take(MAX_WORDS) {
            if span.start >= at
                && let Some(word) =
                    self.guard.check(self.nearest_word(&fold(&text[span.clone()]), &stem, filter))?
            {
                respelled.extend([&text[at..span.start], &word]);
                at = span.end;
            }
        }
        Ok((at > 0).then(|| respelled + &text[at..]))
    }

    /// Lists the words of a short query that no item has. Dates and words that fit any subject are left out.
    pub fn unknown_words(&self, text: &str, query: &Query) -> Result<Vec<String>> {
        let mut unknown = Vec::new();
        let terms = Vec::from_iter(query.terms.iter().filter(|term| !term.names_date && !term.is_generic));
        for term in terms.iter().filter(|_| terms.len() <= MAX_TERMS_TO_NAME_ONE) {
            let mut is_known = false;
            for segment in &self.segments {
                let postings = self.guard.check(segment.postings_in(segment.fields.words, &term.text))?;
                is_known |= postings.doc() != TERMINATED;
            }
            unknown.extend((!is_known).then_some(term.text.as_str()));
        }
        let mut words = Vec::new();
        Analyser::default().for_each_term(text, |term| {
            let written = text[term.span].to_owned();
            let is_word = term.shape == Shape::Word && written.chars().count() >= MIN_WORD_CHARS;
            if is_word && unknown.contains(&term.text) && words.len() < MAX_WORDS && !words.contains(&written)
            {
                words.push(written);
            }
        });
        Ok(words)
    }

    /// Returns `None` if the word itself is known, or nothing is near it. The more common of two words wins.
    fn nearest_word(&self, typed: &str, stem: &str, filter: &Filter) -> Result<Option<String>> {
        if !self.words_for(stem, filter)?.is_empty() {
            return Ok(None);
        }
        let max_typos = if typed.chars().count() < CHARS_FOR_TWO_TYPOS { 1 } else { 2 };
        let mut near = Vec::new();
        for (term, items) in self.leads(typed, stem, max_typos)? {
            for word in self.words_for(&term, filter)? {
                near.push((osa_distance(typed, &fold(&word)), Reverse(items), word));
            }
        }
        Ok(near.into_iter().min().filter(|(typos, ..)| *typos <= max_typos).map(|(.., word)| word))
    }

    /// Lists the terms that could be the stem of what was meant, nearest first, each with its number of items.
    fn leads(&self, typed: &str, stem: &str, max_typos: usize) -> Result<Vec<(String, u32)>> {
        let ends: Vec<usize> = typed.char_indices().map(|(at, _)| at).chain([typed.len()]).collect();
        let length = ends.len() - 1;
        let lengths = length.saturating_sub(ENDING_CHARS).max(MIN_WORD_CHARS - 1)..=length + max_typos;
        let mut leads: BTreeMap<String, (usize, u32)> = BTreeMap::new();
        for segment in &self.segments {
            let index = segment.reader.inverted_index(segment.fields.words).map_err(damaged)?;
            let mut terms = index.terms().stream().map_err(damaged)?;
            while let Some((term, about)) = terms.next() {
                let term = str::from_utf8(term).unwrap_or_default();
                let chars = term.chars().count();
                if !lengths.contains(&chars) {
                    continue;
                }
                // A typo can keep the ending from being taken off, so the word's start is compared too.
                let start = &typed[..ends[chars.min(length)]];
                let distance = osa_distance(term, stem).min(osa_distance(term, start) + 1);
                if distance <= max_typos + 1 {
                    leads.entry(term.to_owned()).or_insert((distance, 0)).1 += about.doc_freq;
                }
            }
        }
        let mut leads = Vec::from_iter(leads);
        leads.sort_by_key(|(_, (distance, items))| (*distance, Reverse(*items)));
        Ok(leads.into_iter().take(MAX_LEADS).map(|(term, (_, items))| (term, items)).collect())
    }

    /// Returns the words that give this term in the first items that pass the filter, in lower case.
    fn words_for(&self, term: &str, filter: &Filter) -> Result<Vec<String>> {
        let (mut words, mut items, mut analyser) = (Vec::new(), 0, Analyser::default());
        for segment in &self.segments {
            let segment_filter = filter.for_segment(segment)?;
            let mut postings = segment.postings_in(segment.fields.words, term)?;
            while postings.doc() != TERMINATED && items < MAX_ITEMS {
                let document = postings.doc();
                postings.advance();
                if !segment_filter.admits(document, segment.attributes(document)) {
                    continue;
                }
                let item = segment.item(document)?;
                if filter.admits_owner(&item.owner) {
                    items += 1;
                    let text = item.whole_text();
                    analyser.for_each_term(&text, |found| {
                        words.extend((found.text == term).then(|| text[found.span].to_lowercase()));
                    });
                }
            }
        }
        words.sort_unstable();
        words.dedup();
        Ok(words)
    }
}
