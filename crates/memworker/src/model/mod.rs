//! The model, as a function from a prompt to a JSON answer. It has no tools and touches no file.

mod client;
mod failure;
mod price;
pub(crate) mod process;
mod request;
mod result;
mod schema;

use std::time::Duration;

use memcore::Settings;
use memcore::account::Route;
use memcore::settings::Provider;

pub(crate) use client::{SAFE_MODE, find_client, required_flags};
pub use failure::Failure;
pub use price::{Price, full_model_name};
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
pub(crate) fn ask(context: &Context, request: &Request, route: &Route, settings: &Settings) -> Reply {
    let mut reply = match request.provider {
        Provider::Client => client::Client::new(&context.layout, &context.environment, route).ask(request),
        _ => context.remote.ask(request, settings, &context.environment),
    };
    if let Ok(answer) = &mut reply.answer {
        schema::match_enum_case(answer, &serde_json::from_str(request.schema).unwrap_or_default());
    }
    reply
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self { usd: 0.0, answer: Err(failure), retry_after: None }
    }
}
