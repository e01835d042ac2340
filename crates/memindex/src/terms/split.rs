//! Finds the words of prose and code, in any script.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    /// A word, or one part of an identifier.
    Word,
    /// All of `parseConfig`, `max_retries` or `main.rs`. It follows its parts.
    Compound,
    /// One character of a script that is written without spaces.
    Character,
    /// Two such characters in a row, which may or may not be a word.
    Pair,
}

pub(super) fn for_each_piece(text: &str, mut visit: impl FnMut(Range<usize>, Shape)) {
    let mut at = 0;
    let mut dotted_from = None;
    let mut previous_character = None::<Range<usize>>;
    while let Some(first) = text[at..].chars().next() {
        let start = at;
        at += first.len_utf8();
        if is_unspaced(first) {
            // A voicing mark may be stored apart from its kana, and a Korean syllable as its letters.
            at += length_while(&text[at..], |mark| {
                matches!(mark, '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}')
            });
            visit(start..at, Shape::Character);
            let previous = previous_character.replace(start..at);
            if let Some(previous) = previous.filter(|previous| previous.end == start) {
                visit(previous.start..at, Shape::Pair);
            }
        } else if is_in_word(first) {
            // A Hebrew or Arabic prefix may be attached to a Latin word.
            let is_prefix = ('\u{5d0}'..='\u{6ff}').contains(&first);
            at += length_while(&text[at..], |next| {
                is_in_word(next) && !(is_prefix && next.is_ascii_alphanumeric())
            });
            let rest = &text[at..];
            let sign = sign_length(&text[start..at], rest);
            let ending = ending_length(rest);
            at += sign;
            // What stands before `'t` is always a helping verb, and `don` or `won` would be another word.
            if !rest[..ending].ends_with(['t', 'T']) {
                for_each_part(text, start..at, &mut visit);
            }
            if text[at..].strip_prefix('.').is_some_and(|next| next.starts_with(is_in_word)) {
                dotted_from.get_or_insert(start);
            } else if let Some(from) = dotted_from.take() {
                visit(from..at, Shape::Compound);
            }
            at += ending;
        }
    }
}

/// Splits at underscores and where the case changes.
fn for_each_part(text: &str, word: Range<usize>, visit: &mut impl FnMut(Range<usize>, Shape)) {
    let bytes = &text.as_bytes()[..word.end];
    let (mut start, mut parts) = (word.start, 0);
    for at in word.start..=word.end {
        let starts_hump = at > start
            && match &bytes[at - 1..] {
                [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z', ..] => true,
                // `oauth2` and `sha256` have a name and a number, where a hash has neither.
                [b'a'..=b'z', b'0'..=b'9']
                | [b'a'..=b'z', b'0'..=b'9', b'0'..=b'9']
                | [b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => {
                    at - start >= 3 && bytes[start..at].iter().all(u8::is_ascii_alphabetic)
                }
                // `APIs` is a plural, where `HTTPConfig` is two words.
                [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..] => true,
                _ => false,
            };
        let separates = bytes.get(at).is_none_or(|&byte| byte == b'_');
        if starts_hump || separates {
            if at > start {
                visit(start..at, Shape::Word);
                parts += 1;
            }
            start = at + usize::from(separates);
        }
    }
    if parts > 1 {
        visit(word, Shape::Compound);
    }
}

/// Measures the sign that makes `c++` or `c#` another word than `c`.
fn sign_length(word: &str, rest: &str) -> usize {
    let sign = ["++", "#"].into_iter().find(|sign| word.len() == 1 && rest.starts_with(sign));
    sign.map_or(0, str::len)
}

/// Measures an English ending such as `'s` or `'ll`.
fn ending_length(rest: &str) -> usize {
    let Some(after) = rest.strip_prefix(['\'', '’']) else { return 0 };
    let ending = &after[..length_while(after, is_in_word)];
    let is_english =
        ["s", "t", "d", "m", "re", "ve", "ll"].iter().any(|known| known.eq_ignore_ascii_case(ending));
    if is_english { rest.len() - after.len() + ending.len() } else { 0 }
}

fn length_while(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|character| !holds(character)).unwrap_or(text.len())
}

fn is_in_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    let is_mark = is_combining_mark(character) && !('\u{fe00}'..='\u{fe0f}').contains(&character);
    (character.is_alphanumeric() || is_mark) && !is_unspaced(character)
}

/// Matches Thai, Lao, Japanese and Chinese, and also Korean, whose words take their particles without a
/// space.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9d}' | '\u{20000}'..='\u{323af}')
}
