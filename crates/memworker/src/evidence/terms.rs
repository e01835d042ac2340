//! Finds the words of a text that name its subject, and counts how many of them its source has.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memcore::text::sentences;

use super::cues::OTHER_STOP_WORDS;

/// Stems that any entry may have, whatever it is about.
const GENERIC_STEMS: [&str; 30] = [
    "alway", "never", "use", "run", "pleas", "prefer", "make", "want", "need", "let", "like", "go", "get",
    "ok", "yes", "sure", "thing", "user", "claud", "project", "repo", "instead", "without", "everi", "avoid",
    "rather", "unless", "via", "keep", "one",
];
/// Stems that a model swaps freely when it words a rule. Each counts as the first of its row.
const SYNONYMS: [&[&str]; 4] = [
    &["short", "shorter", "brief", "briefli", "concis", "ters", "succinct"],
    &["answer", "repli", "respons", "respond"],
    &["ask", "confirm", "permiss"],
    &["delet", "remov"],
];
const STOP_CHARACTERS: &str = "的了是在我你们不要和这那个就都也请用有吗一必须使永远总始终";
/// In scripts without spaces a term is a Chinese character or two other letters: about half a word.
const CHARACTER_WEIGHT: f32 = 0.5;
/// Forms of one word share at least this many letters, in the languages that have no stemmer here.
const MIN_SHARED_START: usize = 4;
/// Korean pairs that end in a particle or a verb's ending, and those of "use".
const KOREAN_ENDINGS: [char; 5] = ['은', '는', '을', '를', '다'];
const KOREAN_STOP_WORDS: [&str; 3] = ["사용", "용한", "용하"];

static OTHER_STOP_TERMS: LazyLock<Vec<String>> =
    LazyLock::new(|| memindex::terms_of(&OTHER_STOP_WORDS.replace(',', " ")));

/// The search terms of a text that name its subject.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms(BTreeSet<String>);

impl Terms {
    pub fn of(text: &str) -> Self {
        let usual = |term: String| {
            SYNONYMS.iter().find(|row| row.contains(&term.as_str())).map_or(term, |row| row[0].to_owned())
        };
        Self(memindex::terms_of(text).into_iter().filter(|term| names_a_subject(term)).map(usual).collect())
    }

    /// Estimates the number of words.
    pub fn weight(&self) -> f32 {
        self.0.iter().map(|term| word_share(term)).sum()
    }

    pub fn found_in(&self, other: &Self) -> Self {
        Self(self.0.iter().filter(|term| other.has(term)).cloned().collect())
    }

    pub fn missing_from(&self, other: &Self) -> Self {
        Self(self.0.iter().filter(|term| !other.has(term)).cloned().collect())
    }

    /// Tells whether the two have a whole word in common.
    pub fn shares_word_with(&self, other: &Self) -> bool {
        self.found_in(other).weight() > CHARACTER_WEIGHT
    }

    /// Tells whether there are terms, and the other has them all.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|term| other.has(term))
    }

    /// Returns the share of these terms that the other has, from 0 to 1.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.found_in(other).weight() / self.weight().max(f32::EPSILON)
    }

    fn has(&self, term: &str) -> bool {
        self.0.contains(term) || self.0.iter().any(|own| are_forms_of_one_word(own, term))
    }
}

/// Estimates how much of a word a term is.
pub(crate) fn word_share(term: &str) -> f32 {
    if is_unspaced(term) { CHARACTER_WEIGHT } else { 1.0 }
}

pub(crate) fn names_a_subject(term: &str) -> bool {
    let is_hiragana = |letter| matches!(letter, '\u{3041}'..='\u{309f}');
    let is_han = |letter| matches!(letter, '\u{4e00}'..='\u{9fff}');
    let is_grammar =
        term.contains(is_hiragana) || term.ends_with(KOREAN_ENDINGS) || KOREAN_STOP_WORDS.contains(&term);
    match term.chars().count() {
        _ if is_grammar => false,
        1 if is_unspaced(term) => term.contains(is_han) && !STOP_CHARACTERS.contains(term),
        2 if is_unspaced(term) => !term.contains(is_han),
        1 => term.contains(char::is_numeric),
        _ => !GENERIC_STEMS.contains(&term) && !OTHER_STOP_TERMS.iter().any(|word| word == term),
    }
}

/// Tells whether a term is from a script without spaces, which the index splits into characters and pairs.
fn is_unspaced(term: &str) -> bool {
    term.chars().count() <= 2 && term.starts_with(|letter| letter >= '\u{e00}')
}

fn are_forms_of_one_word(one: &str, other: &str) -> bool {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b && a.is_alphabetic()).count();
    // Arabic and Hebrew inflect at both ends of a root of three letters.
    let holds = |word: &str, root: &str| {
        root.starts_with(|letter| matches!(letter, '\u{5d0}'..='\u{6ff}'))
            && root.chars().count() >= 3
            && word.contains(root)
    };
    shared >= MIN_SHARED_START && shared + 2 > one.chars().count().min(other.chars().count())
        || holds(one, other)
        || holds(other, one)
}

/// Splits a text into the parts that could each be a statement.
pub(crate) fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let parts = sentences(text).flat_map(|sentence| sentence.split([',', ';', '，', '；', '、', '—']));
    parts.flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" but "))
}
