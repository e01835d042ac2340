//! Says why a call failed, and whether the job or the provider is to blame.

use memagents::claude_code::account::Obstacle;
use memcore::settings::Provider;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Providers send these with status 400, or the client with none, so only the words tell them apart.
const LOGIN_WORDS: [&str; 7] = [
    "not logged in",
    "/login",
    "invalid api key",
    "api key not valid",
    "disabled organization",
    "organization has been disabled",
    "could not load credentials",
];
const LIMIT_WORDS: [&str; 7] = [
    "hit your",
    "usage limit",
    "rate_limit",
    "credit balance",
    "insufficient credits",
    "current quota",
    "billing",
];
const OUTAGE_WORDS: [&str; 6] =
    ["connection_failed", "connection error", "unable to connect", "overloaded", "api_error", "server_error"];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error("{}. {}", .0, .0.advice())]
    Capped(crate::Cap),
    #[error(transparent)]
    Prompt(memcore::Diagnosis),
    #[error("nothing was sent, since {}. {}", .0, .0.advice())]
    Account(Obstacle),
    #[error("cannot run Claude Code ({0}). Put `claude` on your PATH, or set CLAUDE_BIN to it.")]
    NoClient(String),
    #[error("the model call was not logged in ({0}). Run `claude auth login`, or check your API key.")]
    Login(String),
    #[error(
        "cannot use the {0} provider ({1}). Start its server, or check [{0}] and the task's model in memcore/config.toml."
    )]
    Unreachable(&'static str, String),
    #[error("the {0} provider has no valid key ({1}). Check {0}.api_key in memcore/config.toml.")]
    Key(&'static str, String),
    #[error("the model call hit a usage limit ({0}).")]
    Limit(String),
    #[error("the model's provider is not available ({0}).")]
    Outage(String),
    #[error(
        "the model's server read only {0} tokens of the prompt and dropped the rest. Raise its context length (OLLAMA_CONTEXT_LENGTH in Ollama), or lower learning.chunk_bytes."
    )]
    PromptCut(u64),
    #[error("the model declined to read this text. Another model for the task may accept it.")]
    Declined,
    #[error("the model did not answer within {0} seconds.")]
    Timeout(u64),
    #[error("the model call failed ({0}).")]
    Other(String),
}

impl Error {
    /// Sorts an error that a provider reported. `code` is its name for the error, and `cause` is safe to log.
    pub fn reported(provider: Provider, status: Option<u16>, code: &str, cause: String) -> Self {
        let words = format!("{code} {cause}").to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let is_client = provider == Provider::Client;
        let is_login = matches!(status, Some(401 | 403)) || says(&LOGIN_WORDS);
        match status {
            Some(403) if says(&["moderation", "flagged"]) => Self::Declined,
            Some(402 | 429) => Self::Limit(cause),
            Some(408 | 500..) => Self::Outage(cause),
            Some(300..=399 | 404 | 405) if !is_client => Self::Unreachable(provider.name(), cause),
            _ if is_login && is_client => Self::Login(cause),
            _ if is_login => Self::Key(provider.name(), cause),
            _ if says(&LIMIT_WORDS) => Self::Limit(cause),
            None if says(&OUTAGE_WORDS) => Self::Outage(cause),
            _ => Self::Other(cause),
        }
    }

    /// Tells whether other calls to this provider would fail in the same way.
    pub fn stops_all_calls(&self) -> bool {
        use Error::*;
        matches!(
            self,
            NoClient(_) | Login(_) | Unreachable(..) | Key(..) | Limit(_) | Outage(_) | PromptCut(_)
        )
    }
}
