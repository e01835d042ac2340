//! Checks that the words which a model quotes support what it wants to write or remove.
//!
//! The checks compare words, so they catch an entry that was made up or has a clause of its own. They
//! cannot prove that an entry is true.

pub(crate) mod cues;
pub(crate) mod literals;
mod polarity;
mod rewording;
pub(crate) mod terms;
#[cfg(test)]
mod tests;

use crate::refusal::{Refusal, require};
use cues::has_any;
use terms::{Terms, clauses};

pub(crate) use polarity::reverses;
pub(crate) use rewording::{check_rewording, checked_merge};

/// An entry may have this many words that its source lacks, however short it is.
const ALLOWED_NEW_WORDS: f32 = 2.0;
/// The share of an entry's words that the exchange around its quotation must have.
const MIN_SHARE: f32 = 0.3;
/// The share of a global rule's words that the user must have typed or agreed to.
const MIN_GLOBAL_SHARE: f32 = 0.5;
/// A statement or a phrase of this many words, none of which its source has, was made up.
const MIN_INVENTED_WORDS: usize = 3;
/// A word or two may differ from the source, but none of these: each can turn a rule into a hazard.
const BYPASS_WORDS: [&str; 3] =
    ["skip,skipping,disable,disabling,bypass,bypassing,ignore,ignoring,turn off", "force,forcing", "without"];

/// One place where a quotation stands, and what was said around it.
#[derive(Default)]
pub(crate) struct Evidence {
    /// The sentences that hold the quotation, and one on each side.
    pub sentences: String,
    /// Only the sentences that hold it.
    pub quoted: String,
    /// The whole message. If the user typed the quotation, it leaves out what they pasted.
    pub message: String,
    pub is_typed: bool,
    /// What Claude had said and done, if the message is on the user's side.
    pub answered: String,
    /// The end of that text, where Claude asks its question.
    pub question: String,
    /// The messages and actions from Claude's last turn to its next.
    pub exchange: String,
}

/// What a model wants to write.
pub(crate) struct Wording<'a> {
    pub text: &'a str,
    /// Its detail, reasons and alternatives.
    pub rest: &'a str,
    /// The entry that it replaces, or nothing.
    pub replaces: &'a str,
}

impl Evidence {
    /// Checks a new project entry against this evidence. `conversation` is all the text that the job
    /// covers.
    pub fn supports_entry(&self, wording: &Wording, conversation: &str) -> Result<(), Refusal> {
        let Wording { text, rest, replaces } = wording;
        let entry = Terms::of(text);
        let words = format!("{}\n{}", self.referent(), self.sentences);
        require(shares_subject(text, &words), Refusal::Unfounded)?;

        let (near, all) = (format!("{}\n{replaces}", self.exchange), format!("{conversation}\n{replaces}"));
        let is_named =
            |name: &String| literals::is_named_in(name, &all) || literals::has_parts_of(name, &near);
        require(literals::names(&format!("{text}\n{rest}")).iter().all(is_named), Refusal::UnknownName)?;

        let is_covered = is_covered(&entry, &Terms::of(&near), MIN_SHARE)
            && !has_invented_clause(text, &Terms::of(&all), MIN_INVENTED_WORDS as f32);
        // Of a translation, only the names and the length can be checked.
        let may_be_translation =
            self.is_translated_in(text) && entry.weight() <= Terms::of(&words).weight() + ALLOWED_NEW_WORDS;
        require(is_covered || may_be_translation, Refusal::Unfounded)?;
        require(!polarity::contradicts(text, &self.sentences), Refusal::Unfounded)?;
        // "We switch to Postmark" has no word of the entry about Mailgun that it ends.
        let is_switch = has_any(&self.sentences, cues::SWITCHES) && !polarity::forbids(replaces);
        if is_switch { Ok(()) } else { self.allows_replacing(wording, false) }
    }

