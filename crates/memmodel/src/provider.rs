//! The model, as a function from a prompt to a JSON answer. It has no tools and touches no file.

use std::time::Duration;

use memagents::claude_code::account::Route;
use memcore::Settings;
use memcore::settings::Provider;
use memstore::Context;

use crate::{Failure, Request};

pub struct Reply {
    /// A failed call can cost money too.
    pub usd: f64,
    pub answer: Result<serde_json::Value, Failure>,
    /// How long the provider has asked us to wait.
    pub retry_after: Option<Duration>,
}

/// Only `spend` calls this.
pub fn ask(context: &Context, request: &Request, route: &Route, settings: &Settings) -> Reply {
    let mut reply = match request.provider {
        Provider::Client => {
            crate::client::Client::new(&context.layout, &context.environment, route).ask(request)
        }
        _ => crate::http::ask(request, settings, &context.environment),
    };
    if let Ok(answer) = &mut reply.answer {
        crate::schema::match_enum_case(answer, &serde_json::from_str(request.schema).unwrap_or_default());
    }
    reply
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self { usd: 0.0, answer: Err(failure), retry_after: None }
    }
}
