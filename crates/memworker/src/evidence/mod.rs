//! Checks that the words which a model quotes support what it wants to write or remove.
//!
//! The checks compare words, so they catch an entry that was made up or has a clause of its own. They
//! cannot prove that an entry is true.

mod cues;
mod polarity;
mod rewording;
mod terms;
#[cfg(test)]
mod tests;

use crate::literals;
use crate::operation::{Refusal, require};
pub(crate) use rewording::{check_rewording, checked_merge};
pub(crate) use terms::sentences;
use terms::{Terms, clauses};

/// An entry may have this many words that its source lacks, however short it is.
const FREE_WORDS: f32 = 2.0;
/// Of an entry's words, how many the exchange around its quotation must have.
const MIN_SHARE: f32 = 0.3;
/// Of a global rule's words, how many the user must have typed or agreed to.
const MIN_GLOBAL_SHARE: f32 = 0.5;

/// One place where a quotation stands, and what was said around it.
#[derive(Default)]
pub(crate) struct Evidence {
    /// The sentences that hold the quotation, and one on each side.
    pub sentences: String,
    /// The message that has them. If the user typed the quotation, only what they typed.
    pub message: String,
    pub is_typed: bool,
    /// What Claude had said and done, if the message is on the user's side.
    pub answered: String,
    /// The end of that, where Claude asks.
    pub question: String,
    /// The messages and actions from Claude's last turn to its next.
    pub exchange: String,
}

/// What a model wants to write.
pub(crate) struct Proposal<'a> {
    pub text: &'a str,
    /// Its detail, reasons and alternatives.
    pub rest: &'a str,
    /// The entry that it replaces, or nothing.
    pub replaces: &'a str,
}

impl Evidence {
    /// `conversation` is all the text of the span.
    pub fn supports_entry(&self, proposal: &Proposal, conversation: &str) -> Result<(), Refusal> {
        let Proposal { text, rest, replaces } = proposal;
        let entry = Terms::of(text);
        let answered = if cues::points_back(&self.sentences) { self.answered.as_str() } else { "" };
        require(self.bears_on(text, answered), Refusal::Unfounded)?;

        let (near, all) = (format!("{}\n{replaces}", self.exchange), format!("{conversation}\n{replaces}"));
        let is_named =
            |name: &String| literals::is_named_in(name, &all) || literals::has_parts_of(name, &near);
        require(literals::names(&format!("{text}\n{rest}")).iter().all(is_named), Refusal::UnknownName)?;

        let is_covered =
            is_covered(&entry, &Terms::of(&near), MIN_SHARE) && !has_own_clause(text, &Terms::of(&all), 3.0);
        require(is_covered || self.is_translated_in(text), Refusal::Unfounded)?;
        require(!polarity::contradicts(text, &self.sentences), Refusal::Unfounded)?;
        // "We switch to Postmark" has no word of the entry about Mailgun that it ends.
        if cues::changes(&self.sentences) { Ok(()) } else { self.allows_replacing(proposal) }
    }

    /// A global rule rests on typed words alone, or on a question of Claude's to which they say yes.
    pub fn supports_rule(&self, proposal: &Proposal) -> Result<(), Refusal> {
        require(self.is_typed, Refusal::NotUsersWords)?;
        let alone = self.supports_rule_with(proposal, "");
        if alone.is_err() && cues::agrees(&self.sentences) {
            return self.supports_rule_with(proposal, &self.question);
        }
        alone
    }

    fn supports_rule_with(&self, proposal: &Proposal, question: &str) -> Result<(), Refusal> {
        let Proposal { text, rest, replaces } = proposal;
        require(self.bears_on(text, question), Refusal::Unfounded)?;
        let said = format!("{question}\n{}\n{replaces}", self.message);
        require(literals::all_named_in(&format!("{text}\n{rest}"), &said), Refusal::UnknownName)?;

        let (entry, known) = (Terms::of(text), Terms::of(&said));
        let is_covered = is_covered(&entry, &known, MIN_GLOBAL_SHARE) && !has_own_clause(text, &known, 2.0);
        require(is_covered || self.is_translated_in(text), Refusal::Unfounded)?;
        let words = format!("{question}\n{}", self.sentences);
        require(!polarity::contradicts(text, &words), Refusal::Unfounded)?;

        // "Answer in German" is a rule as it stands. "Run this script" and "can you fix it?" are tasks.
        let is_plain_order = question.is_empty()
            && !cues::asks(&self.sentences)
            && literals::names(text).is_empty()
            && (entry.is_within(&known) || cues::is_other_language(&self.sentences));
        require(cues::stands(&words) || is_plain_order, Refusal::OneOff)?;
        self.allows_replacing(proposal)
    }

    /// The words must be about the entry. For a global rule, the user must take it back.
    pub fn supports_removal(&self, entry: &str, is_global: bool) -> Result<(), Refusal> {
        require(self.is_typed || !is_global, Refusal::NotUsersWords)?;
        let answered = match is_global {
            true if cues::agrees(&self.sentences) => self.question.as_str(),
            false if cues::points_back(&self.sentences) => self.answered.as_str(),
            _ => "",
        };
        let words = format!("{answered}\n{}", self.sentences);
        let (terms, said) = (Terms::of(entry), Terms::of(&words));
        let is_about_it = terms.touches(&said)
            && (terms.found_in(&said).weight() >= 2.0 || terms.share_in(&said) >= MIN_SHARE);
        require(is_about_it && (!is_global || cues::takes_back(&words)), Refusal::Unfounded)
    }

    fn bears_on(&self, text: &str, answered: &str) -> bool {
        // Models often write English whatever they read. No word can match then, so only a rule passes.
        let is_translated_rule = cues::is_other_language(&self.sentences)
            && !cues::is_other_language(text)
            && cues::stands(&self.sentences);
        bears_on(text, &format!("{answered}\n{}", self.sentences)) || is_translated_rule
    }

    fn is_translated_in(&self, text: &str) -> bool {
        cues::is_other_language(text) != cues::is_other_language(&self.message)
    }

    /// Good evidence for one entry is no reason to remove another.
    fn allows_replacing(&self, Proposal { text, replaces, .. }: &Proposal) -> Result<(), Refusal> {
        let first_word = |text| memcore::text::words(text).into_iter().next();
        // "Use yarn" and "Use pnpm" have only their form in common.
        let has_same_form =
            Terms::of(replaces).weight() <= FREE_WORDS && first_word(replaces) == first_word(text);
        let is_related = bears_on(replaces, &format!("{text}\n{}\n{}", self.question, self.message));
        require(replaces.is_empty() || is_related || has_same_form, Refusal::Unfounded)
    }
}

/// Whether a claim has a subject in common with the words that are given for it.
pub(crate) fn bears_on(claim: &str, source: &str) -> bool {
    Terms::of(claim).touches(&Terms::of(source))
}

/// Whether a message says little by itself, and agrees to what came before.
pub(crate) fn is_assent(message: &str) -> bool {
    cues::agrees(message) && Terms::of(message).weight() <= 2.0 * FREE_WORDS
}

fn is_covered(entry: &Terms, source: &Terms, min_share: f32) -> bool {
    entry.missing_from(source).weight() <= FREE_WORDS || entry.share_in(source) >= min_share
}

/// Whether the text has a statement of at least `min_words` of which the source knows nothing.
fn has_own_clause(text: &str, source: &Terms, min_words: f32) -> bool {
    clauses(text).map(Terms::of).any(|clause| clause.weight() >= min_words && !clause.touches(source))
}
