//! Secrets that can be told only by their name: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`.
//!
//! Code is full of such names, so a value counts only when it does not read as code or prose.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

pub(super) const NAMES: [&str; 9] =
    ["password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "key", "credential"];

/// A name that ends in `key` is secret only after one of these: `cache_key` is not.
const KEY_QUALIFIERS: [&str; 11] = [
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "signing",
    "encryption",
    "master",
    "license",
    "account",
    "app",
];
const NOT_VALUES: [&str; 21] = [
    "string",
    "str",
    "text",
    "int",
    "bool",
    "boolean",
    "any",
    "none",
    "null",
    "nil",
    "undefined",
    "true",
    "false",
    "required",
    "optional",
    "password",
    "secret",
    "token",
    "empty",
    "bearer",
    "same-origin",
];
/// Names in which "pass" is a round of work.
const PASSES: [&str; 5] = ["first_pass", "second_pass", "final_pass", "single_pass", "render_pass"];
/// Where a secret is kept is worth remembering. A bare `/` could begin a key in base64.
const PATH_STARTS: [&str; 8] = ["~/", "./", "../", "/home/", "/Users/", "/etc/", "/run/", "/var/"];

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let separator = r#"(?:(?:\\?["']|\*\*|`)?\]?[ \t]*(?::=|=>|[:=：])(?:\*\*)?[ \t]*| is:? | )"#;
    let value = r#"(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`=:][^\s"'`]*))"#;
    Regex::new(&format!("^(?i:s|_base)?({separator}){value}")).expect("a test compiles it")
});

/// The secret that follows the name ending with `keyword`, if one does.
pub(super) fn secret_after(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let is_name = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let name_length = text[..keyword.end].chars().rev().take(64).take_while(|&last| is_name(last)).count();
    let name = text[keyword.end - name_length..keyword.end].to_ascii_lowercase();
    let qualified = |stem: &str| {
        let stem = if text[..keyword.start].ends_with(' ') { &text[..keyword.start] } else { stem };
        let stem = stem.trim_end_matches(['_', '-', ' ']).as_bytes();
        let ends_with =
            |word: &&str| stem[stem.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
        KEY_QUALIFIERS.iter().any(ends_with)
    };
    if name.strip_suffix("key").is_some_and(|stem| !qualified(stem)) || PASSES.contains(&name.as_str()) {
        return None;
    }

    let rest = &text[keyword.end..];
    let found = ASSIGNMENT.captures(rest)?;
    let separator = found.get(1)?.as_str();
    let quoted = (2..=4).find_map(|group| found.get(group));
    let value = quoted.or(found.get(5))?;
    let plain =
        if quoted.is_some() { value.as_str() } else { value.as_str().trim_end_matches([',', ';', '.', ')']) };
    let is_argument = quoted.is_none() && value.as_str().ends_with([',', ')']);
    let is_count = name.ends_with("token") && rest.starts_with(['s', 'S']) && plain.len() < 16;
    if is_placeholder(plain)
        || is_count
        || PATH_STARTS.iter().any(|start| plain.starts_with(start))
        // Elsewhere `my_secret` may well be someone's password.
        || is_name_of_secret(plain) && (is_argument || name.ends_with("token") || !plain.contains(char::is_lowercase))
    {
        return None;
    }

    let is_password = name.contains("pass") || name.ends_with("pwd");
    let has_digit = plain.contains(|character: char| character.is_ascii_digit());
    let is_number = plain.bytes().all(|byte| byte.is_ascii_digit() || b"_,.".contains(&byte));
    let is_random =
        !is_number && (has_digit && plain.len() >= 6 || is_password && plain.contains(['!', '@', '#', '%']));
    let in_prose =
        matches!(separator, " " | " is " | " is: ") && !(name.starts_with("--") && separator == " ");
    let is_secret = if quoted.is_none() && is_code(plain) {
        false
    } else if in_prose {
        let names_it = separator != " " && quoted.is_some();
        if is_password {
            is_random || names_it
        } else {
            is_random && plain.len() >= 16 && !plain.contains(['/', ' '])
        }
    } else {
        let ends_line = rest[value.end()..].chars().next().is_none_or(|next| next == '\n' || next == '\r');
        let is_literal = quoted.is_some() || matches!(separator, "=" | " ") || separator == ": " && ends_line;
        let is_long_enough = is_password || plain.len() >= 8 && !is_number && !plain.contains(' ');
        is_random || is_literal && is_long_enough
    };
    is_secret.then(|| keyword.end + value.start()..keyword.end + value.start() + plain.len())
}

/// A value that points to a secret or stands in for one.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_')
    });
    is_variable
        || value.starts_with(['<', '{', '[', '&'])
        || value.chars().all(|character| "*xX.…".contains(character))
        || NOT_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// A variable of several words, one of which names a secret: `API_KEY`, `accessToken`.
fn is_name_of_secret(value: &str) -> bool {
    let has_hump =
        value.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let lower = value.to_ascii_lowercase();
    value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && (has_hump || value.contains('_'))
        && NAMES.iter().any(|name| lower.contains(name))
}

/// A call, a generic type, a field or a flag: `next()`, `Option<String>`, `config.token`, `--stdin`.
fn is_code(value: &str) -> bool {
    let after_name =
        value.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || "_.:".contains(letter));
    let is_field = after_name.is_empty() && value.contains(['.', ':']);
    let is_call = value.strip_suffix('(').is_some_and(|name| name.chars().all(char::is_alphanumeric));
    is_field
        || is_call
        || value.starts_with("process.env.")
        || value.starts_with("--")
        || after_name.starts_with(['(', '<', '['])
}
