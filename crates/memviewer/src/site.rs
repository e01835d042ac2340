//! Answers a request from the project that it names.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memapi::{Error, Memory};
use memcore::{Environment, Layout, Project};
use serde::Serialize;
use serde_json::json;

pub(crate) struct Site {
    pub layout: Layout,
    pub environment: Environment,
    /// The one that the viewer was started in.
    pub project: Project,
    pub port: u16,
    pub token: String,
}

impl Site {
    /// Runs `work` off the server's thread, in the project with this key. A request names no path.
    pub async fn answer<T: Serialize>(
        self: Arc<Self>,
        key: String,
        work: impl FnOnce(&Memory) -> memapi::Result<T> + Send + 'static,
    ) -> Response {
        let respond = move || {
            let first = Memory::new(self.layout.clone(), self.environment.clone(), self.project.clone());
            let memory = if key.is_empty() { first } else { first.into_project(&key)? };
            Ok(Json(work(&memory)?).into_response())
        };
        let answered =
            tokio::task::spawn_blocking(move || respond().unwrap_or_else(|error| failure(&error))).await;
        answered.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

fn failure(error: &Error) -> Response {
    let (status, now) = match error {
        Error::EntryChanged { now } => (StatusCode::CONFLICT, json!(now)),
        Error::Refused(_) | Error::InvalidSince(_) => (StatusCode::BAD_REQUEST, json!(null)),
        Error::Failed(_) => (StatusCode::INTERNAL_SERVER_ERROR, json!(null)),
    };
    (status, Json(json!({"error": error.to_string(), "now": now}))).into_response()
}
