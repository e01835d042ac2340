//! Finds secrets that only their name reveals: in settings, code, markup, SQL and prose.
//!
//! Code and prose are full of such names. The less clearly a value is given to one, the more it must
//! look like a secret.

use std::ops::Range;

use super::name::{Kind, Name};
use super::scan::{is_listed, run_length, strip_word, window, window_before};
use super::shape::{is_generated, is_made_of_words, is_number, is_password_like, is_uuid};
use super::value::Value;

const SPACES: [char; 2] = [' ', '\t'];
const ASSIGNMENTS: [&str; 8] = [":=", "=>", "?=", ":-", "=", "%3D", ":", "："];
/// Between a name and a string in code: a comparison, a default, or the next argument.
const OPERATORS: [&str; 8] = ["===", "==", "!==", "!=", "||", "??", ",", "("];
const VALUE_OPENINGS: [&str; 5] = ["<value>", "<string>", "--value ", "--body ", "--secret-string "];
const VALUE_FIELDS: [&str; 3] = ["value", "default", "ParameterValue"];
const VERBS: &str = "is was be by now ist est es é это";
const UNSPACED_VERBS: [&str; 7] = ["'s ", "是", "为", "為", "は", "는", "은"];
const CHANGES: &str = "set reset change changed update updated rotate rotated";
const PREPOSITIONS: &str = "for of on to in at";
const MAX_WORDS_BEFORE_VERB: usize = 8;

/// How a value is given to a name.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `NAME=value`, `--name value` or `<name>value</name>`, where the value can only be text.
    Literal,
    /// `name: value`, which is a setting if the line ends there.
    Colon,
    /// `name = value`, where a bare word is a variable.
    Expression,
    /// `the name is value`.
    Said,
    /// They only stand side by side.
    Beside,
}

pub(super) fn find(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let Some(name) = Name::around(text, keyword) else { return };
    let (before, ahead) = (name.before, window(text, name.span.end));
    let offset = |rest: &str| name.span.end + ahead.len() - rest.len();
    let secret = |(link, rest): (Link, &str)| {
        let value = Value::at(text, offset(rest))?;
        is_secret(&name, link, &value).then(|| value.span(text))
    };
    let rest = after_closing_marks(ahead);
    let block = || {
        let first = block_start(rest).filter(|_| name.kind != Kind::Doubtful && name.is_certain)?;
        Value::at(text, offset(first))?;
        Some(offset(first)..block_end(text, offset(first)))
    };
    let secret = (separate_value(rest).and_then(secret))
        .or_else(block)
        .or_else(|| next_to(&name, before, ahead, rest).and_then(secret))
        .or_else(|| in_sentence(before, rest).find_map(secret))
        .or_else(|| said_before(text, &name))
        .or_else(|| nearby(&name, rest).find_map(|rest| secret((Link::Beside, rest))));
    found.extend(secret);
}

fn after_closing_marks(ahead: &str) -> &str {
    let rest = ahead.strip_prefix("\\\"").unwrap_or(ahead);
    rest.strip_prefix("**").or(rest.strip_prefix(['"', '\'', '`'])).unwrap_or(rest).trim_start_matches(']')
}

