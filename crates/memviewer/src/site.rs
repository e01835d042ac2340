//! Answers a request from the memory of the project that it names.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memapi::{Error, Memory};
use serde::Serialize;
use serde_json::json;

pub(crate) struct Site {
    /// Opens the memory of the project that the viewer was started in.
    pub open: Box<dyn Fn() -> Memory + Send + Sync>,
    pub port: u16,
    pub token: String,
}

impl Site {
    /// Runs `work` off the server's thread, in the project with this key. A request names no path.
    pub async fn answer(
        self: Arc<Self>,
        key: String,
        work: impl FnOnce(&Memory) -> memapi::Result<Response> + Send + 'static,
    ) -> Response {
        let respond = move || match (self.open)() {
            first if key.is_empty() => work(&first),
            first => work(&first.into_project(&key)?),
        };
        let answered = tokio::task::spawn_blocking(move || respond().unwrap_or_else(failure)).await;
        answered.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

pub fn reply(data: impl Serialize) -> Response {
    Json(data).into_response()
}

fn failure(error: Error) -> Response {
    let (status, now) = match &error {
        Error::EntryChanged { now } => (StatusCode::CONFLICT, json!(now)),
        Error::Refused(_) | Error::InvalidTime { .. } => (StatusCode::BAD_REQUEST, json!(null)),
        Error::Failed(_) => (StatusCode::INTERNAL_SERVER_ERROR, json!(null)),
    };
    (status, Json(json!({"error": error.to_string(), "now": now}))).into_response()
}
