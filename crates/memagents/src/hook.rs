//! Defines what an agent tells a hook and what the hook answers, in terms that suit any agent.

use std::path::PathBuf;
use std::time::Duration;

use memcore::SessionId;
use memcore::transcript::ToolCall;

/// The format of one agent's hooks. `Agent::decode_hook` reads their input, which tells the agent.
pub trait HookDialect {
    /// Returns the user's own words in a prompt, or `None` for a program's message or a slash command.
    fn own_words(&self, prompt: &str) -> Option<String>;

    /// Returns the text that the hook prints, which is empty if it has nothing to say.
    fn encode(&self, response: Response) -> String;
}

pub struct HookInput {
    pub session: SessionId,
    /// Empty if the session keeps none, or if only a subagent's is known.
    pub transcript: PathBuf,
    /// The directory in which the session started.
    pub directory: PathBuf,
    /// The id of the subagent in which it happened.
    pub subagent: Option<String>,
    /// The id of the user's message that began the turn.
    pub turn: Option<String>,
    /// Whether a person is at the session, from an agent whose variables do not say.
    pub is_attended: Option<bool>,
    pub event: HookEvent,
}

#[derive(Debug, PartialEq)]
pub enum HookEvent {
    /// `idle` is the time since the last reply of a session that is resumed or forked.
    SessionStarted {
        cause: Option<StartCause>,
        idle: Option<Duration>,
    },
    PromptSubmitted(String),
    /// The user typed one of memcore's own slash commands.
    CommandTyped {
        name: String,
        arguments: String,
    },
    /// A subagent starts. Some are given no memory by their agent.
    SubagentStarted {
        has_memory: bool,
    },
    /// A tool is about to run.
    ToolCalled(ToolCall),
    /// The model has ended its turn. A hook may have sent it back once already.
    Finishing {
        was_sent_back: bool,
    },
    /// A tool call failed with this output, or with `None` if the user interrupted it.
    ToolFailed(ToolCall, Option<String>),
    Compacting,
    SessionEnded,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartCause {
    New,
    Resumed,
    Forked,
    Compacted,
    /// It was rewound to its start, and has lost all that it was given.
    Emptied,
}

/// A hook's answer. A `notice` is for the user, and every other text is for the model.
pub enum Response {
    Nothing,
    Brief {
        context: String,
        notice: String,
    },
    PromptNotes {
        context: String,
        notice: String,
    },
    FailureNotes {
        context: String,
        notice: String,
    },
    SubagentNotes(String),
    /// The call does not run, and the model reads why.
    HoldCall {
        reason: String,
        notice: String,
    },
    /// The turn goes on.
    SendBack {
        reason: String,
        notice: String,
    },
    Notice(String),
    CommandResult {
        context: String,
        notice: String,
    },
    CompactionInstructions(String),
    SessionMemory(String),
}
