//! Tells code, flags and paths from the prose around them. Their exact spelling counts.

const OPENING_MARKS: [char; 9] = ['`', '"', '\'', '(', '[', '*', '“', '‘', '«'];
const CLOSING_MARKS: [char; 15] =
    ['`', '"', '\'', ')', ']', '*', '”', '’', '»', '.', ',', ';', ':', '!', '?'];

/// A word as it is written, with the space or bracket that ends it.
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub in_backticks: bool,
    /// Set for prose that is only small ASCII letters and a space. Most pieces are, and need no closer look.
    pub plain_word: Option<&'a str>,
}

/// Splits a text into pieces. A link's title is separated from its path, since the title is prose.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let (mut rest, mut in_code) = (text, false);
    std::iter::from_fn(move || {
        let plain = rest.bytes().position(|byte| !byte.is_ascii_lowercase()).unwrap_or(rest.len());
        let is_plain = plain > 0 && rest.as_bytes().get(plain) == Some(&b' ');
        let (length, marks) = if is_plain {
            (plain + 1, 0)
        } else {
            let text = rest.split_inclusive(|end: char| end.is_whitespace() || end == ']').next()?;
            (text.len(), text.bytes().filter(|&byte| byte == b'`').count())
        };
        let (text, in_backticks) = (&rest[..length], in_code || marks > 0);
        let plain_word = (is_plain && !in_code).then(|| &text[..plain]);
        rest = &rest[length..];
        in_code ^= marks % 2 == 1;
        Some(Piece { text, in_backticks, plain_word })
    })
}

impl Piece<'_> {
    /// Returns the piece without the quotes and punctuation around it.
    pub fn bare(&self) -> &str {
        self.text.trim().trim_start_matches(OPENING_MARKS).trim_end_matches(CLOSING_MARKS)
    }

    pub fn is_flag(&self) -> bool {
        let name = self.bare().strip_prefix('-').map(|name| name.trim_start_matches('-'));
        name.is_some_and(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()))
    }

    pub fn is_code(&self) -> bool {
        let bytes = self.bare().as_bytes();
        if bytes.iter().skip(1).all(u8::is_ascii_lowercase)
            && bytes.first().is_some_and(u8::is_ascii_alphabetic)
        {
            return self.in_backticks;
        }
        let joins_names = |three: &[u8]| {
            matches!(three, [before, b'.' | b'_' | b':' | b'(', after]
                if *before != b'.' && (after.is_ascii_alphabetic() || *after == b':'))
        };
        let starts_lower = bytes.first().is_some_and(u8::is_ascii_lowercase);
        self.in_backticks
            || self.is_flag()
            || bytes.iter().any(|byte| b"/\\=$%".contains(byte))
            || matches!(bytes, [b'.', b'A'..=b'Z' | b'a'..=b'z', ..] | [.., b'('])
            || bytes.windows(3).any(joins_names)
            || starts_lower && bytes.iter().any(u8::is_ascii_uppercase)
    }
}
