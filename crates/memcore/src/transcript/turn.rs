//! What a transcript yields.

use serde::{Deserialize, Serialize};

use crate::{SessionId, Time};

/// Commands that only look around. That they worked tells a later session nothing.
const LOOKING_COMMANDS: [&str; 20] = [
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "find",
    "wc",
    "pwd",
    "echo",
    "which",
    "tree",
    "sleep",
    "sed -n",
    "git status",
    "git diff",
    "git log",
    "git show",
    "git branch",
    "git ls-tree",
];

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Typed or queued by the user.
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
}

impl Kind {
    pub fn is_user(self) -> bool {
        matches!(self, Self::Prompt | Self::Rejection | Self::Answer)
    }

    pub fn is_prose(self) -> bool {
        self.is_user() || self == Self::Reply
    }
}

/// Its texts are already redacted.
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
    pub text: String,
    pub detail: String,
}

impl Turn {
    /// Whether this is a command that worked and changed nothing, such as `cd src && ls`.
    pub fn only_looks(&self) -> bool {
        let runs = |step: &str, command: &str| {
            step.strip_prefix(command).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let looks =
            |step: &str| runs(step, "cd") || LOOKING_COMMANDS.iter().any(|command| runs(step, command));
        let mut steps = self.text.split("&&").flat_map(|steps| steps.split(['\n', ';'])).map(str::trim);
        self.kind == Kind::Command
            && steps.all(|step| step.is_empty() || step.starts_with('#') || looks(step) || asks_memory(step))
    }

    /// Whether this is one command that looks something up in memcore. A search should not find itself.
    pub fn only_asks_memory(&self) -> bool {
        self.only_looks() && asks_memory(&self.text)
    }
}

/// The skills call the binary by its path, in quotes.
fn asks_memory(command: &str) -> bool {
    let Some((path, rest)) = command.split_once("claude-memory") else { return false };
    let is_program = path.is_empty() || path.ends_with('/') && (path.starts_with('"') || !path.contains(' '));
    let subcommand = rest.trim_start_matches('"').split_whitespace().next().unwrap_or_default();
    is_program && ["search", "expand", "show", "why"].contains(&subcommand)
}
