//! Finds a text again wherever a copy of it may be, and erases it.

use std::collections::HashSet;

use memcore::memory::{Document, Scope, decisions, entry_key, topic};
use memcore::text;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Change, State};
use crate::Result;

const MASK: &str = "[erased]";
/// Shorter sentences are too common to be copies.
const MIN_SENTENCE_CHARS: usize = 8;
const MIN_DETAIL_CHARS: usize = 40;
/// The share of a sentence's longer words that a paraphrase has.
const PARAPHRASE_SHARE: f64 = 0.6;

#[derive(Clone, Default)]
pub(super) struct Eraser {
    entries: Vec<String>,
    keys: HashSet<String>,
    /// Each is the words of one sentence.
    sentences: Vec<Vec<String>>,
    takes_paraphrases: bool,
}

impl Eraser {
    pub fn add_entry(&mut self, text: &str) {
        self.keys.insert(entry_key(text));
        self.entries.push(text.to_owned());
        self.add_sentences(topic::summary(text), MIN_SENTENCE_CHARS);
    }

    pub fn add_detail(&mut self, text: &str) {
        self.add_sentences(text, MIN_DETAIL_CHARS);
    }

    pub fn add_key(&mut self, key: &str) {
        self.keys.insert(key.to_owned());
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    /// For the conversation that an entry came from, where the same thing was said in other words.
    pub fn loosened<'a>(&self, evidence: impl Iterator<Item = &'a str>) -> Self {
        let mut loose = Self { takes_paraphrases: true, ..self.clone() };
        evidence.for_each(|evidence| loose.add_sentences(evidence, MIN_SENTENCE_CHARS));
        loose
    }

    fn add_sentences(&mut self, text: &str, min_chars: usize) {
        let words = text.lines().flat_map(sentences).map(text::words);
        self.sentences.extend(words.filter(|words| words.concat().len() >= min_chars));
    }

    fn matches(&self, sentence: &str) -> bool {
        let words = text::words(sentence);
        self.sentences.iter().any(|wanted| {
            words.windows(wanted.len()).any(|window| window == wanted)
                || self.takes_paraphrases && paraphrases(&words, wanted)
        })
    }

    /// Replaces each sentence that holds the text. `None` when there is none.
    pub fn erase_prose(&self, text: &str) -> Option<String> {
        let erase = |sentence: &str| match sentence.trim() {
            words if self.matches(words) => sentence.replacen(words, MASK, 1),
            _ => sentence.to_owned(),
        };
        Some(text.split_inclusive('\n').flat_map(sentences).map(erase).collect::<String>())
            .filter(|erased| erased != text)
    }

    /// Also drops the entries and decisions themselves, and lines of which nothing is left.
    pub fn erase_markdown(&self, text: &str) -> Option<String> {
        let mut rest = text.to_owned();
        for entry in self.entries.iter().filter(|_| text.contains("Choice")) {
            let spans = decisions::records_of(&Document::parse(rest.as_str()), entry);
            spans.into_iter().for_each(|span| rest.replace_range(span, ""));
        }
        for entry in Document::parse(rest.as_str())
            .entries()
            .iter()
            .rev()
            .filter(|entry| self.keys.contains(&entry.key))
        {
            rest.replace_range(entry.span.clone(), "");
        }
        let erase_line = |line: &str| match self.erase_prose(line) {
            Some(erased) if erased.replace(MASK, "").contains(char::is_alphanumeric) => erased,
            Some(_) => String::new(),
            None => line.to_owned(),
        };
        Some(rest.split_inclusive('\n').map(erase_line).collect::<String>()).filter(|erased| erased != text)
    }

