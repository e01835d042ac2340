//! Chooses the notes from a prompt's hits. That is one note, unless other sources match about as well.

use memcore::settings::Recall;
use memcore::{Sketch, text};
use memindex::{Hit, Kind, Query, Result, TermSet};

use crate::answer::{Answer, Answerer};
use crate::context::Context;
use crate::cues;
use crate::frame::{self, Note};
use crate::judge::{Fit, Judge};
use crate::source;
use crate::words::Words;

/// What a session's own score adds to that of its messages.
const SESSION_SHARE: f32 = 0.5;
/// A hit with less of the best one's score is not worth its tokens.
const SHARE_OF_BEST_SCORE: f32 = 0.85;
/// Entries are short and were written to be recalled, so a weaker one may come too.
const SHARE_OF_BEST_SCORE_FOR_MEMORY: f32 = 0.6;
/// Notes count as the same only from this share of words on, because one word may be what matters.
const SAME_FROM: f32 = 0.9;
/// With this share of its words, a later statement is a new version of an earlier one.
const RESTATES_FROM: f32 = 0.6;
/// A later statement of a change is about the same thing if it has this share of what the earlier one matched.
const UPDATES_FROM: f32 = 0.5;
/// The same, when the prompt asks what happened.
const UPDATES_THE_PAST_FROM: f32 = 0.9;

/// Ranks a message higher when its whole session was about the query.
pub fn add_session_scores(hits: &mut [Hit], sessions: &[Hit]) {
    for hit in hits.iter_mut() {
        let own = sessions.iter().find(|session| session.item.session == hit.item.session);
        hit.score += own.map_or(0.0, |session| SESSION_SHARE * session.score);
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
}

pub struct Chooser<'a> {
    pub answerer: Answerer<'a>,
    pub judge: &'a Judge<'a>,
    pub query: &'a Query,
    pub context: &'a Context<'a>,
    pub settings: &'a Recall,
}

impl Chooser<'_> {
    pub fn notes(&self, hits: &[Hit]) -> Result<Vec<Note>> {
        let mut answers = self.best_answers(hits)?;
        if let Some(update) = self.update(&answers, hits) {
            answers.retain(|answer| answer.item.id != update.item.id);
            answers.insert(0, update);
        }
        let is_replaced = |answer: &Answer| {
            answer.item.kind != Kind::Memory && answers.iter().any(|other| self.replaces(other, answer))
        };
        let mut replaced = Vec::from_iter(answers.iter().map(is_replaced)).into_iter();
        answers.retain(|_| replaced.next() != Some(true));
        // What was shown before has had its place all the same, so that asking again does not bring ever weaker notes.
        let is_new =
            |answer: &Answer| !self.context.has_shown(&answer.item.id, &Sketch::of(&answer.statement.text));
        let is_alone = answers.len() == 1;
        let note = |Answer { item, statement }: Answer| {
            let stop = if statement.text.ends_with(char::is_alphanumeric) { "." } else { "" };
            let whole = statement.solution.map(|solution| format!("{}{stop} {solution}", statement.text));
            let has_room = |whole: &String| is_alone && text::tokens(whole) <= frame::room(self.settings);
            let is_current = |whole: &String| source::is_still_current(&item, whole, self.context);
            Note::of(
                &item,
                whole.filter(has_room).filter(is_current).unwrap_or(statement.text),
                self.context.now,
            )
        };
        Ok(answers.into_iter().take(self.settings.max_hits).filter(is_new).map(note).collect())
    }

    fn best_answers(&self, hits: &[Hit]) -> Result<Vec<Answer>> {
        let mut answers = Vec::<Answer>::new();
        let (mut best_talk, mut best_memory) = (None, None);
        let mut is_talk_covered = false;
        for hit in hits.iter().filter(|hit| self.judge.may_show(&hit.item)) {
            let is_memory = hit.item.kind == Kind::Memory;
            let least_score = if is_memory {
                best_memory.map_or(0.0, |best| best * SHARE_OF_BEST_SCORE_FOR_MEMORY)
            } else {
                let best: f32 = *best_talk.get_or_insert(hit.score);
                best.max(best_memory.unwrap_or_default()) * SHARE_OF_BEST_SCORE
            };
            if hit.score < least_score {
                continue;
            }
            let (own, fit) = self.judge.assess(hit);
            if fit == Fit::Poor || is_memory && fit != Fit::Good {
                continue;
            }
            let Some(answer) = self.answerer.answer(hit, own)? else {
                continue;
            };
            if !self.judge.is_news(&answer, hit) {
                continue;
            }
            if is_memory {
                best_memory.get_or_insert(hit.score);
            } else {
                is_talk_covered |= fit == Fit::Good;
            }
            let words = Sketch::of(&answer.statement.text);
            let is_taken = |other: &Answer| {
                !is_memory && other.item.session == answer.item.session
                    || words.is_about_the_same(&Sketch::of(&other.statement.text), SAME_FROM)
            };
            if !answers.iter().any(is_taken) {
                answers.push(answer);
            }
        }
        answers.retain(|answer| is_talk_covered || answer.item.kind == Kind::Memory);
        Ok(answers)
    }

    /// Finds the latest words that replace the best answer from a conversation. They may match the prompt less well.
    fn update(&self, answers: &[Answer], hits: &[Hit]) -> Option<Answer> {
        let best = answers.iter().find(|answer| answer.item.kind != Kind::Memory)?;
        let mut later: Vec<&Hit> = hits.iter().filter(|hit| hit.item.time > best.item.time).collect();
        later.retain(|hit| self.judge.may_show(&hit.item) && self.is_same_subject(hit.own_terms, best));
        later.sort_by_key(|hit| std::cmp::Reverse(hit.item.time));
        later.into_iter().find_map(|hit| {
            let update = Answer::stated_by(&hit.item, self.judge.assess(hit).0?, self.query)?;
            (self.replaces(&update, best) && self.judge.is_news(&update, hit)).then_some(update)
        })
    }

    fn replaces(&self, later: &Answer, earlier: &Answer) -> bool {
        let restates = || {
            let [old, new] = [earlier, later].map(|answer| Sketch::of(&answer.statement.text));
            old.share_in(&new).min(new.share_in(&old)) >= RESTATES_FROM
        };
        let tells_of_change = |sentence: &str| {
            Words::of(sentence).has(cues::CHANGES)
                && self.is_same_subject(self.query.terms_in(sentence), earlier)
        };
        later.item.time > earlier.item.time
            && self.is_same_subject(later.statement.terms, earlier)
            && (text::sentences(&later.statement.text)
                .flat_map(|sentence| sentence.split("; "))
                .any(tells_of_change)
                || restates())
    }

    fn is_same_subject(&self, terms: TermSet, earlier: &Answer) -> bool {
        let (query, shared) = (self.query, terms.intersection(earlier.statement.terms));
        let least = if self.answerer.asks_for_history { UPDATES_THE_PAST_FROM } else { UPDATES_FROM };
        query.subject_words(shared) >= 2
            && query.information(shared) >= least * query.information(earlier.statement.terms)
    }
}
