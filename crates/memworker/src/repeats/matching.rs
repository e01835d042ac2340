//! Finds the phrases that share most of their words with another. A rare word counts for more than a common one.

use std::collections::HashMap;

use itertools::Itertools;

use super::sentence::{Form, PROHIBITION, Phrase, Sentence};
use crate::evidence::terms::word_share;

const MIN_SIMILARITY: f32 = 0.35;
/// A clause or a single word matches by chance more often than a sentence. It must be closer and have a rare
/// word in common, and it still counts for less.
const MIN_FRAGMENT_SIMILARITY: f32 = 0.6;
const FRAGMENT_DISCOUNT: f32 = 0.75;
/// A word is rare if it is in no more sentences than this, plus one in a hundred. A repeat makes its own
/// words less rare, so the number is not small.
const RARE_SENTENCES: usize = 15;
/// Evens out the weights of words while there are few sentences to count them in.
const ASSUMED_SENTENCES: f32 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub session: usize,
    pub sentence: usize,
    pub phrase: usize,
    /// From 0 to 1.
    pub similarity: f32,
}

pub(super) struct Matcher<'a> {
    sentences: &'a [(usize, Sentence)],
    terms: HashMap<&'a str, Uses>,
    /// Each phrase as its sentence, its place in that, and its weight.
    phrases: Vec<(usize, usize, f32)>,
}

#[derive(Default)]
struct Uses {
    sentences: usize,
    phrases: Vec<usize>,
}

/// What two phrases have in common.
#[derive(Clone, Copy, Default)]
struct Overlap {
    weight: f32,
    words: f32,
    has_rare_word: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(sentences: &'a [(usize, Sentence)]) -> Self {
        let mut matcher = Self { sentences, terms: HashMap::new(), phrases: Vec::new() };
        for (_, sentence) in sentences {
            for term in sentence.phrases.iter().flat_map(|phrase| &phrase.terms).unique() {
                matcher.terms.entry(term).or_default().sentences += 1;
            }
        }
        for (at, (_, sentence)) in sentences.iter().enumerate() {
            for (place, phrase) in sentence.phrases.iter().enumerate() {
                for term in &phrase.terms {
                    matcher.terms.entry(term).or_default().phrases.push(matcher.phrases.len());
                }
                matcher.phrases.push((at, place, matcher.weight_of(phrase)));
            }
        }
        matcher
    }

    /// Finds every phrase that resembles one of these.
    pub fn find(&self, phrases: &[Phrase]) -> Vec<Match> {
        phrases.iter().flat_map(|phrase| self.find_one(phrase)).collect()
    }

    fn find_one(&self, phrase: &Phrase) -> Vec<Match> {
        let (mut overlaps, mut candidates) = (vec![Overlap::default(); self.phrases.len()], Vec::new());
        for (term, uses) in phrase.terms.iter().filter_map(|term| self.terms.get_key_value(term.as_str())) {
            let (weight, words) = (self.weight(term), word_share(term));
            let is_rare = uses.sentences <= RARE_SENTENCES + self.sentences.len() / 100
                && *term != PROHIBITION
                && !memindex::is_generic(term);
            for &other in &uses.phrases {
                let overlap = &mut overlaps[other];
                if overlap.words == 0.0 {
                    candidates.push(other);
                }
                overlap.weight += weight;
                overlap.words += words;
                overlap.has_rare_word |= is_rare;
            }
        }
        let own_weight = self.weight_of(phrase);
        let judge = |other: usize| {
            let (overlap, (at, place, weight)) = (overlaps[other], self.phrases[other]);
            let (session, sentence) = &self.sentences[at];
            let cosine = overlap.weight / (own_weight * weight).sqrt();
            let are_whole = phrase.form != Form::Clause && phrase.form == sentence.phrases[place].form;
            let similarity = if are_whole && overlap.words >= 2.0 {
                (cosine >= MIN_SIMILARITY).then_some(cosine)
            } else {
                (cosine >= MIN_FRAGMENT_SIMILARITY && overlap.has_rare_word)
                    .then_some(cosine * FRAGMENT_DISCOUNT)
            };
            Some(Match { session: *session, sentence: at, phrase: place, similarity: similarity? })
        };
        candidates.into_iter().filter_map(judge).collect()
    }

    fn weight_of(&self, phrase: &Phrase) -> f32 {
        phrase.terms.iter().map(|term| self.weight(term)).sum()
    }

    /// Returns the term's inverse document frequency.
    fn weight(&self, term: &str) -> f32 {
        let uses = self.terms.get(term).map_or(0, |uses| uses.sentences);
        ((self.sentences.len() as f32 + ASSUMED_SENTENCES) / (uses + 1) as f32).ln_1p()
    }
}

/// Keeps the closest match of each session. The closest come first, and among equals the newest.
pub(super) fn best_of_each_session(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_by(|one, other| {
        other.similarity.total_cmp(&one.similarity).then(one.sentence.cmp(&other.sentence))
    });
    matches.into_iter().unique_by(|found| found.session).collect()
}
