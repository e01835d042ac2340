//! Removes the characters that a reader cannot see, but that a terminal or a model would act on.

use std::borrow::Cow;

const BLACK_FLAG: char = '🏴';
/// The only tag sequences that make an emoji: the flags of England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"];
const TAG_BASE: u32 = 0xe0000;

/// Removes invisible characters. Tabs, line ends, and the joiners that a script or an emoji needs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    let plain_length = |text: &str| {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
        text.bytes().take_while(is_plain).count()
    };
    let (plain, mut rest) = text.split_at(plain_length(text));
    if rest.is_empty() {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len()) + plain;
    while let Some(character) = rest.chars().next() {
        let from_character = rest;
        rest = &rest[character.len_utf8()..];
        let is_needed = match character {
            '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                kept.push(' ');
                false
            }
            '\u{1b}' => {
                // Only up to the next space, so that a code that is cut off cannot swallow the words after it.
                let word = from_character.split(char::is_whitespace).next().unwrap_or_default();
                kept += &visible(&anstream::adapter::strip_str(word).to_string());
                rest = &from_character[word.len()..];
                false
            }
            BLACK_FLAG => {
                let (tags, after) = rest.split_at(flag_tags_length(rest));
                kept.push(character);
                kept += tags;
                rest = after;
                false
            }
            _ if is_modifier(character) => modifies(character, kept.chars().next_back(), rest.chars().next()),
            _ => !character.is_control() && !is_hidden(character),
        };
        kept.extend(is_needed.then_some(character));
        let (plain, after) = rest.split_at(plain_length(rest));
        kept += plain;
        rest = after;
    }
    kept.into()
}

/// Matches bidi overrides, embeddings and isolates, tags, fillers, and spaces without width.
fn is_hidden(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{200b}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Matches joiners, direction marks and variation selectors.
fn is_modifier(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{180b}'..='\u{180f}' | '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}'
        | '\u{e0100}'..='\u{e01ef}')
}

/// Tells whether a modifier has a character to act on. Among ASCII, or in a row, it could only hide text.
fn modifies(modifier: char, before: Option<char>, after: Option<char>) -> bool {
    let is_base =
        |side: char| side > '\u{2ff}' && !is_modifier(side) && !is_hidden(side) || "©®".contains(side);
    let is_right_to_left =
        |side: char| is_base(side) && matches!(side, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}');
    let is_first = !before.is_some_and(is_modifier);
    match modifier {
        '\u{200d}' if before == Some('\u{fe0f}') => after.is_some_and(is_base),
        '\u{200c}' | '\u{200d}' => {
            before.is_some_and(is_base) || is_first && after.is_some_and(is_right_to_left)
        }
        '\u{61c}' | '\u{200e}' | '\u{200f}' => {
            is_first && [before, after].into_iter().flatten().any(is_right_to_left)
        }
        // A keycap is a digit, a selector and a frame.
        _ => before.is_some_and(is_base) || is_first && after == Some('\u{20e3}'),
    }
}

fn flag_tags_length(rest: &str) -> usize {
    let letters = || rest.chars().map(|tag| u32::from(tag).wrapping_sub(TAG_BASE));
    let flag = FLAG_TAGS.iter().find(|flag| letters().take(flag.len()).eq(flag.bytes().map(u32::from)));
    flag.map_or(0, |flag| flag.len() * char::MAX.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_goes() {
        for (text, expected) in [
            ("a\u{202e}b\u{202c}c\u{2066}d\u{2069}", "abcd"),
            ("ok\u{e0001}\u{e0072}\u{e006d}\u{e007f}", "ok"),
            ("🏴\u{e0072}\u{e006d}\u{e007f}", "🏴"),
            ("pass\u{200b}wo\u{200d}r\u{ad}d\u{feff}\u{200e}", "password"),
            ("😀\u{fe0f}\u{fe01}\u{e0100}\u{e0101}x\u{fe02}", "😀\u{fe0f}x"),
            ("ب\u{200c}\u{200d}\u{200c}ب", "ب\u{200c}ب"),
            ("\u{1b}[1;31mred\u{1b}[0m\u{7}\0\u{9b}\u{c}b\r\n\t", "red b\r\n\t"),
            ("\u{1b}]8;;https://a.example\u{1b}\\link\u{1b}]8;;\u{7}\u{1b}(B.", "link."),
            ("\u{1b} key \u{1b}]日本語 stays\u{1b}[", " key  stays"),
        ] {
            assert_eq!(visible(text), expected);
        }
    }

    #[test]
    fn what_scripts_and_emoji_need_stays() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for text in [
            "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3} ©\u{fe0f}",
            "می\u{200c}خواهم API\u{200c}ها",
            "क्\u{200d}ष അവന്\u{200d} ",
            "שלום\u{200f}!",
            "葛\u{e0100}",
            scotland,
        ] {
            assert_eq!(visible(text), text);
        }
    }
}
