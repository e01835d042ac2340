//! Identifies an entry by its text, so that files need carry no ids.
//!
//! A key is a hash of the text in lower case. Where that loses how code is spelled, a second hash
//! follows. Version 0.1.0 stored only the first, which is the key's caseless part.

use crate::text;

const CASELESS_DIGITS: usize = 16;
const SPELLING_DIGITS: usize = 8;

pub fn entry_key(text: &str) -> String {
    let (caseless, spelled) = (text::normalise(text), text::normalise_prose(text));
    let mut key = text::fingerprint(&caseless);
    if spelled != caseless {
        key += &text::fingerprint(spelled)[..SPELLING_DIGITS];
    }
    key
}

pub fn caseless_key(key: &str) -> &str {
    key.get(..CASELESS_DIGITS).unwrap_or(key)
}

/// Completes a stored key, which may be only the caseless part, from the entry's text.
pub fn whole_key(stored: &str, text: &str) -> String {
    Some(entry_key(text)).filter(|key| caseless_key(key) == stored).unwrap_or_else(|| stored.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spelling_of_code_counts_and_that_of_prose_does_not() {
        for (one, other) in [
            ("Use git branch -d", "Use git branch -D"),
            ("Run `make test`", "Run `make TEST`"),
            ("See docs/Setup.md.", "See docs/setup.md."),
            ("Edit Makefile.local", "Edit makefile.local"),
            ("Set http_proxy", "Set HTTP_PROXY"),
            ("The field is userId", "The field is userID"),
            ("Format with %y", "Format with %Y"),
            ("Lint src/**/*.ts", "Lint src//*.ts"),
            ("Run go test ./...", "Run go test ./"),
            ("Then cd ..", "Then cd ."),
        ] {
            assert_ne!(entry_key(one), entry_key(other), "{one}");
        }
        for (one, other) in [
            ("Use GitHub Actions.", "use  github actions"),
            ("📌 **Use** git branch -D.", "use git branch -D"),
            ("**See docs/Setup.md**", "see docs/Setup.md."),
            ("Ask \\@Team/Core", "ask @Team/Core"),
            ("[Deploy](deploy.md) — Fridays", "[deploy](deploy.md) — fridays"),
        ] {
            assert_eq!(entry_key(one), entry_key(other), "{one}");
        }
    }

    #[test]
    fn a_key_starts_with_the_one_that_was_released() {
        let released = |text: &str| text::fingerprint(text);
        assert_eq!(entry_key("Use `pnpm`, see docs/setup.md."), released("use `pnpm`, see docs/setup.md"));
        let (text, stored) = ("Use git branch -D.", released("use git branch -d"));
        assert_eq!(caseless_key(&entry_key(text)), stored);
        assert_eq!(whole_key(&stored, text), entry_key(text));
        assert_eq!(whole_key(&stored, "Use [redacted] -D."), stored);
    }
}
