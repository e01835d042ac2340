//! Makes redacted turns of what an agent's reader has found.

use memcore::transcript::{Author, Event, Kind, Turn, error_lines, hides_failure, shows_failure};
use memcore::{Time, redact, text};

pub const OPT_OUT_LINE: &str = "SKIP_MEMORY_EXTRACTION";
const MAX_SUBJECT_CHARS: usize = 2000;
const MAX_INPUT_CHARS: usize = 200;
/// This is enough for a plan's heading and the line after it.
const MAX_TITLE_CHARS: usize = 300;
/// How much of each end of an output is searched for a failure that no exit code shows.
pub const END_BYTES: usize = 1000;

/// The part of a turn that one record gives. Its prose is not redacted yet, and any other text is.
pub struct TurnPart {
    pub kind: Kind,
    pub author: Author,
    pub text: String,
    pub detail: String,
}

/// The fields of a turn that say where it stands.
#[derive(Default)]
pub struct Place {
    pub seq: u64,
    pub line: u64,
    pub uuid: String,
    pub part: u32,
    pub timestamp: Option<Time>,
}

impl TurnPart {
    /// Makes the part for something that the model said or did.
    pub fn of_model(kind: Kind, text: String) -> Self {
        Self { kind, author: Author::Machine, text, detail: String::new() }
    }

    /// Makes the part for a command that has run. Where no exit code was recorded, its output decides.
    pub fn command(line: &str, exit_code: Option<i64>, output: &str) -> Self {
        let ends = || text::head_and_tail(output, END_BYTES).into_owned();
        let error = match exit_code {
            Some(0) => hides_failure(line, ends).then(|| error_lines(output)),
            Some(code) => Some(error_lines(&format!("Exit code {code}\n{output}"))),
            None => shows_failure(line, &ends()).then(|| error_lines(output)),
        };
        let kind = if error.is_some() { Kind::FailedCommand } else { Kind::Command };
        Self { detail: error.unwrap_or_default(), ..Self::of_model(kind, subject(line)) }
    }

    pub fn edit(path: &str) -> Self {
        Self::of_model(Kind::Edit, subject(path))
    }

    /// Makes the part for a call of an MCP or web tool.
    pub fn tool(name: &str, input: &str, error: Option<&str>) -> Self {
        let kind = if error.is_some() { Kind::FailedTool } else { Kind::Tool };
        let detail = error.map(error_lines).unwrap_or_default();
        Self { detail, ..Self::of_model(kind, subject(&tool_subject(name, input))) }
    }

    pub fn title(author: Author, name: &str) -> Option<Self> {
        let text = text::shorten(redact(name).trim(), MAX_TITLE_CHARS);
        (!text.is_empty()).then_some(Self { author, ..Self::of_model(Kind::Title, text) })
    }

    /// Adds the turn, after the opt-out if its words have one. `place` is given the redacted text.
    pub fn add_to(self, events: &mut Vec<Event>, place: impl FnOnce(&str) -> Place) {
        let Self { kind, author, text, detail } = self;
        if kind.is_user() && opts_out(&text) {
            events.push(Event::OptOut);
        }
        let text = if kind.is_prose() { redact(text.trim()) } else { text };
        let Place { seq, line, uuid, part, timestamp } = place(&text);
        events.push(Event::Turn(Turn { seq, line, uuid, part, timestamp, kind, author, text, detail }));
    }
}

/// Returns a command, a path or a name as it may be stored.
pub fn subject(text: &str) -> String {
    text::shorten(redact(text).trim(), MAX_SUBJECT_CHARS)
}

pub fn tool_subject(name: &str, input: &str) -> String {
    format!("{name} {}", text::short_line(&redact(input), MAX_INPUT_CHARS))
}

pub fn opts_out(words: &str) -> bool {
    words.contains(OPT_OUT_LINE) && words.lines().any(|line| line.trim() == OPT_OUT_LINE)
}
