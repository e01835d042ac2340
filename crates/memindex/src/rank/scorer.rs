//! Scores the items of one passage: BM25F over each item and its neighbours, plus a share of the
//! passage's own score.

use std::ops::Range;

use tantivy::DocId;
use tantivy::postings::Postings;

use crate::schema::Attributes;
use crate::segment::Segment;
use crate::{Kind, Query, TermSet};

/// BM25's usual values. Tuned to one kind of text, they cost more on another than they gain.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What a word counts for when it stands this many messages away. A reply takes its subject from
/// the message before it more than from the one after.
const NEIGHBOURS: [(isize, f32); 5] = [(-2, 0.25), (-1, 0.5), (0, 1.0), (1, 0.25), (2, 0.125)];
pub(super) const PASSAGE_SHARE: f32 = 0.5;
/// About two sentences.
const FULL_MESSAGE_TERMS: f32 = 24.0;
/// A message with none of the words may still be the answer to a question, but not to a keyword.
const MIN_TERMS_FOR_ANSWERS: usize = 3;

#[derive(Default)]
pub(crate) struct Scored {
    pub segment: usize,
    pub document: DocId,
    pub score: f32,
    pub own_terms: TermSet,
    pub adjacent_terms: TermSet,
    /// See `literal`.
    pub is_literal_match: bool,
    /// The chunk that is closest by meaning.
    pub chunk: Option<usize>,
}

impl Scored {
    pub fn place(&self) -> (usize, DocId) {
        (self.segment, self.document)
    }
}

pub(super) struct Scorer<'a> {
    pub query: &'a Query,
    pub weights: Vec<f32>,
    pub average_length: f32,
}

/// A run of messages that are ranked together, or one item of another kind.
pub(super) struct Passage {
    pub segment: usize,
    pub documents: Range<DocId>,
    pub attributes: Attributes,
    /// A quick guess at the score of its best item.
    pub estimate: f32,
}

impl Passage {
    pub fn is_conversation(&self) -> bool {
        self.attributes.kind == Kind::Message
    }
}

impl Scorer<'_> {
    /// Scores the items of a passage. Passages must come in the order of their documents, since postings
    /// only move forward.
    pub fn score(
        &self,
        segment: &Segment,
        passage: &Passage,
        postings: &mut [impl Postings],
        average_passage: f32,
    ) -> impl Iterator<Item = Scored> {
        let (start, count) = (passage.documents.start, passage.documents.len());
        let mut scores = vec![0.0; count];
        let mut terms = vec![TermSet::default(); count];
        let mut frequencies = vec![0.0; count];
        let mut passage_score = 0.0;
        for (index, postings) in postings.iter_mut().enumerate() {
            if postings.doc() < start {
                postings.seek(start);
            }
            let is_date = self.query.terms[index].shape.is_none();
            let mut occurrences = 0.0;
            while postings.doc() < passage.documents.end {
                let at = (postings.doc() - start) as usize;
                terms[at].insert(index);
                if is_date {
                    (frequencies[at], occurrences) = (1.0, 1.0);
                } else {
                    let frequency = self.frequency(segment, postings);
                    occurrences += postings.term_freq() as f32;
                    for (distance, share) in NEIGHBOURS {
                        if let Some(sum) = frequencies.get_mut(at.wrapping_add_signed(-distance)) {
                            *sum += share * frequency;
                        }
                    }
                }
                postings.advance();
            }
            if occurrences > 0.0 {
                let relative_length = f32::from(passage.attributes.passage_length) / average_passage;
                let length = if is_date { 1.0 } else { relative_length };
                passage_score += self.weights[index] * saturate(occurrences / (1.0 - B + B * length));
                for (score, frequency) in scores.iter_mut().zip(&mut frequencies) {
                    *score += self.weights[index] * saturate(std::mem::take(frequency));
                }
            }
        }

        let is_question = self.query.terms.len() >= MIN_TERMS_FOR_ANSWERS && self.query.phrases.is_empty();
        (0..count).filter_map(move |at| {
            let terms_at = |at: usize| terms.get(at).copied().unwrap_or_default();
            let own_terms = terms[at];
            let before = terms_at(at.wrapping_sub(1));
            let document = start + at as DocId;
            let (context, length_factor) = if passage.is_conversation() {
                (passage_score, length_factor(segment.lengths.fieldnorm(document)))
            } else {
                (scores[at], 1.0)
            };
            let is_hit = !own_terms.is_empty() && self.has_phrase_terms(own_terms)
                || is_question && !before.is_empty();
            let score =
                (scores[at] + PASSAGE_SHARE * context) * length_factor * kind_weight(passage.attributes.kind);
            let adjacent_terms = before.union(terms_at(at + 1));
            is_hit.then_some(Scored {
                segment: passage.segment,
                document,
                score,
                own_terms,
                adjacent_terms,
                ..Scored::default()
            })
        })
    }

    /// Returns the term's count in the current item, corrected for the item's length.
    pub fn frequency(&self, segment: &Segment, postings: &impl Postings) -> f32 {
        let length = segment.lengths.fieldnorm(postings.doc()) as f32 / self.average_length;
        postings.term_freq() as f32 / (1.0 - B + B * length)
    }

    pub fn has_phrase_terms(&self, terms: TermSet) -> bool {
        self.query.terms.iter().enumerate().all(|(index, term)| !term.is_in_phrase || terms.has(index))
    }
}

pub(super) fn saturate(frequency: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1)
}

/// Lowers the score of a short message. "Yes, do that" gets a high score from its neighbours but says
/// little.
fn length_factor(terms: u32) -> f32 {
    (terms.max(1) as f32 / FULL_MESSAGE_TERMS).min(1.0).powf(0.2)
}

/// Ranks written memory above conversations, and archived entries last.
pub(super) fn kind_weight(kind: Kind) -> f32 {
    match kind {
        Kind::Memory => 1.6,
        Kind::Journal | Kind::Session => 1.1,
        Kind::Message | Kind::Overview => 1.0,
        Kind::Command => 0.7,
        Kind::Archive => 0.5,
    }
}
