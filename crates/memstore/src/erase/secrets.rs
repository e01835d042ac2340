//! Finds the codes and passwords in a purged text. Each is erased by itself from sentences that say more.

use std::collections::BTreeSet;

use super::closeness::Closeness;
use super::sentence::{Sentence, base_form, words_of};

const PASSWORD_NAMES: [&str; 3] = ["password", "passphrase", "passcode"];
const OTHER_NAMES: [&str; 9] =
    ["pin", "code", "combination", "secret", "token", "key", "login", "credentials", "otp"];
/// What these name is as private as a password, and as often a plain word.
const WORD_NAMES: [&str; 4] = ["word", "codeword", "codename", "secret"];
const CONTACT_NAMES: [&str; 5] = ["phone", "mobile", "email", "address", "number"];
/// A shorter word is likely to be an everyday one.
pub(super) const RARE_CHARS: usize = 7;
/// Fewer digits, in groups, may be a time or a version.
const GROUPED_DIGITS: usize = 6;
const CODE_DIGITS: usize = 4;
const RANDOM_CHARS: usize = 8;
/// How often letters and digits take turns in a random word. `python3` has one turn, and `argon2id` two.
const RANDOM_TURNS: usize = 3;

pub(super) struct Secret {
    word: String,
    /// The content words around it.
    nearby_words: BTreeSet<String>,
    /// The words that it is written together with, as in `ZX-4471-QP`.
    joined: Vec<String>,
    /// How many nearby_words a sentence needs in the source session, and how many elsewhere.
    needs: [usize; 2],
}

/// Tells whether it has a code, or says what a secret is, so that nobody would write it about something else.
pub(super) fn is_specific(sentence: &Sentence) -> bool {
    let has_code = sentence.words.iter().any(|word| is_code(word));
    has_code && sentence.stems.len() > 1
        || sentence.words.iter().any(|word| is_random(word))
        || [&PASSWORD_NAMES[..], &OTHER_NAMES].iter().any(|names| stated_value(sentence, names).is_some())
}

pub(super) fn in_entry(sentence: &Sentence) -> Vec<Secret> {
    let is_named = names_a_secret(sentence);
    let password = stated_value(sentence, &PASSWORD_NAMES);
    let secret = |(at, word): (usize, &String)| {
        let joined = sentence.words[joined_around(sentence, at, |_| true)].to_vec();
        let mut nearby_words = sentence.stems.clone();
        nearby_words.remove(&base_form(word).unwrap_or_default());
        let needs = match (is_named, is_random(word), is_code(word)) {
            (true, true, _) => [0, 0],
            (true, _, true) | (_, true, _) => [0, 1],
            _ if password == Some(at) && word.contains(char::is_numeric) => [0, 1],
            // It may be an everyday word.
            _ if password == Some(at) => {
                nearby_words = PASSWORD_NAMES.iter().filter_map(|name| base_form(name)).collect();
                [1, 1]
            }
            // It may be a port or a year, and the rest of a date says nothing of the subject.
            (_, _, true) => {
                nearby_words.retain(|other| !joined.contains(other) || other.contains(char::is_alphabetic));
                [(nearby_words.len() / 2).max(1), usize::MAX]
            }
            _ => return None,
        };
        Some(Secret { word: word.clone(), nearby_words, joined, needs })
    };
    sentence.words.iter().enumerate().filter_map(secret).collect()
}

/// Finds the value in "the safe code is 12-34-56" or "email: kim@acme.example", of which no single word looks
/// like a secret, and from where on it is erased by itself. `text` is what the sentence was split from.
pub(super) fn stated_phrase<'a>(text: &'a str, sentence: &Sentence) -> Option<(&'a str, Closeness)> {
    let said = &text[sentence.span.clone()];
    let (subject, value) = said.rsplit_once(" is ").or_else(|| said.rsplit_once(": "))?;
    let (subject, words) = (words_of(subject), words_of(value));
    let is_named =
        |lists: &[&[&str]]| lists.concat().iter().any(|name| subject.iter().any(|word| word == name));
    let is_number = words.concat().len() >= GROUPED_DIGITS && !value.contains(char::is_alphabetic);
    let is_token = !value.contains(' ');
    let from = match words.as_slice() {
        [word] if word.chars().count() >= RARE_CHARS && base_form(word).is_some() && !is_inflected(word) => {
            is_named(&[&PASSWORD_NAMES, &WORD_NAMES]).then_some(Closeness::Source)
        }
        [_, _, ..] if is_number || is_token && value.contains('@') => {
            is_named(&[&PASSWORD_NAMES, &OTHER_NAMES, &CONTACT_NAMES]).then_some(Closeness::Elsewhere)
        }
        _ => None,
    };
    Some((value, from?))
}

/// A topic file is full of hashes and numbers, so there a secret must be called one.
pub(super) fn in_detail(sentence: &Sentence) -> Vec<Secret> {
    if names_a_secret(sentence) { in_entry(sentence) } else { Vec::new() }
}

impl Secret {
    pub fn may_be_in(&self, lower: &str) -> bool {
        !self.word.is_ascii() || lower.contains(&self.word)
    }

    pub fn mark(&self, sentence: &Sentence, closeness: Closeness, marks: &mut [bool]) {
        let needed = self.needs[usize::from(closeness == Closeness::Elsewhere)];
        if self.nearby_words.intersection(&sentence.stems).count() < needed {
            return;
        }
        for at in (0..marks.len()).filter(|at| sentence.words[*at] == self.word) {
            marks[joined_around(sentence, at, |word| self.joined.contains(word))].fill(true);
        }
    }
}

fn joined_around(
    sentence: &Sentence,
    at: usize,
    belongs: impl Fn(&String) -> bool,
) -> std::ops::Range<usize> {
    let Sentence { words, is_joined, .. } = sentence;
    let before = (0..at).rev().take_while(|&other| is_joined[other + 1] && belongs(&words[other])).count();
    let after = (at + 1..words.len()).take_while(|&other| is_joined[other] && belongs(&words[other])).count();
    at - before..at + after + 1
}

fn names_a_secret(sentence: &Sentence) -> bool {
    sentence.words.iter().any(|word| PASSWORD_NAMES.iter().chain(&OTHER_NAMES).any(|name| name == word))
}

/// Returns the place of the last word in "the password is X", "the password for staging is X" or "password: X".
fn stated_value(sentence: &Sentence, names: &[&str]) -> Option<usize> {
    let [before @ .., link, value] = sentence.words.as_slice() else { return None };
    let is_name = |word: &String| names.contains(&word.as_str());
    let is_stated = is_name(link) || link == "is" && before.iter().any(is_name);
    (is_stated && base_form(value).is_some()).then_some(sentence.words.len() - 1)
}

/// Tells a description, such as `required` or `missing`, from a value.
fn is_inflected(word: &str) -> bool {
    word.bytes().all(|letter| letter.is_ascii_lowercase())
        && ["ing", "ed", "s", "e"].iter().any(|ending| word.ends_with(ending))
}

fn is_code(word: &str) -> bool {
    word.chars().filter(char::is_ascii_digit).count() >= CODE_DIGITS || is_random(word)
}

fn is_random(word: &str) -> bool {
    let turns =
        word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    word.len() >= RANDOM_CHARS && turns.count() >= RANDOM_TURNS
}
