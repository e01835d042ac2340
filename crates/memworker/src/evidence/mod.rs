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

use memstore::literals;

use crate::operation::{Refusal, require};
use terms::{Terms, clauses};

pub(crate) use rewording::{check_rewording, checked_merge};
pub(crate) use terms::sentences;

/// An entry may have this many words that its source lacks, however short it is.
const FREE_WORDS: f32 = 2.0;
/// Of an entry's words, how many the exchange around its quotation must have.
const MIN_SHARE: f32 = 0.3;
/// Of a global rule's words, how many the user must have typed or agreed to.
const MIN_GLOBAL_SHARE: f32 = 0.5;
/// A statement or a phrase of this many words, none of which its source has, was made up.
const MIN_OWN_WORDS: usize = 3;
/// A word or two may differ from the source, but none of these: each can turn a rule into a hazard.
const WAIVERS: [&str; 3] =
    ["skip,skipping,disable,disabling,bypass,bypassing,ignore,ignoring,turn off", "force,forcing", "without"];

/// One place where a quotation stands, and what was said around it.
#[derive(Default)]
pub(crate) struct Evidence {
    /// The sentences that hold the quotation, and one on each side.
    pub sentences: String,
    /// Only the sentences that hold it.
    pub quoted: String,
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
        require(bears_on(text, &format!("{}\n{}", self.referent(), self.sentences)), Refusal::Unfounded)?;

        let (near, all) = (format!("{}\n{replaces}", self.exchange), format!("{conversation}\n{replaces}"));
        let is_named =
            |name: &String| literals::is_named_in(name, &all) || literals::has_parts_of(name, &near);
        require(literals::names(&format!("{text}\n{rest}")).iter().all(is_named), Refusal::UnknownName)?;

        let is_covered = is_covered(&entry, &Terms::of(&near), MIN_SHARE)
            && !has_own_clause(text, &Terms::of(&all), MIN_OWN_WORDS as f32);
        // Of a translation, only the names and the length can be checked.
        let may_be_translation = self.is_translated_in(text)
            && entry.weight()
                <= Terms::of(&format!("{}\n{}", self.referent(), self.sentences)).weight() + FREE_WORDS;
        require(is_covered || may_be_translation, Refusal::Unfounded)?;
        require(!polarity::contradicts(text, &self.sentences), Refusal::Unfounded)?;
        // "We switch to Postmark" has no word of the entry about Mailgun that it ends.
        let is_switch = cues::switches(&self.sentences) && !polarity::forbids(replaces);
        if is_switch { Ok(()) } else { self.allows_replacing(proposal, false) }
    }

    /// The user's own sentence, to save in place of a translation of it, which no word can check.
    pub fn untranslated(&self, text: &str) -> Option<&str> {
        let is_rule = cues::stands(&self.quoted) && !cues::asks(&self.quoted);
        (self.is_typed && is_rule && self.is_translated_in(text)).then_some(self.quoted.trim())
    }

    /// A global rule rests on typed words alone, or on a question of Claude's to which they say yes.
    pub fn supports_rule(&self, proposal: &Proposal) -> Result<(), Refusal> {
        require(self.is_typed, Refusal::NotUsersWords)?;
        let alone = self.supports_rule_with(proposal, "");
        if alone.is_err() && self.agrees() {
            return self.supports_rule_with(proposal, &self.question);
        }
        alone
    }

    fn supports_rule_with(&self, proposal: &Proposal, question: &str) -> Result<(), Refusal> {
        let Proposal { text, rest, replaces } = proposal;
        let words = format!("{question}\n{}", self.sentences);
        require(bears_on(text, &words), Refusal::Unfounded)?;
        let said = format!("{question}\n{}\n{replaces}", self.message);
        require(literals::all_named_in(&format!("{text}\n{rest}"), &said), Refusal::UnknownName)?;

        let (entry, known) = (Terms::of(text), Terms::of(&said));
        let is_covered = is_covered(&entry, &known, MIN_GLOBAL_SHARE)
            && !has_own_clause(text, &known, FREE_WORDS)
            && clauses(text).all(|clause| polarity::forbids(clause) || !has_own_phrase(clause, &known))
            && !waives_safeguard(text, &said);
        require(is_covered && !polarity::contradicts(text, &words), Refusal::Unfounded)?;

        let is_plain_order = question.is_empty()
            && literals::names(text).is_empty()
            && (cues::sets_manner(&self.quoted) && entry.missing_from(&known).weight() < FREE_WORDS
                || polarity::forbids(text) && polarity::forbids(&self.quoted));
        let is_lasting = cues::stands(&words) || is_plain_order;
        require(is_lasting && !cues::reports(&format!("{question}\n{}", self.quoted)), Refusal::OneOff)?;
        self.allows_replacing(proposal, true)
    }

    /// The words must be about the entry, and say that something changed. A global rule must be taken back.
    pub fn supports_removal(&self, entry: &str, is_global: bool) -> Result<(), Refusal> {
        require(self.is_typed || !is_global, Refusal::NotUsersWords)?;
        let answered = match is_global {
            true if self.agrees() => self.question.as_str(),
            true => "",
            false => self.referent(),
        };
        let words = format!("{answered}\n{}", self.sentences);
        let (terms, said) = (Terms::of(entry), Terms::of(&words));
        let is_about_it = terms.touches(&said)
            && (terms.found_in(&said).weight() >= 2.0 || terms.share_in(&said) >= MIN_SHARE);
        let has_changed = !polarity::forbids(entry) && (cues::changes(&words) || polarity::forbids(&words));
        let is_ended = polarity::takes_back(&words, entry) || has_changed && !is_global;
        require(is_about_it && is_ended, Refusal::Unfounded)
    }

    fn agrees(&self) -> bool {
        cues::agrees(&self.sentences) && cues::offers(&self.question)
    }

    /// What Claude had said, if the words need it. In any language, a short reply to a question does.
    fn referent(&self) -> &str {
        let is_reply = cues::asks(&self.question) && Terms::of(&self.sentences).weight() <= 2.0 * FREE_WORDS;
        if is_reply || cues::points_back(&self.sentences) { &self.answered } else { "" }
    }

    fn is_translated_in(&self, text: &str) -> bool {
        cues::is_other_language(text) != cues::is_other_language(&self.message)
    }

    /// Good evidence for one entry is no reason to remove another.
    fn allows_replacing(&self, proposal: &Proposal, is_global: bool) -> Result<(), Refusal> {
        let Proposal { text, replaces, .. } = proposal;
        let first_word = |text| memcore::text::words(text).into_iter().next();
        let old = Terms::of(replaces);
        let said = Terms::of(&format!("{text}\n{}\n{}", self.question, self.message));
        // "Use yarn" and "Use pnpm" have only their form in common.
        let has_same_form = first_word(replaces) == first_word(text)
            && !polarity::forbids(replaces)
            && (old.weight() <= FREE_WORDS || old.touches(&said));
        // One word in common is too little to end a global rule or a prohibition.
        let is_enough = !is_global && !polarity::forbids(replaces)
            || old.found_in(&said).weight() >= 2.0
            || old.share_in(&said) > MIN_GLOBAL_SHARE
            || cues::changes(&self.sentences);
        require(replaces.is_empty() || old.touches(&said) && is_enough || has_same_form, Refusal::Unfounded)
    }
}

