//! Tells from a record's own fields who sent it.

use memcore::transcript::Author;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::record::{Record, decode};

/// What a record's own fields say about its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sender {
    /// The client vouches that a person submitted it.
    Person,
    /// A person accepted a prompt that Claude suggested.
    Suggestion,
    /// An older client, which says nothing about senders.
    Unstated,
    /// The client has vouched for other prompts in this transcript, and not for this one.
    Unvouched,
    Program,
    /// Only a channel's message is kept of these.
    Machine,
}

/// Whether only programs start the client this way.
pub(super) fn is_program_entrypoint(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || matches!(entrypoint, "mcp" | "claude-code-github-action")
}

/// What the earlier records have shown about senders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Senders {
    client_vouches: bool,
    /// A program that gives the prompts also answers the questions and refuses the tool calls.
    program_prompts: bool,
    has_conversation: bool,
}

impl Senders {
    /// `origin` and `is_meta` are the record's, or those of the prompt that is attached to it.
    pub fn of(&self, record: &Record, origin: Option<&RawValue>, is_meta: Option<bool>) -> Sender {
        #[derive(Deserialize)]
        struct Origin {
            kind: String,
        }

        let origin = decode(origin).map(|Origin { kind }| kind);
        let [source, turn, row, entrypoint] =
            [record.prompt_source, record.turn_origin, record.row_source, record.entrypoint]
                .map(|field| decode::<&str>(field).unwrap_or_default());
        match (origin.as_deref(), source) {
            _ if is_meta == Some(true) => Sender::Machine,
            (Some("human") | None, "suggestion_accepted") => Sender::Suggestion,
            (Some("human"), _) | (None, "typed" | "queued") => Sender::Person,
            (Some(_), _) | (None, "system") => Sender::Machine,
            _ if matches!(row, "harness" | "hook") || !matches!(turn, "" | "human" | "sdk") => {
                Sender::Machine
            }
            _ if source == "sdk" || turn == "sdk" || is_program_entrypoint(entrypoint) => Sender::Program,
            _ => self.unstated(),
        }
    }

    /// For a prompt of which only the text was recorded.
    pub fn unstated(&self) -> Sender {
        match self {
            Self { program_prompts: true, .. } => Sender::Program,
            Self { client_vouches: true, .. } => Sender::Unvouched,
            _ => Sender::Unstated,
        }
    }

    pub fn record_prompt(&mut self, sender: Sender) {
        match sender {
            Sender::Person => (self.client_vouches, self.program_prompts) = (true, false),
            Sender::Program => self.program_prompts = true,
            _ => {}
        }
    }

    /// A tool that only has a text processed says so from its first prompt on. In the middle of a
    /// conversation, the same wording is a request like any other.
    pub fn author_of_prompt(&mut self, author: Author) -> Author {
        self.has_conversation |= author != Author::Machine;
        match author {
            Author::Machine if self.has_conversation && self.program_prompts => Author::Program,
            Author::Machine if self.has_conversation => Author::Relayed,
            other => other,
        }
    }

    /// For words that come with a tool's result.
    pub fn author_of_response(&self, author: Author) -> Author {
        match author {
            Author::Typed | Author::Pasted if self.program_prompts => Author::Program,
            other => other,
        }
    }
}
