//! What every request is answered from.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memapi::{Context, Error, StoreError};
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
    /// The first one, and then the others that have memory or history.
    pub fn projects(&self, context: &Context) -> memapi::Result<Vec<Project>> {
        let others =
            memapi::all_projects(context)?.into_iter().filter(|other| other.key() != self.project.key());
        Ok([self.project.clone()].into_iter().chain(others).collect())
    }

    /// Runs `work` off the server's thread, in the project with this key. A request names no path.
    pub async fn answer<T: Serialize>(
        self: Arc<Self>,
        key: String,
        work: impl FnOnce(&Context, &Project) -> memapi::Result<T> + Send + 'static,
    ) -> Response {
        let respond = move || {
            let context = Context::open_to_read(self.layout.clone(), self.environment.clone())?;
            let is_first = key.is_empty() || key == self.project.key();
            let project = if is_first {
                Some(self.project.clone())
            } else {
                self.projects(&context)?.into_iter().find(|project| project.key() == key)
            };
            let project = project.ok_or_else(|| {
                Error::Refused("there is no such project. Choose one from the list.".into())
            })?;
            Ok(Json(work(&context, &project)?).into_response())
        };
        let answered =
            tokio::task::spawn_blocking(move || respond().unwrap_or_else(|error| failure(&error))).await;
        answered.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

fn failure(error: &Error) -> Response {
    let (status, now) = match error {
        Error::Store(StoreError::EntryChanged { now }) => (StatusCode::CONFLICT, json!(now)),
        Error::Refused(_)
        | Error::Store(
            StoreError::Refused(_)
            | StoreError::NoEntry(_)
            | StoreError::AmbiguousId(_)
            | StoreError::NoChange(_),
        ) => (StatusCode::BAD_REQUEST, json!(null)),
        _ => (StatusCode::INTERNAL_SERVER_ERROR, json!(null)),
    };
    (status, Json(json!({"error": error.to_string(), "now": now}))).into_response()
}
