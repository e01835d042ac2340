//! Finds a password that has no name of its own and follows a user name: `login: bob / password`.

use std::ops::Range;

use super::scan::{is_listed, run_length, window, window_before};
use super::shape::{has_digit, is_password_like};
use super::value::Value;

pub(super) const KEYWORDS: [&str; 7] =
    ["login", "log in", "cred", "auth", "connect", "sqlplus", "oracle:thin"];
pub(super) const PGPASS_PORTS: [&str; 5] = [":5432:", ":5433:", ":6432:", ":6543:", ":*:"];
const LEADS: &str = " is are with as";

pub(super) fn find(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let ahead = window(text, keyword.end);
    let rest = &ahead[run_length(ahead, |byte| byte.is_ascii_alphabetic())..];
    let is_only_called =
        ["auth", "connect"].iter().any(|word| text[keyword.clone()].eq_ignore_ascii_case(word));
    let password = last_argument(rest).or_else(|| after_user(rest).filter(|_| !is_only_called));
    let value = password.and_then(|rest| Value::at(text, keyword.end + ahead.len() - rest.len()));
    let is_secret = |value: &Value| is_password_like(value.text) && has_digit(value.text) && !value.is_code();
    found.extend(value.filter(is_secret).map(|value| value.span(text)));
}

/// Finds the password in `host:port:database:user:password`.
pub(super) fn find_in_pgpass(text: &str, port: Range<usize>, found: &mut Vec<Range<usize>>) {
    let ahead = window(text, port.end);
    let fields = &ahead[..run_length(ahead, |byte| byte.is_ascii_graphic())];
    let host = window_before(text, port.start).rsplit(char::is_whitespace).next().unwrap_or_default();
    let password = fields.splitn(3, ':').nth(2).filter(|_| !host.is_empty() && !host.contains(':'));
    let value = password.and_then(|password| Value::at(text, port.end + fields.len() - password.len()));
    found.extend(value.map(|value| value.span(text)));
}

/// Returns the last argument of a call that ends in two strings, such as `login("bob", "password")`.
fn last_argument(rest: &str) -> Option<&str> {
    let arguments = rest.trim_start_matches([' ', '=']).strip_prefix('(')?;
    let end = ["\")", "')"].iter().filter_map(|end| arguments.find(end)).min()?;
    let (others, last) =
        arguments[..end].rsplit_once(',').filter(|(others, _)| !others.contains([')', '\n']))?;
    let value = arguments[end - last.len()..].trim_start();
    (others.ends_with(['"', '\'']) && value.starts_with(['"', '\''])).then_some(value)
}

/// Returns what follows `bob:`, `bob/` or `bob / `.
fn after_user(rest: &str) -> Option<&str> {
    let words = rest.strip_prefix([':', ' '])?;
    let user =
        words.split_once(' ').filter(|(lead, _)| is_listed(LEADS, lead)).map_or(words, |(_, user)| user);
    let length = run_length(user, |byte| byte.is_ascii_alphanumeric() || b"_.@".contains(&byte));
    let password = [" / ", "/", ":"].iter().find_map(|sign| user[length..].strip_prefix(sign))?;
    let is_path = user[length..].starts_with('/') && !password.split(' ').next()?.contains('@');
    (length > 0 && !is_path).then_some(password)
}
