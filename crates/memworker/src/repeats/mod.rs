//! Finds what the user has said in several sessions. In any one of them it looks like a one-off request.
//!
//! Words are compared, and meaning too if that is on. The learning model reads the matches and decides whether they mean the same.

mod history;
mod matching;
mod meaning;
mod sentence;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashSet;

use itertools::Itertools;
use membrief::state::Habit;
use memcore::transcript::Turn;
use memembed::Embedder;

pub use history::History;
use matching::{Match, Matcher};
use sentence::{Sentence, typed_sentences};

const MAX_REPEATS: usize = 6;
/// Keeps a template, whose every sentence is a repeat, from taking all the places.
const MAX_REPEATS_IN_MESSAGE: usize = 2;
const MAX_EXAMPLES: usize = 3;
/// The similarities of the best examples must add up to this: one close match, or two loose ones.
const MIN_SUPPORT: f32 = 0.5;
/// No model reads the user's list, so it needs closer matches.
const MIN_LISTED_SIMILARITY: f32 = 0.55;
const MAX_LISTED: usize = 20;

/// What the user said in earlier sessions that resembles a sentence of theirs.
#[derive(Debug, PartialEq)]
pub(crate) struct Repeat {
    /// The message that has the sentence.
    pub seq: u64,
    pub sessions: usize,
    /// The closest wordings.
    pub examples: Vec<String>,
}

impl History {
    /// Returns the best supported repeats among the sentences of these messages, the best first.
    pub(crate) fn repeats_in<'a>(
        &mut self,
        messages: impl Iterator<Item = &'a Turn>,
        embedder: Option<&Embedder>,
    ) -> Vec<Repeat> {
        let matcher = Matcher::new(&self.sentences);
        let by_meaning = embedder.map(|embedder| meaning::Matcher::new(embedder, &self.sentences));
        if by_meaning.is_some() && self.sentences.len() > meaning::MAX_SENTENCES {
            self.limits.push(format!("compared the newest {} sentences by meaning", meaning::MAX_SENTENCES));
        }
        let find = |sentence: &Sentence| {
            let mut matches = matcher.find(&sentence.phrases);
            matches.extend(by_meaning.iter().flat_map(|matcher| matcher.find(sentence)));
            matching::best_of_each_session(matches)
        };
        let support = |matches: &[Match]| -> f32 {
            matches.iter().take(MAX_EXAMPLES).map(|found| found.similarity).sum()
        };
        let sentences =
            messages.flat_map(|turn| typed_sentences(turn).into_iter().map(|sentence| (turn.seq, sentence)));
        let candidates = sentences
            .map(|(seq, sentence)| (seq, find(&sentence)))
            .filter(|(_, matches)| support(matches) >= MIN_SUPPORT)
            .sorted_by(|(_, one), (_, other)| support(other).total_cmp(&support(one)));

        let (mut repeats, mut left_out) = (Vec::<Repeat>::new(), 0);
        for (seq, matches) in candidates {
            let examples = matches.iter().map(|found| self.sentences[found.sentence].1.wording(found.phrase));
            let examples: Vec<String> =
                examples.take(MAX_EXAMPLES).unique_by(|example| memcore::text::words(example)).collect();
            if repeats.iter().any(|repeat| repeat.examples.contains(&examples[0])) {
                continue;
            }
            let in_message = repeats.iter().filter(|repeat| repeat.seq == seq).count();
            if repeats.len() < MAX_REPEATS && in_message < MAX_REPEATS_IN_MESSAGE {
                repeats.push(Repeat { seq, sessions: matches.len(), examples });
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            self.limits.push(format!("left out {}", memcore::text::count(left_out, "weaker repeat")));
        }
        repeats
    }

    /// Lists what was said in at least `min_sessions` sessions, the most frequent first. Each is given once, in
    /// the wording that most of the others resemble.
    pub fn most_repeated(&mut self, min_sessions: usize) -> Vec<Habit> {
        let matcher = Matcher::new(&self.sentences);
        let close = |sentence: usize, phrase: usize| {
            let mut matches = matcher.find(&self.sentences[sentence].1.phrases[phrase..=phrase]);
            matches.retain(|found| found.similarity >= MIN_LISTED_SIMILARITY);
            matches
        };
        let sessions = |matches: &[Match]| matches.iter().map(|found| found.session).unique().count();
        let phrases = self.sentences.iter().enumerate();
        let candidates = phrases
            .flat_map(|(at, (_, sentence))| (0..sentence.phrases.len()).map(move |phrase| (at, phrase)))
            .filter(|&(at, phrase)| self.sentences[at].1.phrases[phrase].words() >= 2.0)
            .unique_by(|&(at, phrase)| &self.sentences[at].1.phrases[phrase].terms)
            .map(|(at, phrase)| (sessions(&close(at, phrase)), at, phrase))
            // What was said once is no repeat, whatever the setting.
            .filter(|&(count, ..)| count >= min_sessions.max(2))
            .sorted_by_key(|&(count, ..)| Reverse(count));

        let (mut habits, mut counted) = (Vec::new(), HashSet::new());
        for (_, at, phrase) in candidates {
            if counted.contains(&at) {
                continue;
            }
            let mut matches = close(at, phrase);
            matches.retain(|found| !counted.contains(&found.sentence));
            if sessions(&matches) >= min_sessions.max(2) {
                counted.extend(matches.iter().map(|found| found.sentence));
                habits
                    .push(Habit { name: self.sentences[at].1.phrase(phrase), sessions: sessions(&matches) });
            }
        }
        habits.sort_by_key(|habit| Reverse(habit.sessions));
        if habits.len() > MAX_LISTED {
            self.limits.push(format!("listed the {MAX_LISTED} most frequent of {}", habits.len()));
            habits.truncate(MAX_LISTED);
        }
        habits
    }
}
