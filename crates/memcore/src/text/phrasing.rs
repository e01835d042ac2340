//! Detects that two texts use the same words to say different things.

use serde::{Deserialize, Serialize};

use super::code;
use super::split::for_each_word;
use super::vocabulary::is_negation;

/// A longer text is compared by its start.
const MAX_WORDS: usize = 400;
/// How many words after a negation count as negated, unless its clause ends first.
const NEGATION_REACH: usize = 3;
/// Stands for the start and the end of a sentence.
const BOUNDARY: u32 = 0;
const HASHED_CHARS: usize = 5;
const OPPOSITES: [[&str; 2]; 12] = [
    ["before", "after"],
    ["on", "off"],
    ["true", "false"],
    ["enable", "disable"],
    ["allow", "deny"],
    ["include", "exclude"],
    ["with", "without"],
    ["first", "last"],
    ["above", "below"],
    ["most", "least"],
    ["required", "optional"],
    ["public", "private"],
];

/// Records what a set of words loses: their order, which are negated, and how code is spelled. It holds
/// only hashes, so a cache may keep it when the text has gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Phrasing {
    order: Vec<u32>,
    /// The places in `order` of the words that are negated.
    negated: Vec<u16>,
    negations: usize,
    /// Each piece of code as its kind and its spelling. All flags are of one kind, and so are the
    /// spellings of one name in any case.
    code: Vec<(u32, u32)>,
}

impl Phrasing {
    pub fn of(text: &str) -> Self {
        Self::visiting(text, &mut |_| {})
    }

    /// Also visits every word of the text, which saves the caller a second pass.
    pub(super) fn visiting(text: &str, visit: &mut dyn FnMut(&str)) -> Self {
        let mut phrasing =
            Self { order: Vec::with_capacity(MAX_WORDS.min(text.len() / 4)), ..Self::default() };
        phrasing.order.push(BOUNDARY);
        let (mut reach, mut rest) = (0, text);
        for piece in code::pieces(text) {
            if phrasing.order.len() > MAX_WORDS {
                break;
            }
            rest = &rest[piece.text.len()..];
            if let Some(word) = piece.plain_word {
                visit(word);
                phrasing.add_word(word, &mut reach);
                continue;
            }
            if piece.is_code() {
                let kind = if piece.is_flag() { BOUNDARY } else { fnv(piece.bare().to_lowercase().chars()) };
                phrasing.code.push((kind, fnv(piece.bare().chars())));
            }
            for clause in piece.text.split_inclusive(['，', '。', '；', '、']) {
                let mut count = 0;
                for_each_word(clause, &mut |word| {
                    visit(word);
                    count += 1;
                    if count <= MAX_WORDS {
                        phrasing.add_word(word, &mut reach);
                    }
                });
                let end = clause.trim_end().trim_end_matches(['*', '"', '`']);
                let ends_sentence = clause.ends_with('\n') || end.ends_with(['.', ';', '!', '?', '。', '；']);
                if ends_sentence || end.ends_with([',', ':', ')', '—', '，', '、']) {
                    reach = 0;
                }
                phrasing.order.extend(ends_sentence.then_some(BOUNDARY));
            }
        }
        for_each_word(rest, visit);
        phrasing.order.push(BOUNDARY);
        phrasing
    }

    fn add_word(&mut self, word: &str, reach: &mut usize) {
        match word {
            // The words on either side of a conjunction may change places freely.
            "and" | "or" | "a" | "an" | "the" => return,
            "but" | "because" | "since" | "so" | "unless" | "when" | "if" => *reach = 0,
            _ if is_negation(word) => (*reach, self.negations) = (NEGATION_REACH, self.negations + 1),
            _ if *reach > 0 => {
                *reach -= 1;
                self.negated.push(self.order.len() as u16);
            }
            _ => {}
        }
        self.order.push(word_hash(word));
    }