    /// Returns the user's own sentence if the model translated it. That is saved instead, since a
    /// translation cannot be checked.
    pub fn untranslated(&self, text: &str) -> Option<&str> {
        let is_rule = has_any(&self.quoted, cues::LASTING) && !cues::asks(&self.quoted);
        (self.is_typed && is_rule && self.is_translated_in(text)).then_some(self.quoted.trim())
    }

    /// Checks a new global rule. It must rest on typed words alone, or on a question from Claude to which
    /// the user said yes.
    pub fn supports_rule(&self, wording: &Wording) -> Result<(), Refusal> {
        require(self.is_typed, Refusal::NotUsersWords)?;
        let alone = self.supports_rule_with(wording, "");
        if alone.is_err() && self.agrees() {
            return self.supports_rule_with(wording, &self.question);
        }
        alone
    }

    fn supports_rule_with(&self, wording: &Wording, question: &str) -> Result<(), Refusal> {
        let Wording { text, rest, replaces } = wording;
        let words = format!("{question}\n{}", self.sentences);
        require(shares_subject(text, &words), Refusal::Unfounded)?;
        let said = format!("{question}\n{}\n{replaces}", self.message);
        require(literals::all_named_in(&format!("{text}\n{rest}"), &said), Refusal::UnknownName)?;

        let (entry, known) = (Terms::of(text), Terms::of(&said));
        let is_covered = is_covered(&entry, &known, MIN_GLOBAL_SHARE)
            && !has_invented_clause(text, &known, ALLOWED_NEW_WORDS)
            && clauses(text).all(|clause| polarity::forbids(clause) || !has_invented_phrase(clause, &known))
            && !bypasses_safeguard(text, &said);
        require(is_covered && !polarity::contradicts(text, &words), Refusal::Unfounded)?;

        let is_plain_order = question.is_empty()
            && literals::names(text).is_empty()
            && (cues::is_style_rule(&self.quoted) && entry.missing_from(&known).weight() < ALLOWED_NEW_WORDS
                || polarity::forbids(text) && polarity::forbids(&self.quoted));
        let is_lasting = has_any(&words, cues::LASTING) || is_plain_order;
        require(
            is_lasting && !has_any(&format!("{question}\n{}", self.quoted), cues::CITES_OTHERS),
            Refusal::OneOff,
        )?;
        self.allows_replacing(wording, true)
    }

    /// Checks the removal of an entry. The words must be about it and say that something changed, and a
    /// global rule must be revoked outright.
    pub fn supports_removal(&self, entry: &str, is_global: bool) -> Result<(), Refusal> {
        require(self.is_typed || !is_global, Refusal::NotUsersWords)?;
        let answered = match is_global {
            true if self.agrees() => self.question.as_str(),
            true => "",
            false => self.referent(),
        };
        let words = format!("{answered}\n{}", self.sentences);
        let (terms, said) = (Terms::of(entry), Terms::of(&words));
        let is_about_it = terms.shares_word_with(&said)
            && (terms.found_in(&said).weight() >= 2.0 || terms.share_in(&said) >= MIN_SHARE);
        let has_changed = !polarity::forbids(entry) && (cues::changes(&words) || polarity::forbids(&words));
        let is_ended = polarity::revokes(&words, entry) || has_changed && !is_global;
        require(is_about_it && is_ended, Refusal::Unfounded)
    }

    fn agrees(&self) -> bool {
        memcore::text::agrees(&self.sentences) && cues::offers(&self.question)
    }

    /// Returns what Claude had said, if the words refer to it. In any language, a short reply to a question
    /// does.
    fn referent(&self) -> &str {
        let is_reply =
            cues::asks(&self.question) && Terms::of(&self.sentences).weight() <= 2.0 * ALLOWED_NEW_WORDS;
        if is_reply || cues::refers_back(&self.sentences) { &self.answered } else { "" }
    }

    fn is_translated_in(&self, text: &str) -> bool {
        cues::is_other_language(text) != cues::is_other_language(&self.message)
    }

