//! Decides whether a hit covers the prompt, and whether its words tell Claude something new.

use std::cell::OnceCell;

use memcore::Sketch;
use memcore::settings::Recall;
use memcore::transcript::Author;
use memindex::{Hit, Item, Kind, Query, TITLE_ORIGIN, TermSet};

use crate::answer::Answer;
use crate::context::{Context, repeats};
use crate::statement::Statement;
use crate::{frame, source};

/// The weight of a word that is beside the statement and not in it.
const NEARBY_SHARE: f32 = 0.7;
/// No single hit covers a long prompt. A hit with this much of its `Query::information` is enough.
const PLENTY_OF_INFORMATION: f32 = 5.0;
/// A hit must match at least this much information. A single word must be rare to do so.
const LEAST_INFORMATION: f32 = 0.8;
/// The coverage at which one word that names a subject can be enough.
const NEARLY_ALL: f32 = 0.75;
/// A hit with this share of the coverage that is needed may come beside one that has it all.
const FAIR_FROM: f32 = 0.75;
/// A loaded entry makes a hit unnecessary if it has this share of what the hit matched.
const ANSWERS_FROM: f32 = 0.8;
/// The words of a question count as standing together within this many characters.
const QUESTION_CHARS: usize = 400;

/// Someone who asks about the past has forgotten its words, so this share of `recall.min_coverage` will do.
const WHEN_ASKED_FOR: f32 = 0.8;
/// In doubt, a message must have nearly all of the question, and the question must be a specific one.
const COVERAGE_IN_DOUBT: f32 = 0.85;
const INFORMATION_IN_DOUBT: f32 = 2.2;

/// Above this, the reranker is mostly right, whatever words the hit has. Just above 0 it also accepts what is only
/// on the subject, when the prompt is not really about the past.
const SURE_LOGIT: f32 = 1.5;

/// Says whether a prompt may be answered from earlier conversations.
#[derive(Clone, Copy, PartialEq)]
pub enum Talk {
    Never,
    /// In the middle of work, most questions are about that work.
    InDoubt,
    AskedFor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Poor,
    Fair,
    Good,
}

