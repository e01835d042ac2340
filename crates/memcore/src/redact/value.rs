//! Reads the value that follows a name or a flag, and recognises placeholders.

use std::ops::Range;

use super::scan::{MASK, is_listed, run_length, window};
use super::shape::{has_digit, is_generated, is_location, is_made_of_words, parts};

const NOT_VALUES: &str = "string str text int bool boolean any none null nil undefined true false yes no on off \
    required optional password pass pwd pw secret token empty bearer basic same-origin include omit read write \
    redacted hidden unknown missing invalid";
const SETTING_HOLDERS: &str = "os process env config settings self this secrets var";
const SECRET_WORDS: &str = "password passwd pass pwd secret token key credential credentials";
/// A longer word is judged by this many bytes at its start.
const JUDGED_BYTES: usize = 96;
const QUOTES: [(&str, &str); 8] = [
    ("\"\"\"", "\"\"\""),
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    ("**", "**"),
];

pub(super) struct Value<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    /// What follows it in the window.
    pub after: &'a str,
    start: usize,
    /// Set when it goes on past `text`.
    is_cut: bool,
}

impl<'a> Value<'a> {
    /// Reads the value that starts here. Returns `None` if there is none, or only a placeholder.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let ahead = window(text, start);
        // As in Python's `b"…"` and SQL's `N'…'`.
        let letter = usize::from(matches!(ahead.as_bytes(), [b'b' | b'r' | b'N' | b'@', b'"' | b'\'', ..]));
        let value = match QUOTES.iter().find(|(open, _)| ahead[letter..].starts_with(open)) {
            Some((open, close)) => Self::quoted(ahead, start, letter + open.len(), close),
            None => Self::bare(ahead, start),
        };
        Some(value).filter(|value| !is_placeholder(value.text))
    }

    fn quoted(ahead: &'a str, start: usize, opening: usize, close: &str) -> Self {
        let inside = &ahead[opening..];
        let line = &inside[..inside.find('\n').unwrap_or(inside.len())];
        let mut ends = line.match_indices(close).map(|(at, _)| at);
        let is_doubled = |at: usize| {
            at > 0 && (line[at..].starts_with("''") || line[..at].ends_with('\'') && close == "'")
        };
        let end = ends.find(|&at| !line[..at].ends_with('\\') && !is_doubled(at));
        // A quote with a space after it more likely closes the string that holds the name.
        match end.filter(|_| !inside.starts_with([' ', ',', ')'])) {
            Some(end) => {
                let (text, after) = (&inside[..end], &inside[end + close.len()..]);
                Self { text, is_quoted: true, after, start: start + opening, is_cut: false }
            }
            None => Self::bare(inside, start + opening),
        }
    }

    fn bare(ahead: &'a str, start: usize) -> Self {
        let starts_setting = |rest: &str| {
            let name = run_length(rest, |byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte));
            name > 0 && rest[name..].starts_with('=')
        };
        let ends_here = |&(at, mark): &(usize, char)| {
            let rest = &ahead[at + mark.len_utf8()..];
            match mark {
                ';' | '&' | ',' => starts_setting(rest) || rest.starts_with("& "),
                '\\' => rest.starts_with(['n', 'r', '"']),
                '\'' => at == 0 || !rest.starts_with(char::is_alphanumeric),
                '<' => rest.starts_with('/'),
                _ => mark.is_whitespace() || "\"'`，。；、）".contains(mark),
            }
        };
        let end = ahead.char_indices().find(|place| place.0 >= JUDGED_BYTES || ends_here(place));
        let is_cut = end.is_some_and(|place| !ends_here(&place));
        let mut text = &ahead[..end.map_or(ahead.len(), |(at, _)| at)];
        text = text.trim_end_matches([',', ';', '.', ':']);
        for (open, close) in [('(', ')'), ('{', '}'), ('[', ']')] {
            text = if text.contains(open) { text } else { text.trim_end_matches(close) };
        }
        Self { text, is_quoted: false, after: &ahead[text.len()..], start, is_cut }
    }

    pub fn span(&self, text: &str) -> Range<usize> {
        let end = self.start + self.text.len();
        let is_in_value = |byte: u8| byte.is_ascii_graphic() && !b"\"'`".contains(&byte);
        self.start..end + if self.is_cut { run_length(&text[end..], is_in_value) } else { 0 }
    }

    pub fn ends_line(&self) -> bool {
        self.after.is_empty() || self.after.starts_with(['\n', '\r']) || self.after.starts_with(" #")
    }

    /// Tells whether it is a call, type, field or flag: `next()`, `Option<String>`, `config.token`,
    /// `--stdin`.
    pub fn is_code(&self) -> bool {
        let text = self.text.trim_start_matches(['&', '*', '!', '(']);
        let (path, rest) =
            text.split_at(run_length(text, |byte| byte.is_ascii_alphanumeric() || b"_.:?".contains(&byte)));
        let is_name = |name: &str| !name.starts_with(char::is_numeric) && !is_generated(name);
        let is_path = !path.is_empty() && path.split(['.', ':', '?']).all(is_name);
        let is_field = path.contains(['.', ':'])
            && rest.trim_end_matches('!').is_empty()
            && (!has_digit(path) || is_made_of_words(path) && path.starts_with(char::is_lowercase));
        // In `Summer(2024)x` the brackets are part of a password.
        let after_brackets = rest.rsplit_once([')', '>', ']']).map_or("", |(_, after)| after);
        let holds_number = path.starts_with(char::is_uppercase)
            && rest.get(1..).is_some_and(|inside| inside.starts_with(char::is_numeric));
        let is_call = (rest.starts_with(['(', '<', '[']) || rest.starts_with("!(") || rest.starts_with("->"))
            && (after_brackets.is_empty() || after_brackets.starts_with(['.', '?', ',']))
            && !holds_number;
        self.text.starts_with("--") || is_path && (is_field || is_call)
    }

    /// Tells whether it is code even where a variable is being set, and almost anything is text.
    pub fn reads_setting(&self) -> bool {
        let object = self.text.split('.').next().unwrap_or_default();
        self.text.ends_with(['(', '['])
            || self.text.ends_with("()")
            || self.text.starts_with("--")
            || is_listed(SETTING_HOLDERS, object)
    }

    /// Tells whether it is the name of a variable that holds a secret: `API_KEY`, `accessToken`.
    pub fn names_a_secret(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (!has_digit(self.text) || self.text.ends_with("Token") || self.text.ends_with("_KEY"))
            && parts(self.text).count() > 1
            && parts(self.text).any(|part| is_listed(SECRET_WORDS, part))
    }
}

/// Tells whether a value only points to a secret, or is an example of one.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (!has_digit(name) || !name.contains(char::is_lowercase))
    };
    let is_variable = match value.as_bytes() {
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%', _] => true,
        [b'%', b's' | b'd' | b'v', b':' | b',' | b'\\' | b' ', ..] => true,
        [b'$', ..] => value[1..].split(['.', ':', '/']).next().is_some_and(is_name),
        [b'%', .., b'%'] => is_name(value.trim_matches('%')),
        [b'{', .., b'}'] => !has_digit(value) || !value.contains(char::is_uppercase),
        [b'<', .., b'>'] | [b'[', .., b']'] => !is_generated(value),
        [b'<' | b'{' | b'[' | b'&', ..] => !has_digit(value),
        _ => false,
    };
    let first_word = parts(value).next().unwrap_or_default();
    is_variable
        || value.starts_with(MASK)
        || value.starts_with("[private]")
        || value.starts_with(['=', ':'])
        || value.chars().all(|character| "*xX.…•-_|>?".contains(character))
        || value.ends_with("...") && value.len() < 24
        || first_word.eq_ignore_ascii_case("your") && !has_digit(value)
        || is_listed(NOT_VALUES, value)
        || is_location(value)
}
