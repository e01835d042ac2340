//! Turns any text into the terms that are indexed and looked up.

mod english;
mod prefixes;
mod split;

use std::ops::Range;

use memcore::text;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use english::is_generic;
pub(crate) use split::Shape;

/// Longer words are hashes and encoded data, which their start identifies well enough.
const MAX_WORD_CHARS: usize = 48;
const MAX_KNOWN_WORDS: usize = 100_000;

pub(crate) struct Term<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub shape: Shape,
}

/// Splits text into terms. It remembers the words that it has seen, since stemming is most of the work.
#[derive(Default)]
pub(crate) struct Analyser {
    known: FxHashMap<Box<str>, Box<str>>,
}

impl Analyser {
    pub fn for_each_term(&mut self, text: &str, visit: impl FnMut(Term)) {
        self.for_each_likely_term(text, |_| true, visit);
    }

    /// Skips the plain words of which `may_be_wanted` says that their term cannot matter.
    pub fn for_each_likely_term(
        &mut self,
        text: &str,
        may_be_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(Term),
    ) {
        let mut lower = String::new();
        if self.known.len() > MAX_KNOWN_WORDS {
            self.known.clear();
        }
        split::for_each_piece(text, |span, shape| {
            let piece = &text[span.clone()];
            if shape == Shape::Word && piece.is_ascii() {
                piece.clone_into(&mut lower);
                lower.make_ascii_lowercase();
                if !may_be_wanted(&lower) {
                    return;
                }
            }
            let mut visit = |text: &str| {
                if !text.is_empty() {
                    visit(Term { text, span: span.clone(), shape });
                }
            };
            match self.known.get(piece) {
                Some(term) => visit(term),
                None => {
                    let term = term_of(piece);
                    visit(&term);
                    self.known.insert(piece.into(), term.into());
                }
            }
        });
    }
}

/// Returns the terms of a text in order, for comparing texts as a search would.
pub fn terms_of(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    Analyser::default().for_each_term(text, |term| terms.push(term.text.to_owned()));
    terms
}

/// Lists the prefixes of which a lower-case word must have one to give this term.
pub(crate) fn starts_of(term: &str) -> impl Iterator<Item = &str> {
    [text::stem_prefix(term)].into_iter().chain(english::irregular_forms(term))
}

/// Returns the term for one word, which is empty for a stop word.
fn term_of(piece: &str) -> String {
    let word: String = fold(piece).chars().filter(|&letter| letter != '_').take(MAX_WORD_CHARS).collect();
    if text::is_stop_word(&word) {
        return String::new();
    }
    text::stem(english::base_form(prefixes::without_prefixes(&word))).into_owned()
}

/// Puts text in lower case, removes accents, and chooses one form for characters that have several.
pub fn fold(text: &str) -> String {
    if !text.contains(|mark: char| !mark.is_ascii() && (mark.is_alphanumeric() || is_combining_mark(mark))) {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::new();
    let plain = text.nfkd().filter(|&mark| !is_optional_mark(mark));
    for letter in plain.nfc().flat_map(char::to_lowercase) {
        match letter {
            'ß' => folded += "ss",
            'æ' => folded += "ae",
            'œ' => folded += "oe",
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            'ة' => folded.push('ه'),
            'ى' | 'ی' => folded.push('ي'),
            'ک' => folded.push('ك'),
            'ٱ' => folded.push('ا'),
            '٠'..='٩' | '۰'..='۹' => folded.extend(char::from_digit(u32::from(letter) % 16, 10)),
            other => folded.push(other),
        }
    }
    folded
}

/// Matches accents, the vowel marks of Hebrew and Arabic, and the stroke that stretches an Arabic word.
fn is_optional_mark(mark: char) -> bool {
    mark == '\u{640}'
        || matches!(mark, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{6ed}') && is_combining_mark(mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        terms_of(text).join(" ")
    }

    #[test]
    fn forms_of_one_word_give_one_term() {
        let same = [
            ("deploying", "Deployed"),
            ("chose", "choosing"),
            ("Café", "cafe\u{301}"),
            ("Straße", "STRASSE"),
            ("ошибки", "Ошибка"),
            ("max_retries", "maxRetries"),
            ("Anna's", "anna"),
            ("ＡＰＩ", "api"),
            ("한글", "\u{1112}\u{1161}\u{11ab}그\u{11af}"),
            ("ｶﾞｲﾄﾞ", "ガイド"),
            ("كتاب", "وَلِلْكِتَابِ"),
            ("يد", "باليــد"),
            ("کلید", "كليد"),
            ("٨٠٨٠", "8080"),
            ("שולחן", "כשהשולחן"),
            ("ים", "הַיָּם"),
        ];
        for (one, other) in same {
            assert!(terms(one) == terms(other) && !terms(one).is_empty(), "{one}: {}", terms(one));
        }
    }

    #[test]
    fn identifiers_give_their_parts_and_their_whole() {
        assert_eq!(terms("parseHTTPConfig APIs"), "pars http config parsehttpconfig api");
        assert_eq!(terms("src/main.rs, v1.20.3."), "src main rs main.rs v1 20 3 v1.20.3");
        assert_eq!(terms("don't use c++ or C#, but c"), "use c++ c# c");
    }

    #[test]
    fn scripts_without_spaces_give_characters_and_pairs() {
        assert_eq!(terms("用redis缓存"), "用 redi 缓 存 缓存");
    }
}