    /// Tells whether two texts that share most of their words still say different things.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.swaps_words_of(other)
            || self.negates_otherwise(other)
            || self.has_opposite_of(other)
            || other.has_opposite_of(self)
            || self.code_not_in(other).any(|kind| other.code_not_in(self).any(|theirs| theirs == kind))
    }

    /// Tells whether each text names a command, a flag or a path that the other does not.
    pub(super) fn names_other_code(&self, other: &Self) -> bool {
        self.code_not_in(other).next().is_some() && other.code_not_in(self).next().is_some()
    }

    pub(super) fn has_negation(&self) -> bool {
        self.negations > 0
    }

    fn code_not_in(&self, other: &Self) -> impl Iterator<Item = u32> {
        self.code.iter().filter(|code| !other.code.contains(code)).map(|(kind, _)| *kind)
    }

    /// Tells whether two words have changed places, as in "lint before tests" and "tests before lint".
    /// Moving a whole phrase to the front or the back does not count.
    fn swaps_words_of(&self, other: &Self) -> bool {
        let (own, theirs) = (self.pairs(), other.pairs());
        let only = |pairs: &[[u32; 2]], others: &[[u32; 2]]| -> Vec<[u32; 2]> {
            pairs.iter().copied().filter(|pair| others.binary_search(pair).is_err()).collect()
        };
        let (own, theirs) = (only(&own, &theirs), only(&theirs, &own));
        let is_theirs = |pair| theirs.binary_search(&pair).is_ok();
        own.iter().any(|&[a, b]| own.iter().any(|&[c, d]| is_theirs([a, d]) && is_theirs([c, b])))
    }

    /// Lists each word with the next one, sorted.
    fn pairs(&self) -> Vec<[u32; 2]> {
        let neighbours = self.order.windows(2).map(|pair| [pair[0], pair[1]]);
        let mut pairs: Vec<_> = neighbours.filter(|pair| *pair != [BOUNDARY; 2]).collect();
        pairs.sort_unstable();
        pairs
    }

    /// Tells whether one text negates a word that the other affirms. A rewording can put a word after a
    /// negation ("secrets are never logged"), so one such word counts only when a negation was added too.
    fn negates_otherwise(&self, other: &Self) -> bool {
        let denies = |one: &Self, other: &Self| {
            let mut negated = one.negated.iter().filter_map(|&at| one.order.get(usize::from(at)));
            negated.any(|&word| !one.has(word, false) && other.has(word, false) && !other.has(word, true))
        };
        match (denies(self, other), denies(other, self)) {
            (true, true) => true,
            (true, false) => self.negations > other.negations,
            (false, true) => other.negations > self.negations,
            (false, false) => false,
        }
    }

    fn has(&self, word: u32, negated: bool) -> bool {
        self.order.iter().zip(0..).any(|(&own, at)| own == word && self.negated.contains(&at) == negated)
    }

    fn has_opposite_of(&self, other: &Self) -> bool {
        let has_only = |text: &Self, word: u32, opposite: u32| {
            text.order.contains(&word) && !text.order.contains(&opposite)
        };
        let mut opposites = OPPOSITES.iter().map(|pair| pair.map(word_hash));
        opposites.any(|[word, opposite]| has_only(self, word, opposite) && has_only(other, opposite, word))
    }
}

/// Hashes the first letters of a word, so that most of its forms get one value in any language.
///
/// This is a stored format, and so it does not use `stem`: hooks recognise forgotten text by the hashes
/// that earlier releases wrote.
pub(super) fn word_hash(word: &str) -> u32 {
    let length = if has_number(word) { usize::MAX } else { HASHED_CHARS };
    fnv(word.strip_suffix('s').unwrap_or(word).chars().take(length))
}

pub(super) fn has_number(word: &str) -> bool {
    word.bytes().any(|byte| !byte.is_ascii_lowercase()) && word.contains(char::is_numeric)
}

/// Computes FNV-1a, which gives the same value in every release.
pub(super) fn fnv(letters: impl Iterator<Item = char>) -> u32 {
    letters.fold(0x811c_9dc5, |hash, letter| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contradict(one: &str, other: &str) -> bool {
        let (one, other) = (Phrasing::of(one), Phrasing::of(other));
        assert_eq!(one.contradicts(&other), other.contradicts(&one));
        one.contradicts(&other)
    }

    #[test]
    fn order_negation_and_the_case_of_code_change_the_meaning() {
        for (one, other) in [
            ("Use pnpm, not npm", "Use npm, not pnpm"),
            ("Use pnpm, not npm", "Don't use pnpm, use npm"),
            ("Prefer tabs over spaces.", "We prefer spaces over tabs here."),
            ("Run the unit tests before the lint step", "Run the lint step before the unit tests"),
            ("Copy the dump from staging to production", "Copy the dump from production to staging"),
            ("Tabs in Go, spaces in Python", "Tabs in Python, spaces in Go"),
            ("The worker calls the gateway", "The gateway calls the worker"),
            ("Squash commits. Never rebase main.", "Never squash commits. Never rebase main."),
            ("Run migrations before each deploy", "Run migrations after each deploy"),
            ("Caching is enabled in staging", "Caching is disabled in staging"),
            ("Delete with git branch -d", "Delete with git branch -D"),
            ("Clean with git clean -n", "Clean with git clean -f"),
            ("The notes are in docs/Setup.md.", "The notes are in docs/setup.md."),
            ("Benutze pnpm statt npm", "Benutze npm statt pnpm"),
            ("用pnpm，不用npm", "用npm，不用pnpm"),
        ] {
            assert!(contradict(one, other), "{one} / {other}");
        }
    }

    #[test]
    fn a_rewording_does_not() {
        for (one, other) in [
            ("Use pnpm, not npm", "use pnpm and not npm."),
            ("Use pnpm, not npm", "Never use npm; use pnpm"),
            ("Run the formatter before each commit", "Before each commit, run the formatter."),
            ("Never log secrets", "Secrets are never logged"),
            ("It runs on Linux and macOS", "It runs on macOS and Linux"),
            ("Lint first. Tests need Docker.", "Tests need Docker. Lint first."),
            ("Use `git branch -D`.", "USE git branch -D"),
        ] {
            assert!(!contradict(one, other), "{one} / {other}");
        }
    }
}
