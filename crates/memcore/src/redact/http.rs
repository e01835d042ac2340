//! Finds secrets in addresses and in HTTP headers.

use std::ops::Range;

use super::scan::{is_listed, run_length, strip_word, window, window_before};
use super::shape::{has_digit, is_generated, is_made_of_words, is_number, is_password_like, is_uuid};
use super::value::{Value, is_placeholder};

/// The rest of such an address is a secret, because it lets anyone post there.
pub(super) const WEBHOOKS: [&str; 5] =
    ["hooks.slack.com/", "api/webhooks/", "/webhookb2/", "hooks.zapier.com/", "api.telegram.org/bot"];
const SCHEMES: &str = "bearer basic token bot apikey api-key key digest negotiate ntlm oauth ssws splunk";

fn address(text: &str) -> &str {
    &text[..text.find(|end: char| end.is_whitespace() || "\"'`".contains(end)).unwrap_or(text.len())]
}

/// Finds the secrets in `://user:password@host`, whatever signs the password has, and in `://token@host`.
pub(super) fn find_in_url(text: &str, scheme_end: Range<usize>, found: &mut Vec<Range<usize>>) {
    let start = scheme_end.end;
    let address = address(window(text, start));
    let after_colon = address.find(':').and_then(|colon| Some(colon + address[colon..].find('@')?));
    let Some(first) = after_colon.or(address.find('@')) else { return };
    let host_end = address[first..].find(['/', '?', ',']).map_or(address.len(), |length| first + length);
    let credentials = &address[..address[..host_end].rfind('@').unwrap_or(first)];
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let is_port = password
        .split_once(['/', '?'])
        .is_some_and(|(port, _)| is_number(port) && !port.is_empty() || port.starts_with(['$', '{']));
    if user.contains(['/', '?', '[']) || is_port {
        return;
    }
    if user.len() >= 20 && is_generated(user) {
        found.push(start..start + user.len());
    }
    if !is_placeholder(password) {
        found.push(start + user.len() + 1..start + credentials.len());
    }
}

/// Finds the password in `user:password@tcp(host)`, as Go's MySQL driver has it.
pub(super) fn find_before_address(text: &str, at: Range<usize>, found: &mut Vec<Range<usize>>) {
    let before = window_before(text, at.start);
    let credentials = before.rsplit(|start: char| start.is_whitespace() || "\"'`".contains(start)).next();
    let credentials = credentials.and_then(|word| word.rsplit("://").next()?.split_once(':'));
    let password = credentials.map(|(_, password)| password).filter(|password| !is_placeholder(password));
    found.extend(password.map(|password| at.start - password.len()..at.start));
}

/// Finds a grant or session id in a URL parameter whose name is too common to count anywhere else.
pub(super) fn find_parameter(text: &str, name: Range<usize>, found: &mut Vec<Range<usize>>) {
    let value = Value::at(text, name.end).filter(|value| is_generated(value.text) && !is_uuid(value.text));
    found.extend(value.map(|value| value.span(text)));
}

pub(super) fn find_in_webhook(text: &str, host: Range<usize>, found: &mut Vec<Range<usize>>) {
    let ahead = window(text, host.end);
    let path = &ahead[..run_length(ahead, |byte| byte.is_ascii_alphanumeric() || b"/_-@:".contains(&byte))];
    found.extend((path.len() >= 16 && has_digit(path)).then(|| host.end..host.end + path.len()));
}

/// Finds the token in an `Authorization` header with any scheme or none, and after `Bearer` anywhere.
pub(super) fn find_authorization(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let ahead = window(text, keyword.end);
    let is_bearer = text[keyword.clone()].ends_with(' ');
    let rest = if is_bearer { Some(ahead.trim_start_matches(' ')) } else { header_value(ahead) };
    let Some(rest) = rest else { return };
    let after_scheme =
        rest.split_once(' ').filter(|(scheme, _)| is_listed(SCHEMES, scheme)).map(|(_, rest)| rest);
    let start = keyword.end + ahead.len() - after_scheme.unwrap_or(rest).len();
    let Some(value) = Value::at(text, start) else { return };
    let is_token = value.text.len() >= 8 && is_password_like(value.text)
        || value.text.len() >= 16 && !value.text.contains(['/', '-', '_', ' ']);
    let is_secret =
        is_token || after_scheme.is_some() && value.text.len() >= 8 && !is_made_of_words(value.text);
    found.extend((is_secret && !value.is_code() && !value.names_a_secret()).then(|| value.span(text)));
}

/// Finds the cookies that could identify a session, in a header or after curl's `--cookie`.
pub(super) fn find_cookies(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let ahead = window(text, keyword.end);
    let after_flag =
        || text[..keyword.start].ends_with("--").then(|| ahead.trim_start_matches([' ', '"', '\'']));
    let Some(mut rest) = header_value(ahead).or_else(after_flag) else { return };
    loop {
        let name = &rest[..run_length(rest, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))];
        let Some(after) = rest[name.len()..].strip_prefix('=') else { return };
        let length = address(after).split(';').next().map_or(0, str::len);
        let value = Value::at(text, keyword.end + ahead.len() - after.len());
        let is_secret = |value: &Value| {
            value.text.len() >= 8 && is_password_like(value.text) && strip_word(name, "domain").is_none()
        };
        found.extend(value.filter(is_secret).map(|value| value.span(text)));
        let Some(next) = after[length..].strip_prefix(';') else { return };
        rest = next.trim_start_matches(' ');
    }
}

/// Returns what follows a header's name, in a request or in code that makes one.
fn header_value(after_name: &str) -> Option<&str> {
    let marks = ['"', '\'', '`', '\\', ']', ' '];
    let rest = after_name.trim_start_matches(marks);
    let is_argument = after_name.starts_with(['"', '\'']);
    let value = rest.strip_prefix([':', '=']).or(rest.strip_prefix(',').filter(|_| is_argument))?;
    Some(value.trim_start_matches('>').trim_start_matches(marks))
}