pub struct Judge<'a> {
    query: &'a Query,
    context: &'a Context<'a>,
    settings: &'a Recall,
    prompt: Sketch,
    talk: Talk,
    /// The lines of loaded memory, each with the terms that it may have.
    loaded: OnceCell<Vec<(TermSet, String)>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        prompt: &str,
        query: &'a Query,
        context: &'a Context<'a>,
        settings: &'a Recall,
        talk: Talk,
    ) -> Self {
        let (prompt, loaded) = (Sketch::of(prompt), OnceCell::new());
        Self { query, context, settings, prompt, talk, loaded }
    }

    pub fn may_show(&self, item: &Item) -> bool {
        item.author != Some(Author::Machine)
            && item.origin.as_deref() != Some(TITLE_ORIGIN)
            && !self.context.is_about_this_session(item)
    }

    /// Returns the best that the hit states, and how well it covers the prompt.
    pub fn assess(&self, hit: &Hit) -> (Option<Statement>, Fit) {
        if hit.logit.is_none_or(|logit| logit <= SURE_LOGIT) {
            return self.assess_words(hit);
        }
        let is_talk = hit.item.kind != Kind::Memory;
        // The part that the reranker has read may go on in the next.
        let text = if is_talk {
            Some(hit.text_from_best_chunk(self.query))
        } else {
            source::unseen_text(&hit.item, self.context)
        };
        let statement = text
            .and_then(|text| Statement::best(self.query, &text, frame::note_tokens(self.settings), is_talk));
        (statement.map(|statement| Statement { is_confirmed: true, ..statement }), Fit::Good)
    }

    fn assess_words(&self, Hit { item, own_terms, adjacent_terms, .. }: &Hit) -> (Option<Statement>, Fit) {
        let (query, is_memory) = (self.query, item.kind == Kind::Memory);
        let around = own_terms.union(*adjacent_terms);
        // A neighbour of a match is ranked high too, but it counts only as that match's answer.
        let is_hopeless =
            query.subject_words(*own_terms) == 0 || self.fit(*own_terms, around, is_memory) == Fit::Poor;
        let is_update = || !is_memory && query.subject_words(*own_terms) >= 2;
        let Some(unseen) =
            (!is_hopeless || is_update()).then(|| source::unseen_text(item, self.context)).flatten()
        else {
            return (None, Fit::Poor);
        };
        let statement = Statement::best(query, &unseen, frame::note_tokens(self.settings), !is_memory);
        let stated = statement.as_ref().map(|statement| statement.terms).unwrap_or_default();
        // A long text has many words by chance, so only those that stand together count.
        let fit = if is_memory {
            self.fit(stated.union(query.terms_in(&item.text)), around, true)
        } else {
            let is_short = item.text.chars().nth(QUESTION_CHARS).is_none();
            // A name in a long paste of the user's is no sign that the same was asked before.
            if self.talk == Talk::InDoubt && item.author == Some(Author::Typed) && !is_short {
                return (statement, Fit::Poor);
            }
            let together = if is_short { *own_terms } else { stated };
            self.fit(together, together.union(*adjacent_terms), false)
        };
        (statement, fit)
    }

    /// Tells whether the answer still holds, and says more than the prompt and the loaded memory do.
    pub fn is_news(&self, Answer { item, statement }: &Answer, hit: &Hit) -> bool {
        let (words, is_memory) = (Sketch::of(&statement.text), item.kind == Kind::Memory);
        let matched = if is_memory {
            hit.own_terms
        } else {
            statement.terms.union(hit.adjacent_terms).union(hit.own_terms)
        };
        !words.is_empty()
            && !words.is_about_the_same(&self.prompt, 1.0)
            && (self.context.is_newer_than_context(item)
                || !self.is_in_loaded_memory(&words, matched, is_memory))
            && source::is_still_current(item, &statement.text, self.context)
    }

    fn fit(&self, own: TermSet, nearby: TermSet, is_memory: bool) -> Fit {
        fit(self.query, own, nearby, (!is_memory).then_some(self.talk), self.settings)
    }

    /// Tells whether a loaded entry says the same. A conversation on its subject may be what it replaced.
    fn is_in_loaded_memory(&self, words: &Sketch, terms: TermSet, is_memory: bool) -> bool {
        let query = self.query;
        let with_terms = |line: &str| (query.likely_terms_in(line), line.to_owned());
        let loaded =
            self.loaded.get_or_init(|| self.context.loaded_memory().lines().map(with_terms).collect());
        let answers_as_well = |own: TermSet| {
            query.information(own.intersection(terms)) >= ANSWERS_FROM * query.information(terms)
        };
        let mut likely = loaded.iter().filter(|(likely, _)| answers_as_well(*likely));
        likely.any(|(_, line)| {
            !is_memory && answers_as_well(query.terms_in(line)) || repeats(words, &Sketch::of(line))
        })
    }
}

/// Tells from its terms alone whether a memory could cover the prompt.
pub fn memory_may_fit(query: &Query, own: TermSet, settings: &Recall) -> bool {
    fit(query, own, own, None, settings) != Fit::Poor
}

/// `talk` is `None` for a memory.
fn fit(query: &Query, own: TermSet, nearby: TermSet, talk: Option<Talk>, settings: &Recall) -> Fit {
    let blend = |measure: fn(&Query, TermSet) -> f32| {
        measure(query, own) * (1.0 - NEARBY_SHARE) + measure(query, nearby) * NEARBY_SHARE
    };
    let coverage = blend(Query::coverage);
    let usual = settings.min_coverage as f32;
    let needed = match talk {
        None => usual,
        Some(Talk::AskedFor) => usual * WHEN_ASKED_FOR,
        Some(Talk::InDoubt) if query.information(own) >= INFORMATION_IN_DOUBT => {
            return if query.coverage(own) >= usual.max(COVERAGE_IN_DOUBT) { Fit::Good } else { Fit::Poor };
        }
        Some(Talk::InDoubt | Talk::Never) => return Fit::Poor,
    };
    let least_subjects = if coverage > NEARLY_ALL { 1 } else { 2 };
    if query.subject_words(nearby) < least_subjects || blend(Query::information) < LEAST_INFORMATION {
        Fit::Poor
    } else if coverage >= needed || query.information(own) >= PLENTY_OF_INFORMATION {
        Fit::Good
    } else if coverage >= needed * FAIR_FROM {
        Fit::Fair
    } else {
        Fit::Poor
    }
}
