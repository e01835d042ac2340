//! Finds the sentences that mean much the same as another, in whatever words.

use memcore::Vector;
use memembed::Embedder;

use super::matching::Match;
use super::sentence::{Form, Phrase, Sentence};

/// A few seconds of work for each learning call.
pub(super) const MAX_SENTENCES: usize = 2_000;
/// The least cosine for sentences that have no word in common, one, or more. A shared word such as a project's
/// own term brings two sentences close, whatever they ask for.
const MIN_COSINES: [f32; 3] = [0.5, 0.65, 0.75];
/// What a match at the least cosine counts for. Two of them make a repeat, as two loose matches by words do.
const LEAST_SIMILARITY: f32 = 0.4;

pub(super) struct Matcher<'a> {
    embedder: &'a Embedder,
    sentences: &'a [(usize, Sentence)],
    /// Each vector with the number of its sentence.
    vectors: Vec<(usize, Vector)>,
}

impl<'a> Matcher<'a> {
    pub fn new(embedder: &'a Embedder, sentences: &'a [(usize, Sentence)]) -> Self {
        let numbered = sentences.iter().enumerate().take(MAX_SENTENCES);
        let (numbers, texts): (Vec<_>, Vec<_>) =
            numbered.filter_map(|(at, (_, sentence))| Some((at, whole(sentence)?.text.as_str()))).unzip();
        Self { embedder, sentences, vectors: numbers.into_iter().zip(embedder.embed(texts)).collect() }
    }

    pub fn find(&self, sentence: &Sentence) -> Vec<Match> {
        let Some(own) = whole(sentence) else { return Vec::new() };
        let own_vector = self.embedder.embed_one(&own.text);
        let close = self.vectors.iter().filter_map(|(at, vector)| {
            let (session, other) = &self.sentences[*at];
            let shared = own.terms.intersection(&other.phrases[0].terms).count();
            let margin = own_vector.cosine(vector) - MIN_COSINES[shared.min(MIN_COSINES.len() - 1)];
            (margin >= 0.0).then_some(Match {
                session: *session,
                sentence: *at,
                phrase: 0,
                similarity: LEAST_SIMILARITY + margin,
            })
        });
        close.collect()
    }
}

/// Returns the whole sentence, unless it says too little for a close vector to mean anything.
fn whole(sentence: &Sentence) -> Option<&Phrase> {
    sentence.phrases.first().filter(|phrase| phrase.form == Form::Sentence && phrase.words() >= 2.0)
}
