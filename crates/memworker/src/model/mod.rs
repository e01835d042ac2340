//! The model, as a function from a prompt to a JSON answer. It has no tools and touches no file.

mod client;
pub(crate) mod process;
mod request;
mod result;

use std::time::Duration;

use memcore::Settings;
use memcore::settings::Provider;

pub(crate) use client::{SAFE_MODE, find_client, required_flags};
pub use request::{Request, Task};

use crate::Context;

pub struct Reply {
    /// A failed call can cost money too.
    pub usd: f64,
    pub answer: Result<serde_json::Value, Failure>,
    /// How long the provider has asked us to wait.
    pub retry_after: Option<Duration>,
}

/// Only `spend` calls this.
pub(crate) fn ask(context: &Context, request: &Request, settings: &Settings) -> Reply {
    match request.provider {
        Provider::Client => client::Client::new(&context.layout, &context.environment).ask(request),
        _ => context.remote.ask(request, settings, &context.environment),
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self { usd: 0.0, answer: Err(failure), retry_after: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot run Claude Code ({0}). Put `claude` on your PATH, or set CLAUDE_BIN to it.")]
    NoClient(String),
    #[error("the model call was not logged in ({0}). Run /login in Claude Code, or check your API key.")]
    Login(String),
    #[error(
        "cannot use the {0} provider ({1}). Start its server, or check [{0}] and the task's model in memcore/config.toml."
    )]
    Unreachable(&'static str, String),
    #[error("the {0} provider has no valid key ({1}). Check {0}.api_key in memcore/config.toml.")]
    Key(&'static str, String),
    #[error("the model call hit a usage limit ({0}).")]
    Limit(String),
    #[error("the model did not answer within {0} seconds.")]
    Timeout(u64),
    #[error("the model call failed ({0}).")]
    Other(String),
}

impl Failure {
    /// Whether any other call to this provider would fail in the same way.
    pub(crate) fn stops_all_calls(&self) -> bool {
        matches!(
            self,
            Self::NoClient(_) | Self::Login(_) | Self::Unreachable(..) | Self::Key(..) | Self::Limit(_)
        )
    }
}
