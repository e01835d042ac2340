//! Defines what reading a transcript yields.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::read_only_command::{is_memory_lookup, is_read_only};
use crate::{SessionId, Time};

/// A place in a transcript, as JSON that only the agent's reader understands. The default is the start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cursor(pub Option<Box<RawValue>>);

#[derive(Debug, PartialEq)]
pub enum Event {
    Turn(Turn),
    /// The user went back: every turn from this `seq` on was abandoned.
    Rewind {
        from_seq: u64,
    },
    /// The user asked for this session to stay out of memory.
    OptOut,
    /// The records that follow are copies of this other session's.
    ForkedFrom(SessionId),
}

/// Who wrote a turn. Only `Typed` words can change a global rule, so any doubt gives another author.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// The user typed it, apart from any pastes that are marked in the text.
    #[default]
    Typed,
    /// Others wrote it, and the user pasted or approved it: a log, a plan, an option that Claude offered.
    Pasted,
    /// It came through a channel that others may write in, or nothing shows who sent it.
    Relayed,
    /// A prompt from `claude -p` or an SDK. A person may or may not be behind it.
    Program,
    /// Claude, the client, a hook, or a tool that uses the client to process text.
    Machine,
}

impl Author {
    /// Returns the label for a message that is not Claude's.
    pub fn label(self) -> &'static str {
        match self {
            Self::Typed => "the user",
            Self::Pasted => "pasted or approved",
            Self::Relayed => "relayed",
            Self::Program => "a program's prompt",
            Self::Machine => "automatic",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A message to Claude. If it came through a channel, `detail` names that.
    Prompt,
    /// The user's words on refusing a tool call, whose command or path is in `detail` if it had one.
    Rejection,
    /// The user's answer to the question in `detail`.
    Answer,
    /// Claude's prose.
    Reply,
    Command,
    /// `detail` has the first lines of the error.
    FailedCommand,
    /// The path of a file that Claude changed.
    Edit,
    /// The path of a memory file that Claude opened.
    MemoryRead,
    /// The name of a skill or slash command that was used.
    Skill,
    /// The type of a subagent that was started.
    Agent,
    /// The name of an MCP or web tool that was called, a space, and the start of its input.
    Tool,
    /// As `Tool`, or `Skill NAME` or `Agent NAME`. `detail` has the first lines of the error.
    FailedTool,
    /// A name for the session. Its author is `Typed` if the user chose it, `Machine` if the client did, and `Pasted`
    /// for the start of a plan. It shares the `seq` of the turn before it. If `detail` has a record's id, it
    /// names the session of that record, which may be another one.
    Title,
    /// A plan that the user approved. `detail` has its file, whole or from the agent's own folder.
    Plan,
    /// A `TaskChange` to the task whose id is in `detail`. With no id, the lines replace the list.
    Task,
}

impl Kind {
    /// Tells whether the turn is on the user's side of the conversation. Its `Author` says who wrote it.
    pub fn is_user(self) -> bool {
        matches!(self, Self::Prompt | Self::Rejection | Self::Answer)
    }

    pub fn is_prose(self) -> bool {
        self.is_user() || self == Self::Reply
    }
}

/// One thing that was said or done in a session. Its texts are already redacted.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// Rises with each turn of a session, from 1, even when the transcript is replaced.
    pub seq: u64,
    pub line: u64,
    /// The record's id, which a fork's copy shares.
    pub uuid: String,
    /// Tells apart the turns of one record.
    pub part: u32,
    pub timestamp: Option<Time>,
    pub kind: Kind,
    pub author: Author,
    pub text: String,
    pub detail: String,
}

impl Turn {
    /// Tells whether this is a command that worked and changed nothing, such as `cd src && ls`.
    pub fn is_read_only_command(&self) -> bool {
        self.kind == Kind::Command && is_read_only(&self.text)
    }

    /// Tells whether this is a command that only looks something up in memcore. A search should not find
    /// itself.
    pub fn is_memory_lookup(&self) -> bool {
        is_memory_lookup(&self.text) && self.is_read_only_command()
    }
}

#[cfg(test)]
impl Turn {
    pub(crate) fn example(seq: u64, kind: Kind, text: &str) -> Self {
        let (uuid, detail, author) = (String::new(), String::new(), Author::Typed);
        Self { seq, line: seq, uuid, part: 0, timestamp: None, kind, author, text: text.into(), detail }
    }
}

/// Tells whether a reply only announces Claude's next step: "Now let me look at the logs."
pub fn is_narration(reply: &str) -> bool {
    const OPENINGS: [&str; 9] =
        ["i'll ", "i’ll ", "i will ", "let me ", "let's ", "now let", "now i'll ", "first, let", "next, "];
    let announces = |sentence: &str| {
        OPENINGS.iter().any(|opening| sentence.to_lowercase().starts_with(opening))
            && !sentence.contains("because")
            && !sentence.starts_with("Let me know")
    };
    reply.len() < 200 && reply.split(". ").all(announces)
}
