//! Finds passwords after a one-letter flag, which means something else to other commands.

use std::ops::Range;

use super::scan::{run_length, window, window_before};
use super::shape::is_number;
use super::value::{Value, is_placeholder};

#[derive(Clone, Copy)]
enum Takes {
    /// `-p password` or `-ppassword`.
    Next,
    /// Only `-ppassword`: with a space, the command asks for it.
    Joined,
    /// `-u user:password`, with this sign between them.
    Pair(char),
    /// The command's last word.
    Last,
}

/// Each row has the start of a command's name, a flag, and how the flag takes a password.
const FLAGS: [(&str, &str, Takes); 24] = [
    ("mysql", "-p", Takes::Joined),
    ("mariadb", "-p", Takes::Joined),
    ("7z", "-p", Takes::Joined),
    ("login", "-p", Takes::Next),
    ("sshpass", "-p", Takes::Next),
    ("mongo", "-p", Takes::Next),
    ("cqlsh", "-p", Takes::Next),
    ("twine", "-p", Takes::Next),
    ("redis-cli", "-a", Takes::Next),
    ("redis-cli", "AUTH", Takes::Next),
    ("gh secret", "-b", Takes::Next),
    ("rabbitmqctl", "add_user", Takes::Last),
    ("sqlcmd", "-P", Takes::Next),
    ("mosquitto_", "-P", Takes::Next),
    ("ipmitool", "-P", Takes::Next),
    ("zip", "-P", Takes::Next),
    ("ldap", "-w", Takes::Next),
    ("openssl", "-k", Takes::Next),
    ("ssh-keygen", "-N", Takes::Next),
    ("htpasswd", "-b", Takes::Last),
    ("smbclient", "-U", Takes::Pair('%')),
    ("curl", "-u", Takes::Pair(':')),
    ("curl", "--proxy-user", Takes::Pair(':')),
    ("http ", "-a", Takes::Pair(':')),
];
/// These take `user:password` in many commands.
const USER_FLAGS: [&str; 3] = [" -u ", " --user", " --auth"];
/// These read a password that is piped to them.
const FROM_INPUT: [&str; 4] = ["--password-stdin", "--with-token", "sudo -S", "chpasswd"];

pub(super) fn keywords() -> Vec<&'static str> {
    let mut commands = FLAGS.map(|(command, ..)| command).to_vec();
    commands.dedup();
    [&commands[..], &USER_FLAGS, &FROM_INPUT].concat()
}

pub(super) fn find(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    let name = &text[keyword.clone()];
    if FROM_INPUT.contains(&name) {
        found.extend(echoed(text, keyword.start));
    } else if USER_FLAGS.contains(&name) {
        let gap = run_length(window(text, keyword.end), |byte| b" =".contains(&byte));
        found.extend(pair(text, keyword.end + gap, ':'));
    }
    for &(_, flag, takes) in FLAGS.iter().filter(|(command, ..)| *command == name) {
        found.extend(after_flag(text, keyword.end, flag, takes));
    }
}

fn after_flag(text: &str, start: usize, flag: &str, takes: Takes) -> Option<Range<usize>> {
    let ahead = window(text, start);
    let ends = |&(at, mark): &(usize, char)| match mark {
        '\n' => !ahead[..at].trim_end_matches('\r').ends_with('\\'),
        '|' | ';' | '&' => ahead[at + 1..].starts_with(' '),
        _ => mark == '`',
    };
    let command = &ahead[..ahead.char_indices().find(ends).map_or(ahead.len(), |(at, _)| at)];
    let (at, _) = command.match_indices(flag).find(|(at, _)| text[..start + at].ends_with([' ', '\t']))?;
    let joined = start + at + flag.len();
    let next = joined + run_length(&command[at + flag.len()..], |byte| b" =".contains(&byte));
    let value = match takes {
        Takes::Next => Value::at(text, next),
        Takes::Joined => Value::at(text, joined),
        Takes::Pair(sign) => return pair(text, next, sign),
        Takes::Last => Value::at(text, start + command.trim_end().rfind(' ')? + 1),
    }?;
    // `docker run` has `-p` for ports, and may name one of these commands as its image.
    let is_port = is_number(value.text) && (value.text.contains(':') || value.text.len() <= 5);
    (value.text.len() >= 4 && !value.text.starts_with('-') && !is_port).then(|| value.span(text))
}

fn pair(text: &str, start: usize, sign: char) -> Option<Range<usize>> {
    let value = Value::at(text, start)?;
    let (user, password) = value.text.split_once(sign)?;
    // As in `docker run -u 1000:1000` and `-u node:node`.
    let is_group =
        is_number(password) && is_number(user) || user == password || user.contains(['/', '%', '(']);
    let span = value.span(text);
    (password.len() >= 4 && !is_group && !is_placeholder(password))
        .then(|| span.start + user.len() + 1..span.end)
}

/// Finds the password in `echo password | docker login --password-stdin`.
fn echoed(text: &str, flag: usize) -> Option<Range<usize>> {
    let before = window_before(text, flag);
    let (_, words) = before.rsplit_once("echo ")?;
    let value = Value::at(text, flag - words.trim_start_matches("-n ").len())?;
    value.after.trim_start().starts_with('|').then(|| value.span(text))
}