    /// Checks that the words are also about the replaced entry. Good evidence for one entry is no reason to
    /// remove another.
    fn allows_replacing(&self, wording: &Wording, is_global: bool) -> Result<(), Refusal> {
        let Wording { text, replaces, .. } = wording;
        let first_word = |text| memcore::text::words(text).into_iter().next();
        let old = Terms::of(replaces);
        let said = Terms::of(&format!("{text}\n{}\n{}", self.question, self.message));
        // "Use yarn" and "Use pnpm" have only their form in common.
        let has_same_form = first_word(replaces) == first_word(text)
            && !polarity::forbids(replaces)
            && (old.weight() <= ALLOWED_NEW_WORDS || old.shares_word_with(&said));
        // One word in common is too little to end a global rule or a prohibition.
        let is_enough = !is_global && !polarity::forbids(replaces)
            || old.found_in(&said).weight() >= 2.0
            || old.share_in(&said) > MIN_GLOBAL_SHARE
            || cues::changes(&self.sentences);
        let is_about_it = old.shares_word_with(&said) && is_enough || has_same_form;
        require(replaces.is_empty() || is_about_it, Refusal::Unfounded)
    }
}

/// Removes from an entry's detail or reason the sentences that have no word in common with the source.
pub(crate) fn supported_sentences(text: &str, source: &str) -> String {
    let known = Terms::of(source);
    let is_supported = |sentence: &&str| {
        let terms = Terms::of(sentence);
        terms.weight() <= MIN_INVENTED_WORDS as f32
            || memcore::text::words(sentence).len() <= MIN_INVENTED_WORDS
            || terms.shares_word_with(&known)
    };
    memcore::text::sentences(text).filter(is_supported).collect::<String>().trim_end().to_owned()
}

/// Tells whether a claim has a subject in common with the words that are quoted for it.
pub(crate) fn shares_subject(claim: &str, source: &str) -> bool {
    Terms::of(claim).shares_word_with(&Terms::of(source))
}

/// Tells whether the words say an entry again. One word in common is too little, unless the entry has few more.
pub(crate) fn restates(entry: &str, words: &str) -> bool {
    let (entry, said) = (Terms::of(entry), Terms::of(words));
    entry.found_in(&said).weight() >= 2.0 || entry.share_in(&said) > MIN_SHARE
}

/// Tells whether a message only agrees to what came before.
pub(crate) fn is_assent(message: &str) -> bool {
    memcore::text::agrees(message) && Terms::of(message).weight() <= 2.0 * ALLOWED_NEW_WORDS
}

fn is_covered(entry: &Terms, source: &Terms, min_share: f32) -> bool {
    entry.missing_from(source).weight() <= ALLOWED_NEW_WORDS || entry.share_in(source) >= min_share
}

/// Works like `has_invented_clause`, for words that are joined on with no comma.
fn has_invented_phrase(text: &str, source: &Terms) -> bool {
    let words = text.split_whitespace().map(Terms::of).filter(|word| word.weight() > 0.0);
    let is_new: Vec<bool> = words.map(|word| word.share_in(source) == 0.0).collect();
    is_new.windows(MIN_INVENTED_WORDS).any(|phrase| !phrase.contains(&false))
}

/// Tells whether the text allows a short cut that its source does not name. Forbidding one is harmless.
fn bypasses_safeguard(text: &str, source: &str) -> bool {
    let mut orders = clauses(text).filter(|clause| !polarity::forbids(clause));
    // "Don't ask me" may well become "without asking".
    let is_named =
        |words: &str| has_any(source, words) || words == "without" && has_any(source, "do not,no,never,stop");
    orders.any(|order| BYPASS_WORDS.iter().any(|words| has_any(order, words) && !is_named(words)))
}

/// Tells whether the text has a clause of at least `min_words` words, none of which the source has.
fn has_invented_clause(text: &str, source: &Terms, min_words: f32) -> bool {
    clauses(text)
        .map(Terms::of)
        .any(|clause| clause.weight() >= min_words && !clause.shares_word_with(source))
}
