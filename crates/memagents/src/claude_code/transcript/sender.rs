//! Tells from a record's own fields who sent it.

use memcore::transcript::Author;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::record::{Record, decode};
use crate::user_text::Sender;

/// Tells whether only programs start the client this way.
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
    /// Tells who sent a record. `origin` and `is_meta` are its own, or those of its attached prompt.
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

    /// Guesses the sender of a prompt of which only the text was recorded.
    pub fn unstated(&self) -> Sender {
        match self {
            Self { program_prompts: true, .. } => Sender::Program,
            Self { client_vouches: true, .. } => Sender::Unconfirmed,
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

    /// Corrects a prompt's author. A tool that uses the client to process text does so from its first prompt
    /// on. In the middle of a conversation, the same wording is an ordinary request.
    pub fn author_of_prompt(&mut self, author: Author) -> Author {
        self.has_conversation |= author != Author::Machine;
        match author {
            Author::Machine if self.has_conversation && self.program_prompts => Author::Program,
            Author::Machine if self.has_conversation => Author::Relayed,
            other => other,
        }
    }

    /// Corrects the author of words that come with a tool's result.
    pub fn author_of_response(&self, author: Author) -> Author {
        match author {
            Author::Typed | Author::Pasted if self.program_prompts => Author::Program,
            other => other,
        }
    }
}
