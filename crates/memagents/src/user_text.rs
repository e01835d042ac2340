//! Separates a person's words from what the client and other programs put in `user` records.
//!
//! Most of the wordings are Claude Code's. The other agents' readers take out their own, and then come here.

use memcore::session::strip_frames;
use memcore::transcript::{Author, Kind, paste};
use memcore::{redact, text};

use crate::generated_text;
use crate::turn_part::{OPT_OUT_LINE, TurnPart, opts_out};

/// Only this much of each end of a prompt is read. The middle of a huge one is pasted.
const PROMPT_END_BYTES: usize = 16_000;
const MIN_TYPED_WORDS: usize = 5;

/// A built-in command with this many words states a wish or a goal, where `/model opus` sets an option.
const MIN_PROSE_WORDS: usize = 3;
/// These commands take prose. Only a single word after them, such as `clear`, is an option.
const TAKE_PROSE: [&str; 3] = ["goal", "plan", "btw"];
/// A text that starts with one of these brackets may still be a person's.
const USER_LABELS: [&str; 5] = ["[Image", "[Pasted", "<pasted_content", "<private>", "</"];
const CHANNEL_NAME_CHARS: usize = 40;

/// Elements that the client or its host adds before or after the user's words.
const ADDED_ELEMENTS: [&str; 7] = [
    "system-reminder",
    "system-instruction",
    "system_instruction",
    "ide_selection",
    "ide_opened_file",
    "ide_diagnostics",
    "available-deferred-tools",
];

/// Claude answers these by repeating memory, which must not be learnt again.
const OWN_COMMANDS: [&str; 4] = ["session-recharge", "remember", "forget", "recall"];

/// What a record's own fields say about its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sender {
    /// The client confirms that a person submitted it.
    Person,
    /// A person accepted a prompt that Claude suggested.
    Suggestion,
    /// An older client, which says nothing about senders.
    Unstated,
    /// The client has confirmed the sender of other prompts in this transcript, but not of this one.
    Unconfirmed,
    Program,
    /// The client or a hook wrote it. Of these records only a channel's message is kept.
    Machine,
}

pub(crate) enum UserText {
    Message(TurnPart),
    /// A slash command with nothing to remember in it.
    Command,
    /// One of our slash commands, or a prompt of ours.
    OwnCommand,
    /// Text that the client or another program wrote.
    Generated,
}

fn prompt(author: Author, text: impl Into<String>) -> UserText {
    UserText::Message(TurnPart { kind: Kind::Prompt, author, text: text.into(), detail: String::new() })
}

pub(crate) fn classify(text: &str, sender: Sender) -> UserText {
    if let Some(message) = channel_message(text.trim()) {
        return UserText::Message(message);
    }
    if sender == Sender::Machine {
        return UserText::Generated;
    }
    let text = ADDED_ELEMENTS.iter().fold(strip_frames(text), |text, name| without_element(text, name));
    let text = text.trim();
    if text.starts_with("<command-name>") || text.starts_with("<command-message>") {
        return classify_command(text, sender);
    }
    if text.is_empty() || generated_text::is_from_client(text) {
        return UserText::Generated;
    }
    let note = text.starts_with("<user-memory-input>").then(|| element(text, "user-memory-input")).flatten();
    match sender {
        _ if text.lines().next() == Some(paste::APPROVED_PLAN) => prompt(Author::Pasted, paste::wrap(text)),
        Sender::Person => submitted(note.unwrap_or(text)),
        Sender::Suggestion => prompt(Author::Pasted, text),
        _ => classify_unconfirmed(note.unwrap_or(text), sender),
    }
}

/// Reads a prompt of an agent that records one sender for what a person typed and for the elements that it adds.
pub(crate) fn message(text: &str, sender: Sender) -> Option<TurnPart> {
    let text = strip_frames(text);
    let text = text.trim();
    let is_doubtful = after_wrappers(text).len() < text.len()
        || generated_text::is_own_prompt(text)
        || generated_text::is_summary_prompt(text);
    match classify(text, if is_doubtful && sender == Sender::Person { Sender::Unstated } else { sender }) {
        UserText::Message(words) => Some(words),
        _ => None,
    }
}

/// Returns the `words` that were found in a prompt, or its opt-out if that stood in a part that was left out.
pub(crate) fn or_opt_out(words: Option<TurnPart>, whole: &str) -> Option<TurnPart> {
    let is_lost = opts_out(whole) && !words.as_ref().is_some_and(|words| opts_out(&words.text));
    if is_lost { message(OPT_OUT_LINE, Sender::Unconfirmed) } else { words }
}

/// Classifies a text that a person submitted as typed or as pasted.
fn submitted(text: &str) -> UserText {
    let typed = paste::map_pasted(text, |_| String::new());
    prompt(if typed.is_empty() { Author::Pasted } else { Author::Typed }, text)
}

