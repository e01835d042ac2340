//! Decides whether a hit covers the prompt, and tells Claude something new.

use std::cell::OnceCell;

use memcore::settings::Recall;
use memcore::{Sketch, text, transcript};
use memindex::{Hit, Kind, Query, Role, TermSet};

use crate::context::{Context, repeats};
use crate::{frame, source};

/// The weight of a word that is beside the excerpt and not in it.
const NEARBY_SHARE: f32 = 0.7;
/// No single hit covers a long prompt. A hit with this much of its `Query::information` is enough.
const PLENTY_OF_INFORMATION: f32 = 5.0;
/// A hit must match at least this much information. A single word must be rare to do so.
const LEAST_INFORMATION: f32 = 0.8;
/// The coverage at which one word that names a subject can be enough.
const NEARLY_ALL: f32 = 0.75;
/// A question with this share of its words in the prompt counts as the same question.
const ECHO_FROM: f32 = 0.7;
/// A loaded entry makes a hit unnecessary if it has this share of what the hit matched.
const ANSWERS_FROM: f32 = 0.8;
/// In a question with one of these words, a single subject word is enough.
const ABOUT_THE_PAST: [&str; 6] = ["we", "our", "did", "was", "were", "remember"];

pub struct Judge<'a> {
    query: &'a Query,
    context: &'a Context<'a>,
    settings: &'a Recall,
    prompt: Sketch,
    asks_about_past: bool,
    /// The lines of loaded memory, each with the terms that it may have.
    loaded: OnceCell<Vec<(TermSet, String)>>,
}

impl<'a> Judge<'a> {
    pub fn new(prompt: &str, query: &'a Query, context: &'a Context<'a>, settings: &'a Recall) -> Self {
        let asks_about_past = prompt.contains(['?', '？'])
            && text::words(prompt).iter().any(|word| ABOUT_THE_PAST.contains(&word.as_str()));
        let (prompt, loaded) = (Sketch::of(prompt), OnceCell::new());
        Self { query, context, settings, prompt, asks_about_past, loaded }
    }

    /// Returns the excerpt if the hit is worth showing. An update to a chosen hit need not cover the prompt.
    pub fn excerpt_worth_showing(
        &self,
        Hit { item, own_terms, adjacent_terms, .. }: &Hit,
        is_update: bool,
    ) -> Option<String> {
        if item.kind == Kind::Message
            && (item.author == Some(transcript::Author::Machine)
                || item.role == Some(Role::Assistant) && transcript::is_narration(&item.text)
                || is_bare_question(&item.text))
        {
            return None;
        }
        let is_memory = item.kind == Kind::Memory;
        let around = own_terms.union(*adjacent_terms);
        if !(is_update || self.is_covered(*own_terms, around, is_memory))
            || self.context.is_about_this_session(item)
        {
            return None;
        }
        let unseen = source::unseen_text(item, self.context)?;
        let excerpt = self.query.excerpt(&unseen, frame::excerpt_chars(self.settings));
        // A long text has many words by chance, so only those that stand together count.
        let nearby = if is_memory { around } else { excerpt.terms.union(*adjacent_terms) };
        let words = Sketch::of(&excerpt.text);
        let updates_subject = || is_update && self.query.subject_words(excerpt.terms) >= 2;
        let covers_prompt = || {
            let in_entry = self.query.terms_in(if is_memory { &item.text } else { "" });
            self.is_covered(excerpt.terms.union(in_entry), nearby, is_memory)
        };
        let is_worth_it = !self.is_echo(&excerpt.text)
            && !words.is_empty()
            && (updates_subject() || covers_prompt())
            && (self.context.is_newer_than_context(item)
                || !self.is_in_loaded_memory(&words, nearby.intersection(around), is_memory))
            && source::is_still_current(item, &excerpt.text, self.context);
        is_worth_it.then_some(excerpt.text)
    }

    /// Tells whether the text only says or asks what the prompt does, and so tells Claude nothing new.
    pub fn is_echo(&self, text: &str) -> bool {
        Sketch::of(text)
            .is_about_the_same(&self.prompt, if text.ends_with(['?', '？']) { ECHO_FROM } else { 1.0 })
    }

    fn is_covered(&self, own: TermSet, nearby: TermSet, is_memory: bool) -> bool {
        let query = self.query;
        let blend = |measure: fn(&Query, TermSet) -> f32| {
            measure(query, own) * (1.0 - NEARBY_SHARE) + measure(query, nearby) * NEARBY_SHARE
        };
        let coverage = blend(Query::coverage);
        let information = blend(Query::information);
        let least_subjects = if is_memory || self.asks_about_past { 1 } else { 2 };
        query.subject_words(nearby) >= if coverage > NEARLY_ALL { least_subjects } else { 2 }
            && information >= LEAST_INFORMATION
            && (f64::from(coverage) >= self.settings.min_coverage
                || query.information(own) >= PLENTY_OF_INFORMATION)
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

/// Tells whether a message is only a question, which is of no use without its answer.
fn is_bare_question(text: &str) -> bool {
    text.strip_suffix(['?', '？'])
        .is_some_and(|rest| !rest.contains(". ") && !rest.contains(['!', '。', '\n']))
}
