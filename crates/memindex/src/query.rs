//! Turns any text into a query. There is no syntax to get wrong: quotes mark a phrase, and the rest is words.

use std::cell::OnceCell;
use std::ops::Range;

use memcore::Time;

use crate::dates;
use crate::names::{is_code, is_identifier};
use crate::term_set::{MAX_TERMS, TermSet};
use crate::terms::{self, Analyser, Shape};

const MAX_QUERY_CHARS: usize = 4000;
/// In a small index every word looks rare or common by chance, so it counts as having this many more items.
const UNSEEN_ITEMS: f32 = 100.0;
/// A date scores once, where a word also scores through an item's neighbours.
const DATE_BOOST: f32 = 1.5;
/// With more words than this outside its quotes, a query is a sentence that happens to quote something.
const MAX_WORDS_BESIDE_PHRASE: usize = 4;
/// Fewer words stand in the same order by chance.
const MIN_QUOTED_WORDS: usize = 5;
/// With more words than this, a query describes what it looks for, and may well use other words.
const MAX_KEYWORDS: usize = 2;
/// A name is rare if no more items have it than the square root of their number.
const RARE_NAME_INFORMATION: f32 = 0.5;
const GENERIC_SHARE: f32 = 0.25;

#[derive(Clone, Debug)]
pub(crate) struct QueryTerm {
    pub text: String,
    /// The kind of word, or `None` for a date.
    pub shape: Option<Shape>,
    /// Set for words that name a date, which an item may match by its time alone.
    pub names_date: bool,
    pub is_generic: bool,
    /// Set for the whole of an identifier, and for a code such as `ECONNRESET` or `4417`.
    is_name: bool,
    pub is_in_phrase: bool,
    /// The number of items with the term, once the index has been asked.
    pub items: u64,
    /// How often the query has it.
    repeats: u32,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) terms: Vec<QueryTerm>,
    /// The quoted phrases, each in its `phrase_form`.
    pub(crate) phrases: Vec<String>,
    /// Whether there are words outside the phrases.
    pub(crate) has_unquoted_words: bool,
    /// The whole query in its `phrase_form`, if it is long enough to be a quotation.
    quotation: Option<String>,
    /// Whether the query is only a word or two.
    is_keywords: bool,
    /// Whether each word is a name from code, a path, a flag or a number.
    is_identifiers: bool,
    pub(crate) all_items: u64,
    /// See `terms::starts_of`.
    starts: OnceCell<Vec<(usize, String)>>,
}

impl Query {
    pub fn parse(text: &str, now: Time) -> Self {
        let text = memcore::text::shorten(text, MAX_QUERY_CHARS).replace(['“', '”'], "\"");
        let mut query = Self::of_words(&text, now);
        query.quotation =
            Some(phrase_form(&text)).filter(|words| words.split_whitespace().count() >= MIN_QUOTED_WORDS);
        query.is_keywords = text.split_whitespace().count() <= MAX_KEYWORDS;
        query.is_identifiers = text.split_whitespace().all(is_identifier);
        let pieces: Vec<&str> = text.split('"').collect();
        for (at, piece) in pieces.iter().enumerate() {
            let phrase = phrase_form(piece);
            let is_quoted = at % 2 == 1 && at + 1 < pieces.len();
            if phrase.trim().is_empty() {
                continue;
            }
            if is_quoted {
                query.phrases.push(phrase);
                Analyser::default().for_each_term(piece, |found| {
                    for term in query.terms.iter_mut().filter(|term| term.text == found.text) {
                        term.is_in_phrase |= found.shape != Shape::Compound;
                    }
                });
            } else {
                query.has_unquoted_words = true;
            }
        }
        let unquoted =
            query.terms.iter().filter(|term| !term.is_in_phrase && term.shape == Some(Shape::Word));
        if unquoted.count() > MAX_WORDS_BESIDE_PHRASE {
            query.drop_phrases();
        }
        query
    }

    pub(crate) fn drop_phrases(&mut self) {
        self.phrases.clear();
        self.terms.iter_mut().for_each(|term| term.is_in_phrase = false);
    }