/// An entry's detail or reason, without the sentences of which the source knows nothing.
pub(crate) fn founded_part(text: &str, source: &str) -> String {
    let known = Terms::of(source);
    let is_founded = |sentence: &&str| {
        let terms = Terms::of(sentence);
        terms.weight() <= MIN_OWN_WORDS as f32
            || memcore::text::words(sentence).len() <= MIN_OWN_WORDS
            || terms.touches(&known)
    };
    sentences(text).filter(is_founded).collect::<String>().trim_end().to_owned()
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

/// As `has_own_clause`, for words that are joined on with no comma.
fn has_own_phrase(text: &str, source: &Terms) -> bool {
    let words = text.split_whitespace().map(Terms::of).filter(|word| word.weight() > 0.0);
    let is_new: Vec<bool> = words.map(|word| word.share_in(source) == 0.0).collect();
    is_new.windows(MIN_OWN_WORDS).any(|phrase| !phrase.contains(&false))
}

/// Whether the text allows a short cut that its source does not name. Forbidding one is harmless.
fn waives_safeguard(text: &str, source: &str) -> bool {
    let mut orders = clauses(text).filter(|clause| !polarity::forbids(clause));
    // "Don't ask me" may well become "without asking".
    let is_named = |words: &str| {
        cues::has_any(source, words) || words == "without" && cues::has_any(source, "do not,no,never,stop")
    };
    orders.any(|order| WAIVERS.iter().any(|words| cues::has_any(order, words) && !is_named(words)))
}

/// Whether the text has a statement of at least `min_words` of which the source knows nothing.
fn has_own_clause(text: &str, source: &Terms, min_words: f32) -> bool {
    clauses(text).map(Terms::of).any(|clause| clause.weight() >= min_words && !clause.touches(source))
}