/// Finds the value directly after the name. `rest` is `ahead` without the name's closing quote.
fn next_to<'a>(name: &Name, before: &str, ahead: &'a str, rest: &'a str) -> Option<(Link, &'a str)> {
    let attribute = before.trim_end_matches(|mark: char| mark.is_alphanumeric() || mark == '.');
    let is_setting = attribute.ends_with(" name=\"") || attribute.ends_with(" key=\"");
    // Also `<ns:password>` and `<entry key="password">`.
    let tag =
        before.strip_suffix(':').map_or(before, |prefix| prefix.trim_end_matches(char::is_alphanumeric));
    if tag.ends_with('<') || ahead.starts_with("\">") && is_setting {
        let content = ahead.split_once('>')?.1.trim_start();
        let content = content.strip_prefix("<![CDATA[").unwrap_or(content);
        let is_element = content.split_once('<').is_some_and(|(_, tag)| tag.starts_with('/'));
        return Some((if is_element { Link::Literal } else { Link::Beside }, content));
    }
    let spaced = rest.trim_start_matches(SPACES);
    let is_string = |value: &&str| value.starts_with(['"', '\'']);
    let operands = OPERATORS.iter().filter_map(|operator| spaced.strip_prefix(operator));
    if let Some(value) = operands.map(|value| value.trim_start_matches(SPACES)).find(is_string) {
        let is_defined = name.is_upper_case() && before.ends_with("define('");
        return Some((if is_defined { Link::Expression } else { Link::Beside }, value));
    }
    if let Some(value) = after_type(spaced) {
        return Some((Link::Expression, value));
    }
    if let Some((sign, after)) = ASSIGNMENTS.iter().find_map(|sign| Some((*sign, spaced.strip_prefix(sign)?)))
    {
        let value = after.strip_prefix("** ").unwrap_or(after).trim_start_matches(SPACES);
        let is_tight = spaced.len() == rest.len() && value.len() == after.len();
        return Some(match sign {
            _ if value.starts_with(['\n', '\r']) => (Link::Beside, after_fence(value.trim_start())),
            "=" | "%3D" | ":-" if is_tight => (Link::Literal, value),
            ":" if before.ends_with("-passin ") || before.ends_with("-passout ") => (Link::Literal, value),
            ":" | "：" => (Link::Colon, value),
            _ => (Link::Expression, value),
        });
    }
    if let Some(cell) = spaced.strip_prefix("| ") {
        return Some((Link::Beside, cell.trim_start_matches(SPACES)));
    }
    let is_sql =
        name.text.contains(' ') || name.is_upper_case() || before.to_ascii_lowercase().ends_with("with ");
    let is_flag = name.text.starts_with('-')
        && !before.ends_with('`')
        && !before.ends_with("the ")
        && !spaced.starts_with('-');
    let is_literal =
        is_flag || is_sql && rest.len() == ahead.len() && is_string(&spaced) || before.ends_with("ENV ");
    (spaced.len() < rest.len()).then_some((if is_literal { Link::Literal } else { Link::Beside }, spaced))
}

fn after_fence(text: &str) -> &str {
    text.strip_prefix("```").and_then(|fenced| fenced.split_once('\n')).map_or(text, |(_, code)| code)
}

/// Finds the value in `: string = value` or ` string = value`.
fn after_type(rest: &str) -> Option<&str> {
    let declared = rest.strip_prefix(':').unwrap_or(rest);
    let length = run_length(declared, |byte| byte.is_ascii_alphabetic() || b" &'<>[]|?.".contains(&byte));
    let is_type =
        (1..=3).contains(&declared[..length].split_whitespace().count()) && declared[..length].ends_with(' ');
    declared[length..].strip_prefix("= ").filter(|_| is_type)
}

/// Finds the value where it and the name are two fields of one record, as in Kubernetes, XML and Terraform.
fn separate_value(rest: &str) -> Option<(Link, &str)> {
    let closed = rest.strip_prefix("</").and_then(|tag| tag.split_once('>')).map_or(rest, |(_, after)| after);
    let next = closed.trim_start_matches(|mark: char| mark.is_whitespace() || ",{\"'\\".contains(mark));
    if let Some(content) = VALUE_OPENINGS.iter().find_map(|opening| next.strip_prefix(opening)) {
        return Some((Link::Literal, content));
    }
    // A Terraform variable has other fields before its default.
    let block = rest
        .strip_prefix(" {")
        .and_then(|block| Some(block.split('}').next()?.find(" default ")? + " { ".len()));
    let next = block.map_or(next, |at| &rest[at..]);
    let field =
        VALUE_FIELDS.iter().find_map(|name| strip_word(next, name)).filter(|_| next.len() < rest.len())?;
    let value = after_closing_marks(field).trim_start_matches(SPACES).strip_prefix([':', '='])?;
    Some((Link::Colon, value.trim_start_matches(SPACES)))
}

