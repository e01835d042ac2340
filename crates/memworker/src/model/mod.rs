//! The model, as a function from a prompt to a JSON answer. It has no tools and touches no file.

mod client;
pub(crate) mod process;
mod result;

use std::time::Duration;

use memcore::Settings;
use serde::Serialize;

pub(crate) use client::{Client, SAFE_MODE, find_client, required_flags};

pub(crate) trait Model {
    fn ask(&self, request: &Request) -> Reply;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Learn,
    Condense,
    SessionNotes,
    CleanUp,
}

#[derive(Debug, Serialize)]
pub struct Request {
    pub task: Task,
    pub model: String,
    pub system_prompt: &'static str,
    pub schema: &'static str,
    pub input: String,
    #[serde(skip)]
    pub(crate) timeout: Duration,
    #[serde(skip)]
    pub(crate) max_usd: f64,
}

impl Request {
    pub(crate) fn new(task: Task, input: String, settings: &Settings) -> Self {
        macro_rules! task {
            ($table:ident, $prompt:literal) => {
                Self {
                    task,
                    model: settings.$table.model.clone(),
                    system_prompt: include_str!(concat!("../../prompts/", $prompt, ".md")),
                    schema: include_str!(concat!("../../prompts/", $prompt, ".schema.json")),
                    input,
                    timeout: Duration::from_secs(settings.$table.timeout_seconds.into()),
                    max_usd: settings.spend.usd_per_call,
                }
            };
        }
        match task {
            Task::Learn => task!(learning, "learn"),
            Task::Condense => task!(condense, "condense"),
            Task::SessionNotes => task!(session_memory, "session"),
            Task::CleanUp => task!(gc, "cleanup"),
        }
    }
}

pub(crate) struct Reply {
    /// A failed call can cost money too.
    pub usd: f64,
    pub answer: Result<serde_json::Value, Failure>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot run Claude Code ({0}). Put `claude` on your PATH, or set CLAUDE_BIN to it.")]
    NoClient(String),
    #[error("the model call was not logged in ({0}). Run /login in Claude Code, or check your API key.")]
    Login(String),
    #[error("the model call hit a usage limit ({0}).")]
    Limit(String),
    #[error("the model did not answer within {0} seconds.")]
    Timeout(u64),
    #[error("the model call failed ({0}).")]
    Other(String),
}

impl Failure {
    /// Whether any other call would fail in the same way.
    pub(crate) fn stops_all_calls(&self) -> bool {
        matches!(self, Self::NoClient(_) | Self::Login(_) | Self::Limit(_))
    }
}
