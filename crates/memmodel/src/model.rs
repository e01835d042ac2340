//! The trait that each provider implements.

use std::time::Duration;

use crate::{Error, Request};

/// A model, as a function from a prompt to a JSON answer. It has no tools and touches no file.
pub(crate) trait Model {
    fn ask(&self, request: &Request) -> Reply;

    /// Returns a hash that names the account. A failure that every call would meet pauses that account.
    fn account(&self) -> String;
}

pub(crate) struct Reply {
    /// A failed call can cost money too.
    pub usd: f64,
    pub answer: Result<serde_json::Value, Error>,
    /// How long the provider has asked us to wait.
    pub retry_after: Option<Duration>,
}

impl From<Error> for Reply {
    fn from(failure: Error) -> Self {
        Self { usd: 0.0, answer: Err(failure), retry_after: None }
    }
}
