//! Splits a message into the sentences that the user wrote, and those into phrases to compare.

use std::collections::BTreeSet;

use itertools::Itertools;
use memcore::text;
use memcore::transcript::{Author, Turn, paste};

use crate::evidence::terms::{clauses, names_a_subject, word_share};

/// A message of more lines holds a log or a document, and the user's own words are at its ends.
const MAX_LINES: usize = 8;
const END_LINES: usize = 2;
const MAX_SENTENCES: usize = 10;
const MAX_CLAUSES: usize = 8;
const MAX_SENTENCE_BYTES: usize = 800;
const WORDING_CHARS: usize = 160;
/// The stems of words that only keep a conversation going.
const FILLERS: &str = "actual ahead continu cool fine good great guess hmm look mayb nice okay perfect \
    proceed realli sens someth sorri sound still take thank think well wonder yeah yep";
/// These stems tell little of an entry's subject, but "run the tests" is nothing without its verb.
const VERBS: [&str; 3] = ["run", "use", "keep"];
const OUTPUT_STARTS: [&str; 12] = ["  ", "\t", "[", "{", "+", "$", "#", "|", "=", "//", "Error:", "error:"];
const CONNECTIVES: [&str; 6] = [": ", " (", " - ", " then ", " so ", " because "];
/// Stands for the negation that opens a prohibition. No word gives this term.
pub(super) const PROHIBITION: &str = "!";

pub(super) struct Sentence {
    /// The whole sentence comes first, and then its clauses.
    pub phrases: Vec<Phrase>,
}

pub(super) struct Phrase {
    pub text: String,
    pub terms: BTreeSet<String>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Sentence,
    Clause,
    /// A clause such as "don't push", which makes sense alone.
    Prohibition,
}

/// Returns the sentences that the user typed, apart from routine ones such as "yes" and "commit".
pub(super) fn typed_sentences(turn: &Turn) -> Vec<Sentence> {
    if turn.author != Author::Typed || !turn.kind.is_user() {
        return Vec::new();
    }
    let mut lines: Vec<&str> = paste::typed(&turn.text).into_iter().flat_map(str::lines).collect();
    if lines.len() > MAX_LINES {
        lines.drain(END_LINES..lines.len() - END_LINES);
    }
    if lines.len() > 1 {
        lines.retain(|line| !is_heading(line));
    }
    let sentences = lines.into_iter().flat_map(text::sentences).filter(|sentence| is_prose(sentence));
    sentences.filter_map(Sentence::of).take(MAX_SENTENCES).collect()
}

impl Sentence {
    fn of(sentence: &str) -> Option<Self> {
        let sentence = text::one_line(sentence);
        let sentence = sentence.trim_start_matches(['-', '*', ' ']);
        let divided = CONNECTIVES.iter().fold(sentence.to_owned(), |text, word| text.replace(word, ","));
        let parts: Vec<Phrase> = clauses(&divided).map(Phrase::of_clause).collect();
        let terms = parts.iter().flat_map(|part| &part.terms).filter(|term| *term != PROHIBITION);
        let whole =
            Phrase { text: sentence.to_owned(), terms: terms.cloned().collect(), form: Form::Sentence };
        let is_routine = whole.words() < 2.0
            && whole.terms.iter().all(|term| memindex::is_generic(term) || word_share(term) < 1.0);
        let is_needed = |part: &Phrase| part.words() >= 2.0 && part.terms != whole.terms;
        let mut phrases: Vec<Phrase> = parts.into_iter().filter(is_needed).take(MAX_CLAUSES).collect();
        if !is_routine {
            phrases.insert(0, whole);
        }
        (!phrases.is_empty()).then_some(Self { phrases })
    }

    /// Returns the text of one phrase, on a short line.
    pub fn phrase(&self, at: usize) -> String {
        text::shorten(&self.phrases[at].text, WORDING_CHARS)
    }

    /// Returns the whole sentence if it fits on a short line, and otherwise this phrase of it.
    pub fn wording(&self, phrase: usize) -> String {
        self.phrase(if self.phrases[0].text.chars().count() <= WORDING_CHARS { 0 } else { phrase })
    }
}

impl Phrase {
    fn of_clause(clause: &str) -> Self {
        let words = clause.split(' ').filter(|word| !word.contains("://"));
        let words = words.map(bare_name).join(" ");
        let mut terms: BTreeSet<String> =
            memindex::terms_of(&words).into_iter().filter(|term| counts(term)).collect();
        let opening =
            text::words(clause).into_iter().find(|word| !["please", "just", "do"].contains(&&**word));
        let forbids = opening.is_some_and(|word| text::is_negation(&word));
        terms.extend(forbids.then(|| PROHIBITION.to_owned()));
        Self {
            text: clause.trim().to_owned(),
            terms,
            form: if forbids { Form::Prohibition } else { Form::Clause },
        }
    }

    pub fn words(&self) -> f32 {
        self.terms.iter().map(|term| word_share(term)).sum()
    }
}

/// Drops the folders and the extension of a path, which would outweigh the words around it.
fn bare_name(word: &str) -> &str {
    let name = word.rsplit('/').find(|name| !name.is_empty()).unwrap_or_default();
    let is_extension = |end: &str| end.starts_with(|first: char| first.is_ascii_lowercase());
    name.split_once('.')
        .filter(|(stem, end)| !stem.is_empty() && is_extension(end))
        .map_or(name, |(stem, _)| stem)
}

fn counts(term: &str) -> bool {
    let is_filler = FILLERS.split(' ').any(|filler| filler == term);
    VERBS.contains(&term) || names_a_subject(term) && term.contains(char::is_alphabetic) && !is_filler
}

/// Tells a person's sentence from a line of code or output that was pasted without a mark.
fn is_prose(sentence: &str) -> bool {
    let is_plain = |word: &&str| {
        let word = word.trim_matches(|mark: char| ".,:;!?()\"`".contains(mark));
        !word.contains(|mark: char| mark.is_ascii() && !mark.is_alphabetic() && !"'-".contains(mark))
    };
    let words: Vec<&str> = sentence.split_whitespace().collect();
    let is_output = OUTPUT_STARTS.iter().any(|start| sentence.starts_with(start));
    !is_output
        && sentence.len() <= MAX_SENTENCE_BYTES
        && 2 * words.iter().copied().filter(is_plain).count() >= words.len()
}

/// Recognises a line in title case, as the forms that people paste have them.
fn is_heading(line: &str) -> bool {
    line.contains(char::is_lowercase)
        && line.split_whitespace().all(|word| word.starts_with(char::is_uppercase))
}