/// Finds the first line of a YAML block scalar.
fn block_start(rest: &str) -> Option<&str> {
    let header = rest.strip_prefix(':')?.trim_start_matches(SPACES).strip_prefix(['|', '>'])?;
    let line = header.trim_start_matches(['-', '+', ' ', '\r']).strip_prefix('\n')?;
    line.starts_with(SPACES).then(|| line.trim_start_matches(SPACES))
}

/// Finds the end of a YAML block, which goes on while lines are indented as far as its first.
fn block_end(text: &str, start: usize) -> usize {
    let before = window_before(text, start);
    let indent = &before[before.trim_end_matches(SPACES).len()..];
    let lines = text[start..].split_inclusive('\n').enumerate();
    let length: usize =
        lines.take_while(|(at, line)| *at == 0 || line.starts_with(indent)).map(|(_, line)| line.len()).sum();
    start + text[start..start + length].trim_end().len()
}

/// Finds the words that follow a verb or a colon in the name's own clause: `for staging is value`.
fn in_sentence<'a>(before: &'a str, rest: &'a str) -> impl Iterator<Item = (Link, &'a str)> {
    let unspaced = UNSPACED_VERBS.iter().find_map(|verb| rest.strip_prefix(verb));
    let is_qualified = rest.split(' ').nth(1).is_some_and(|first| is_listed(PREPOSITIONS, first));
    let mut ahead = rest.strip_prefix(' ');
    let after_verbs = (0..=MAX_WORDS_BEFORE_VERB).map_while(move |count| {
        let (word, after) = ahead?
            .split_once(' ')
            .filter(|(word, _)| !word.contains('\n') && !word.ends_with(['.', ',', ';', '?']))?;
        ahead = Some(after);
        let is_direct = count == 0 && word != "to" || is_qualified && word == "is";
        let link = if is_direct { Link::Said } else { Link::Beside };
        let is_verb = is_listed(VERBS, word.trim_end_matches(':'))
            || word == "to" && has_just_said(before, CHANGES)
            || is_qualified && word.ends_with([':', '=']);
        Some(is_verb.then_some((link, after)))
    });
    let unspaced = unspaced.map(|value| (Link::Said, value.trim_start_matches([' ', ':', '：'])));
    unspaced.into_iter().chain(after_verbs.flatten())
}

/// Finds the words of letters and digits soon after "password", which are most likely one.
fn nearby<'a>(name: &Name, rest: &'a str) -> impl Iterator<Item = &'a str> {
    let is_prose = name.kind == Kind::Password && name.is_certain && !name.text.contains(['_', '-']);
    let line = rest.lines().next().filter(|_| is_prose).unwrap_or_default();
    let sentence = line.split(". ").next().unwrap_or_default();
    let starts = sentence.match_indices(' ').take(MAX_WORDS_BEFORE_VERB).map(|(at, _)| &rest[at + 1..]);
    starts.filter(|ahead| {
        let word = ahead.split(char::is_whitespace).next().unwrap_or_default().trim_end_matches(['.', ',']);
        word.len() >= 8
            && word.bytes().filter(u8::is_ascii_digit).count() >= 2
            && word.contains(|letter: char| letter.is_ascii_alphabetic() && !letter.is_ascii_hexdigit())
            && !word.contains(['/', '.', '-', '=', ':', '(', '<'])
    })
}

fn has_just_said(before: &str, words: &str) -> bool {
    before.rsplit([' ', '\n']).take(6).any(|word| is_listed(words, word.trim_matches([',', ':'])))
}