    /// Makes a query in which quotes mark no phrase.
    pub fn of_words(text: &str, now: Time) -> Self {
        let dates = dates::named_in(text, now);
        let mut terms = Vec::<QueryTerm>::new();
        let mut push = |text: &str, shape, names_date, is_name| {
            if let Some(known) = terms.iter_mut().find(|term| term.text == text) {
                known.repeats += 1;
            } else if terms.len() < MAX_TERMS {
                terms.push(QueryTerm {
                    text: text.to_owned(),
                    shape,
                    names_date,
                    is_generic: terms::is_generic(text),
                    is_name,
                    is_in_phrase: false,
                    items: 0,
                    repeats: 1,
                });
            }
        };
        dates
            .iter()
            .flat_map(|date| &date.terms)
            .take(MAX_TERMS / 4)
            .for_each(|term| push(term, None, true, false));
        Analyser::default().for_each_term(text, |term| {
            let names_date = dates.iter().any(|date| date.span.contains(&term.span.start));
            push(
                term.text,
                Some(term.shape),
                names_date,
                term.shape == Shape::Compound || is_code(text, term.span),
            );
        });
        Self {
            terms,
            phrases: Vec::new(),
            has_unquoted_words: false,
            quotation: None,
            is_keywords: false,
            is_identifiers: false,
            all_items: 0,
            starts: OnceCell::new(),
        }
    }

    /// Tells whether there is anything to look up. Punctuation and stop words such as `the` are not
    /// indexed.
    pub fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    /// Returns the query's terms that this text has.
    pub fn terms_in(&self, text: &str) -> TermSet {
        let mut found = TermSet::default();
        self.for_each_match(text, |_, at| found.insert(at));
        found
    }

    /// Returns the query's terms that this text may have. It is many times faster than `terms_in`.
    pub fn likely_terms_in(&self, text: &str) -> TermSet {
        let text = terms::fold(text).replace('_', "");
        let mut found = TermSet::default();
        self.starts().iter().filter(|(_, start)| text.contains(start)).for_each(|(at, _)| found.insert(*at));
        found
    }

    fn starts(&self) -> &[(usize, String)] {
        let own = |at: usize| terms::starts_of(&self.terms[at].text).map(move |start| (at, start.to_owned()));
        self.starts.get_or_init(|| (0..self.terms.len()).flat_map(own).collect())
    }

    /// Visits each place where the text has a term, with the term's position in the query.
    pub(crate) fn for_each_match(&self, text: &str, mut visit: impl FnMut(Range<usize>, usize)) {
        let starts = self.starts();
        let may_match = |word: &str| {
            let first = word.as_bytes()[0];
            starts.iter().any(|(_, start)| start.as_bytes()[0] == first && word.starts_with(start))
        };
        Analyser::default().for_each_likely_term(text, may_match, |term| {
            if let Some(at) = self.terms.iter().position(|own| own.text == term.text) {
                visit(term.span, at);
            }
        });
    }

    /// Returns BM25's inverse document frequency of a term, reduced where terms overlap.
    pub(crate) fn weight(&self, term: &QueryTerm) -> f32 {
        let all = self.all_items as f32;
        let some = term.items as f32;
        let boost = if term.shape.is_none() { DATE_BOOST } else { (term.repeats as f32).sqrt() };
        boost * overlap_share(term) * (1.0 + (all - some + 0.5).max(0.0) / (some + 0.5)).ln()
    }

    /// Measures how much these terms say about a subject. A word that the index has once or never counts as
    /// 1.
    pub fn information(&self, set: TermSet) -> f32 {
        if set.is_empty() {
            return 0.0;
        }
        let all = self.all_items as f32 + UNSEEN_ITEMS;
        let information = |term: &QueryTerm| {
            // Most pairs of characters in a sentence straddle two words.
            let is_accident = term.shape == Some(Shape::Pair) && term.items == 0;
            let share = if term.is_generic { GENERIC_SHARE } else { overlap_share(term) };
            if term.names_date || is_accident {
                0.0
            } else {
                share * (all / term.items.max(1) as f32).ln() / all.ln()
            }
        };
        self.members(set).map(information).sum()
    }

    /// Returns the share of the query's information that these terms carry.
    pub fn coverage(&self, set: TermSet) -> f32 {
        self.information(set) / self.information(TermSet::ALL).max(f32::EPSILON)
    }

