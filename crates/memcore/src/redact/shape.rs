//! Tells generated strings from words, identifiers and paths by how they look.

use super::scan::{is_listed, run_length, strip_word};

/// Terms that have digits, and are often said of a password or a token.
const TECHNICAL: [&str; 16] = [
    "sha", "md5", "base", "utf", "aes", "rsa", "argon", "pbkdf", "oauth", "hmac", "ed25519", "x509", "hs256",
    "rs256", "ascii", "iso",
];
const EXTENSIONS: &str = "pem key json yaml yml toml txt env p12 pub md go rs ts tsx js py";
const SYSTEM_FOLDERS: &str = "home Users root etc run var tmp opt usr mnt srv dev app data workspace secrets";

/// Tells whether most of the letters make up syllables, as in `parseHttpConfig2` or `user_profile_v2`.
pub(super) fn is_made_of_words(text: &str) -> bool {
    let (mut in_words, mut all, mut pieces) = (0, 0, 0);
    for piece in parts(text) {
        let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
        let letters = piece.as_bytes();
        let vowels = letters.iter().filter(|letter| is_vowel(letter)).count();
        let is_speakable = vowels * 7 >= letters.len() && letters.split(is_vowel).all(|run| run.len() <= 4);
        let least = if letters.last().is_some_and(u8::is_ascii_uppercase) { 4 } else { 3 };
        in_words += if is_speakable && letters.len() >= least { letters.len() } else { 0 };
        (all, pieces) = (all + letters.len(), pieces + 1);
    }
    in_words * 2 > all && all >= pieces * 3 || in_words * 4 > all * 3 && pieces <= 4
}

/// Splits an identifier of any style into words and numbers: `db`, `HTTP`, `Port`, `2`.
pub(super) fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|mark: char| !mark.is_ascii_alphanumeric());
        let capitals = run_length(text, |byte| byte.is_ascii_uppercase());
        let lower = run_length(&text[capitals..], |byte| byte.is_ascii_lowercase());
        let length = match (capitals, lower) {
            (0, 0) => run_length(text, |byte| byte.is_ascii_digit()),
            (2.., 1..) => capitals - 1,
            _ => capitals + lower,
        };
        let (part, rest) = text.split_at(length);
        text = rest;
        (length > 0).then_some(part)
    })
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn has_both_cases(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_lowercase()) && text.bytes().any(|byte| byte.is_ascii_uppercase())
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"_,.:-+".contains(&byte))
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Tells whether a text looks generated, as a key, a hash or a UUID does.
pub(super) fn is_generated(text: &str) -> bool {
    let mut runs = text.split(|mark: char| !mark.is_ascii_alphanumeric());
    let is_mixed = |run: &str| has_digit(run) && !is_number(run) || has_both_cases(run) || run.len() >= 20;
    text.len() >= 12
        && text.is_ascii()
        && !text.contains(' ')
        && runs.any(|run| run.len() >= 8 && is_mixed(run) && !is_made_of_words(run) || is_uuid(text))
}

/// Tells whether a text mixes kinds of characters, as passwords do and words do not.
pub(super) fn is_password_like(text: &str) -> bool {
    let inner = text.trim_end_matches(['!', '?', '*']).trim_start_matches(['@', '#', '*']);
    let has_symbol = inner.contains(['!', '@', '#', '%', '$', '^', '&', '*']);
    let is_term = TECHNICAL.iter().filter_map(|term| strip_word(text, term)).any(|rest| {
        let rest = rest.trim_start_matches('-');
        !rest.starts_with(char::is_alphabetic) && parts(rest).count() <= 3 && !has_symbol
    });
    // As in `12-character` and `120000k`.
    let after_number = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_measure = after_number.len() < text.len()
        && (after_number.len() <= 2
            || after_number.starts_with(['-', '+']) && is_made_of_words(after_number));
    let release = text.trim_start_matches('v').split('-').next().unwrap_or_default();
    let is_version = release.contains('.') && is_number(release);
    let is_mail = text.split_once('@').is_some_and(|(_, host)| {
        host.rsplit_once('.').is_some_and(|(_, last)| is_listed("com org net io dev", last))
    });
    text.len() >= 6
        && !text.contains(' ')
        && !is_term
        && !is_version
        && !is_mail
        && !is_measure
        && !is_number(text)
        && (has_digit(text) || has_symbol || is_generated(text))
}

/// Tells whether a value is a path or an address, which is worth keeping. A base64 key can start with `/`
/// too.
pub(super) fn is_location(text: &str) -> bool {
    let top_folder = text.strip_prefix('/').and_then(|rest| rest.split('/').next());
    let extension = text.rsplit_once('.').and_then(|(_, rest)| rest.split(':').next());
    ["~/", "./", "../", "arn:"].iter().any(|start| text.starts_with(start))
        || text.contains("://")
        || top_folder.is_some_and(|folder| is_listed(SYSTEM_FOLDERS, folder))
        || extension.is_some_and(|extension| is_listed(EXTENSIONS, extension))
        || text.matches('/').count() >= 2 && has_named_folder(text)
}

pub(super) fn has_named_folder(text: &str) -> bool {
    let is_name = |name: &str| {
        name.len() >= 3
            && name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte))
            && (name.len() >= 5 || name.starts_with(char::is_lowercase))
    };
    text.contains('/') && text.split('/').any(is_name)
}