    /// Erases from every text in a stored value. `None` when there is nothing to erase.
    fn erase_value<T: Serialize + DeserializeOwned>(&self, value: &T) -> Option<T> {
        const TEXT_FIELDS: [&str; 6] = ["text", "removed", "inserted", "replaced", "evidence", "reason"];
        fn walk(eraser: &Eraser, value: &mut Value, is_text: bool) -> bool {
            let any = |erased: Vec<bool>| erased.contains(&true);
            match value {
                Value::String(text) if is_text => {
                    eraser.erase_markdown(text).map(|erased| *text = erased).is_some()
                }
                Value::Array(items) => {
                    any(items.iter_mut().map(|item| walk(eraser, item, is_text)).collect())
                }
                Value::Object(fields) => any(fields
                    .iter_mut()
                    .map(|(name, field)| walk(eraser, field, TEXT_FIELDS.contains(&name.as_str())))
                    .collect()),
                _ => false,
            }
        }
        let mut value = serde_json::to_value(value).ok()?;
        walk(self, &mut value, false).then(|| serde_json::from_value(value).ok()).flatten()
    }

    fn is_topic_of_entry(&self, path: &std::path::Path) -> bool {
        self.entries.iter().flat_map(|entry| topic::links(entry)).any(|link| path.ends_with(link.file))
    }
}

impl Change<'_> {
    pub(super) fn erase_from_file(&mut self, path: &std::path::Path, eraser: &Eraser) -> Result<()> {
        let draft = self.draft(path)?;
        if let Some(erased) = eraser.erase_markdown(draft.text()) {
            draft.write_whole(&erased);
        }
        Ok(())
    }

    pub(super) fn erase_from_archives(&mut self, eraser: &Eraser) -> Result<()> {
        Scope::ALL.iter().try_for_each(|scope| {
            self.erase_from_file(&scope.archive(&self.context.layout, self.project), eraser)
        })
    }

    /// From the history of changes and from other entries' records. The former happens at once.
    pub(super) fn erase_from_bookkeeping(&mut self, eraser: &Eraser) -> Result<()> {
        for scope in Scope::ALL {
            for record in self.records(scope)?.values_mut() {
                if let Some(erased) = eraser.erase_value(record) {
                    let text =
                        if record.state == State::Live { record.text.clone() } else { erased.text.clone() };
                    *record = super::Record { text, ..erased };
                }
            }
        }
        self.erase_from_changes(eraser, |_| true)
    }

    pub(super) fn erase_from_changes(
        &self,
        eraser: &Eraser,
        is_wanted: impl Fn(super::Actor) -> bool,
    ) -> Result<()> {
        let store = &self.context.store;
        store.atomically(|| {
            for stored in
                store.changes(self.project, 0)?.into_iter().filter(|stored| is_wanted(stored.summary.actor))
            {
                if let Some(summary) = eraser.erase_value(&stored.summary) {
                    store.set_summary(stored.id, &summary)?;
                }
                let mut effects = store.effects(stored.id)?;
                let size = effects.files.len() + effects.records.len();
                effects.files.retain(|file| !eraser.is_topic_of_entry(&file.path));
                effects.records.retain(|record| !eraser.has_key(&record.key));
                let shrank = effects.files.len() + effects.records.len() < size;
                if let Some(effects) = eraser.erase_value(&effects).or(shrank.then_some(effects)) {
                    store.set_effects(stored.id, &effects)?;
                }
            }
            Ok(())
        })
    }
}

/// Splits after sentence-ending marks, and loses no byte.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    line.split_inclusive(move |mark: char| {
        let ends = mark == ' ' && ".!?".contains(previous) || "。！？".contains(mark);
        previous = mark;
        ends
    })
}

/// Shares most of the longer words, or a word that mixes letters and digits as names and codes do.
fn paraphrases(words: &[String], wanted: &[String]) -> bool {
    let telling: Vec<&String> = wanted
        .iter()
        .filter(|word| word.len() > 2 && !["the", "and", "for"].contains(&word.as_str()))
        .collect();
    let shared: Vec<&&String> = telling.iter().filter(|word| words.contains(word)).collect();
    let is_code =
        |word: &str| word.len() >= 6 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    shared.iter().any(|word| is_code(word))
        || shared.len() >= 2 && shared.len() as f64 >= telling.len() as f64 * PARAPHRASE_SHARE
}