/// Finds a value that comes before its name, as in `use value as the password`.
fn said_before(text: &str, name: &Name) -> Option<Range<usize>> {
    let before = name.before;
    let lead =
        [" as the ", " is the ", " is my ", " as "].iter().find_map(|verb| before.strip_suffix(verb))?;
    let start = name.span.start - before.len() + lead.rfind([' ', '\n']).map_or(0, |space| space + 1);
    let value = Value::at(text, start).filter(|_| name.kind == Kind::Password && name.is_certain)?;
    is_secret(name, Link::Beside, &value).then(|| value.span(text))
}

fn is_secret(name: &Name, link: Link, value: &Value) -> bool {
    let text = value.text;
    let is_variable = name.is_upper_case() && link == Link::Literal;
    let is_argument = !value.is_quoted && value.after.starts_with([',', ')']);
    // Elsewhere `my_secret` may well be someone's password.
    let is_reference = value.names_a_secret()
        && (is_argument
            || name.kind != Kind::Password && !value.is_quoted
            || !text.contains(char::is_lowercase)
            || link != Link::Literal && !value.is_quoted);
    let may_be_code = !value.is_quoted || matches!(link, Link::Said | Link::Beside);
    if is_reference
        || may_be_code && value.is_code() && (!is_variable || is_argument || value.reads_setting())
    {
        return false;
    }
    let is_stated = match link {
        Link::Literal => !is_argument || is_variable,
        Link::Colon => value.is_quoted || value.ends_line(),
        Link::Expression => value.is_quoted,
        Link::Said => value.is_quoted && name.kind == Kind::Password,
        Link::Beside => false,
    };
    let is_plain_word = text.len() >= 8 && text.chars().all(char::is_alphanumeric);
    let is_stated = is_stated && (name.is_certain || is_variable && name.text.contains('_') && is_plain_word);
    let is_identifier = text.contains(['_', '-', '.', ':']) && is_made_of_words(text);
    let is_in_prose = matches!(link, Link::Said | Link::Beside);
    let is_loose = link == Link::Beside && !name.is_certain;
    match name.kind {
        // Test runners print `PASS: name`, and "pass" is a common verb.
        Kind::Password if name.text == "PASS" && link == Link::Colon && !value.is_quoted => false,
        Kind::Password if is_loose && name.text.eq_ignore_ascii_case("pass") => {
            has_just_said(name.before, "user username login") && is_password_like(text)
        }
        Kind::Password if link == Link::Beside && is_identifier && text.contains('_') && !value.is_quoted => {
            false
        }
        Kind::Password if is_loose => is_password_like(text) && !text.contains(['_', '-', '/', '.']),
        Kind::Password => {
            let is_message = text.contains(' ') && text.to_ascii_lowercase().contains("password");
            let is_digits = link != Link::Beside && name.is_certain && text.len() >= 6 && is_number(text);
            is_stated && !is_message || is_password_like(text) || is_digits
        }
        Kind::Secret if is_in_prose => {
            text.len() >= 16 && is_generated(text)
                || link == Link::Said && name.is_certain && is_password_like(text) && text.len() >= 8
        }
        Kind::Secret => {
            let is_word = text.len() >= 8 && !is_number(text) && !text.contains(' ');
            is_stated && is_word && (is_variable || !is_identifier)
                || is_password_like(text) && (name.is_certain || !is_identifier)
        }
        Kind::Doubtful if is_variable && name.text.ends_with("_AUTH") => is_password_like(text),
        Kind::Doubtful => {
            let is_session = name.text.to_ascii_lowercase().contains("session");
            let is_key = name.text.to_ascii_lowercase().ends_with("key");
            let is_clear = !is_in_prose || is_key && link == Link::Said && text.len() >= 20;
            let ends_in_uuid = text.get(text.len().saturating_sub(36)..).is_some_and(is_uuid);
            let is_session_id = is_session && (link != Link::Literal || ends_in_uuid);
            is_clear && is_generated(text) && !is_session_id
        }
    }
}