/// Classifies a text with no confirmed sender. Only plain text from an older client counts as typed.
fn classify_unconfirmed(text: &str, sender: Sender) -> UserText {
    if generated_text::is_own_prompt(text) {
        return UserText::OwnCommand;
    }
    let rest = after_wrappers(text);
    let is_labelled =
        rest.starts_with(['[', '<', '{']) && !USER_LABELS.iter().any(|start| rest.starts_with(start));
    match sender {
        Sender::Program if generated_text::asks_for_summary(text) => prompt(Author::Machine, text),
        _ if text.starts_with(paste::APPROVED_PLAN) => prompt(Author::Pasted, paste::wrap(text)),
        _ if rest.is_empty() || generated_text::is_notice(rest) => UserText::Generated,
        Sender::Program => prompt(Author::Program, rest),
        _ if generated_text::is_summary_prompt(text) => prompt(Author::Machine, text),
        Sender::Unstated if rest.len() == text.len() && !is_labelled => submitted(text),
        _ => prompt(Author::Relayed, rest),
    }
}

/// Skips leading elements with names such as `agent-message`. Programs write those. One that is never
/// closed is left, since a person may be naming a component.
fn after_wrappers(mut text: &str) -> &str {
    while let Some(name) = text.strip_prefix('<').and_then(paste::tag_name)
        && name.contains(['-', '_'])
        && name != "pasted_content"
        && let Some((_, after)) = text.rsplit_once(&format!("</{name}>"))
    {
        text = after.trim_start();
    }
    text
}

fn channel_message(text: &str) -> Option<TurnPart> {
    let introduced = text.strip_prefix("A message arrived from ").and_then(|rest| rest.split_once('\n'));
    let text = introduced.map_or(text, |(_, message)| message.trim_start());
    let (attributes, rest) = text.strip_prefix("<channel ")?.split_once('>')?;
    let (_, source) = attributes.split_once("source=\"")?;
    let name = text::short_line(&redact(source.split('"').next()?), CHANNEL_NAME_CHARS);
    let words = strip_frames(rest.rsplit_once("</channel>").map_or(rest, |(words, _)| words));
    Some(TurnPart { kind: Kind::Prompt, author: Author::Relayed, text: words, detail: name })
}

/// Guesses the author of a stored message whose record is gone.
pub fn author_by_wording(text: &str) -> Author {
    match classify(text, Sender::Unstated) {
        UserText::Message(words) => words.author,
        _ => Author::Machine,
    }
}

/// Returns what the user typed in a prompt, or what they pasted if they typed almost nothing. Returns `None`
/// for a generated message or a slash command.
pub fn own_words(prompt: &str) -> Option<String> {
    let classified = classify(&text::head_and_tail(prompt, PROMPT_END_BYTES), Sender::Person);
    let UserText::Message(TurnPart { text: words, .. }) = classified else { return None };
    let typed = paste::map_pasted(&words, |_| String::new());
    let says_enough = typed.split_whitespace().nth(MIN_TYPED_WORDS).is_some();
    (!is_slash_command(prompt))
        .then(|| if says_enough { typed } else { paste::map_pasted(&words, str::to_owned) })
}

/// Tells a slash command from a path, which has a second slash.
pub(crate) fn is_slash_command(prompt: &str) -> bool {
    let first_word = prompt.split_whitespace().next().unwrap_or_default();
    first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}

pub(crate) fn is_own_command(name: &str) -> bool {
    name.starts_with("memcore:") || OWN_COMMANDS.contains(&name)
}

/// Returns the name of the user's or a plugin's command, if this text runs one.
pub(crate) fn skill_name(text: &str) -> Option<String> {
    let name = element(text.strip_prefix("<command-message>")?, "command-name")?.trim_start_matches('/');
    (!is_own_command(name)).then(|| text::shorten(&redact(name), 100))
}

/// Classifies a slash command. A built-in one has its name first, and any other has its message first.
fn classify_command(text: &str, sender: Sender) -> UserText {
    let name = element(text, "command-name").unwrap_or_default().trim_start_matches('/');
    if is_own_command(name) {
        return UserText::OwnCommand;
    }
    let arguments = element(text, "command-args").unwrap_or_default();
    let words =
        arguments.split_whitespace().filter(|word| !word.contains(['/', '=']) && !word.starts_with('-'));
    // Some scripts have no spaces between words.
    let is_prose = words.map(|word| if word.is_ascii() { 1 } else { text::words(word).len() }).sum::<usize>()
        >= if TAKE_PROSE.contains(&name) { 2 } else { MIN_PROSE_WORDS };
    if arguments.is_empty() || !(is_prose || text.starts_with("<command-message>")) {
        return UserText::Command;
    }
    let separator = if opts_out(arguments) { '\n' } else { ' ' };
    // The client vouches for no built-in command.
    let author = if sender == Sender::Program { Author::Program } else { Author::Typed };
    prompt(author, format!("/{name}{separator}{arguments}"))
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.rsplit_once(&format!("</{name}>"))?.0.trim())
}

/// Removes an element. An unclosed tag counts only at the start: later on, the user is naming it.
pub(crate) fn without_element(text: String, name: &str) -> String {
    if !text.contains(name) {
        return text;
    }
    let (open, close) = (format!("<{name}>"), format!("</{name}>"));
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some((through, after)) = rest.split_once(&close) {
        kept.push_str(through.rsplit_once(&open).map_or(through, |(before, _)| before));
        rest = after;
    }
    if rest.trim_start().starts_with(&open) { kept } else { kept + rest }
}