    /// Counts the terms that are words which could name a subject.
    pub fn subject_words(&self, set: TermSet) -> usize {
        let is_subject = |term: &&QueryTerm| {
            let is_word = matches!(term.shape, Some(Shape::Word | Shape::Pair))
                && term.text.contains(char::is_alphabetic);
            is_word && term.text.len() > 1 && !term.names_date && !term.is_generic
        };
        self.members(set).filter(is_subject).count()
    }

    pub fn names_a_subject(&self) -> bool {
        self.subject_words(TermSet::ALL) > 0
    }

    fn members(&self, set: TermSet) -> impl Iterator<Item = &QueryTerm> {
        self.terms.iter().enumerate().filter(move |(at, _)| set.has(*at)).map(|(_, term)| term)
    }

    /// Tells whether the query asks for a very text, and so must be ranked by words alone.
    pub fn is_literal(&self) -> bool {
        self.is_identifiers || !self.phrases.is_empty()
    }

    /// Tells whether the query is not literal, or would not be if its phrases were dropped.
    pub fn may_be_descriptive(&self) -> bool {
        !self.is_identifiers && self.has_unquoted_words
    }

    /// Returns a test for whether an item's terms have a rare name of the query, or all of a query of a word or two.
    pub(crate) fn literal_match(&self) -> impl Fn(TermSet) -> bool {
        let mut names = TermSet::default();
        for (at, _) in self.terms.iter().enumerate().filter(|(_, term)| term.is_name) {
            if self.information(TermSet(1 << at)) >= RARE_NAME_INFORMATION {
                names.insert(at);
            }
        }
        move |set| !set.intersection(names).is_empty() || self.is_keywords && self.has_all_terms(set)
    }

    fn has_all_terms(&self, set: TermSet) -> bool {
        self.terms.iter().enumerate().all(|(at, term)| term.shape.is_none() || set.has(at))
    }

    /// Tells whether an item with these terms could be what the query quotes.
    pub(crate) fn may_quote(&self, set: TermSet) -> bool {
        self.quotation.is_some() && self.has_all_terms(set)
    }

    pub(crate) fn quotes(&self, text: &str) -> bool {
        self.quotation.as_ref().is_some_and(|quotation| phrase_form(text).contains(quotation))
    }

    pub(crate) fn has_phrases_in(&self, text: &str) -> bool {
        self.phrases.is_empty() || {
            let text = phrase_form(text);
            self.phrases.iter().all(|phrase| text.contains(phrase))
        }
    }
}

fn overlap_share(term: &QueryTerm) -> f32 {
    if term.shape == Some(Shape::Character) { 0.3 } else { 1.0 }
}

/// Writes the words in order with a space around each, so that a phrase matches whatever the punctuation.
fn phrase_form(text: &str) -> String {
    format!(" {} ", memcore::text::words(&terms::fold(text)).join(" "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn the_shortcut_to_matches_misses_no_form_of_a_word() {
        for text in
            ["went happily", "chose abilities", "tries Relational", "hopping agreed", "overwrote sensibility"]
        {
            let query = Query::of_words(text, Time::default());
            assert_eq!(query.terms_in(text), TermSet(0b11), "{text}");
        }
    }

    #[test]
    fn only_names_from_code_and_phrases_are_literal() {
        let is_literal = |text| Query::parse(text, Time::default()).is_literal();
        for text in ["max_retries", "parseConfig main.rs", "--force", "E0308", "\"sign in\" page", "src/cart"]
        {
            assert!(is_literal(text), "{text}");
        }
        for text in ["Redis?", "sign-in", "why is parseConfig slow", "用了3个缓存", "deploys."] {
            assert!(!is_literal(text), "{text}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_is_a_query_that_its_own_excerpt_can_be_cut_from(text in "(\\PC|[a-cA-C_.'’\"+# 0-9]|May |日本){0,80}") {
            let query = Query::parse(&text, Time::default());
            let excerpt = query.excerpt(&text, 30);
            prop_assert!(excerpt.text.chars().count() <= 32, "{}", excerpt.text);
            prop_assert!(excerpt.marks.iter().all(|mark| excerpt.text.get(mark.clone()).is_some()));
        }
    }
}
