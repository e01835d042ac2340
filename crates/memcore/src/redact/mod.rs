//! Removes secrets, `<private>` spans and invisible characters before text is stored, shown or sent.
//!
//! The time is linear in the text. A rule decides from a `window` of fixed size, and reads further
//! only over what it then masks, where no rule starts again. Nothing is compiled, so a hook pays
//! only for the text that it has.

mod command;
mod http;
mod keywords;
mod login;
mod name;
mod named;
mod private;
mod scan;
mod shape;
mod token;
mod value;
mod visible;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use keywords::Keywords;
pub(crate) use private::{Unclosed, private_spans, without_private};
pub(crate) use scan::strip_word;
use scan::{MASK, replace};
pub use visible::visible;

/// The text is scanned again, because a mask can bring a name and a value close enough for a rule.
const MAX_ROUNDS: usize = 4;

/// Adds the secrets that belong to the keyword at this place.
type Rule = fn(&str, Range<usize>, &mut Vec<Range<usize>>);

static KEYWORDS: LazyLock<Keywords<Rule>> = LazyLock::new(|| {
    let rules: [(&[&'static str], Rule); 10] = [
        (&name::KEYWORDS, named::find),
        (&command::keywords(), command::find),
        (&login::KEYWORDS, login::find),
        (&login::PGPASS_PORTS, login::find_in_pgpass),
        (&["?code=", "&code=", "sid="], http::find_parameter),
        (&["://"], http::find_in_url),
        (&["@tcp(", "@unix("], http::find_before_address),
        (&["authorization", "bearer "], http::find_authorization),
        (&["cookie"], http::find_cookies),
        (&http::WEBHOOKS, http::find_in_webhook),
    ];
    Keywords::new(rules.iter().flat_map(|(keywords, rule)| keywords.iter().map(|keyword| (*keyword, *rule))))
});

/// Redacts a message or one entry. An unclosed `<private>` hides all that follows it. For a whole file, use
/// `redact_markdown`.
pub fn redact(text: &str) -> String {
    redact_with(text, Unclosed::ToEnd)
}

pub(crate) fn redact_with(text: &str, unclosed: Unclosed) -> String {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ROUNDS {
        let visible = visible(&text);
        let public = without_private(&visible, unclosed);
        let redacted = replace(&public, secrets(&public), MASK);
        if redacted == text {
            break;
        }
        text = redacted.into_owned().into();
    }
    text.into_owned()
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    KEYWORDS.for_each_place(text, |place, rule| {
        if found.last().is_none_or(|last| !last.contains(&place.start)) {
            rule(text, place, &mut found);
        }
    });
    token::find_all(text, &mut found);
    found
}

#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
