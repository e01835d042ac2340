//! What a transcript yields.

use serde::{Deserialize, Serialize};

use super::{Author, looking};
use crate::{SessionId, Time};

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
}

impl Kind {
    /// Whether it stands on the user's side of the conversation. Its `Author` says who wrote it.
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
    pub author: Author,
    pub text: String,
    pub detail: String,
}

impl Turn {
    /// Whether this is a command that worked and changed nothing, such as `cd src && ls`.
    pub fn only_looks(&self) -> bool {
        self.kind == Kind::Command && looking::only_looks(&self.text)
    }

    /// Whether this is one command that looks something up in memcore. A search should not find itself.
    pub fn only_asks_memory(&self) -> bool {
        looking::asks_memory(&self.text) && self.only_looks()
    }
}

/// What a record gives of a turn. Prose is not redacted yet.
pub(super) struct Finding {
    pub kind: Kind,
    pub author: Author,
    pub text: String,
    pub detail: String,
}

impl Finding {
    /// For what Claude said or did.
    pub fn claudes(kind: Kind, text: String) -> Self {
        Self { kind, author: Author::Machine, text, detail: String::new() }
    }
}
