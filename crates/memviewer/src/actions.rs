//! The one route that changes anything. It calls what the commands call, and cannot purge.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use memworker::edit::{self, Target};
use serde::Deserialize;

use crate::site::Site;

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(default)]
    project: String,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    /// `was` is the text as the page showed it.
    Edit {
        id: String,
        was: String,
        text: String,
    },
    Pin {
        id: String,
    },
    Unpin {
        id: String,
    },
    Archive {
        id: String,
    },
    Restore {
        id: String,
    },
    Forget {
        id: String,
    },
    /// With no number, the last change of memcore's.
    Undo {
        change: Option<i64>,
    },
}

pub(crate) async fn change(
    State(site): State<Arc<Site>>,
    Json(Request { project, action }): Json<Request>,
) -> Response {
    site.answer(project, |context, project| match action {
        Action::Edit { id, was, text } => edit::reword(context, project, &id, &was, &text),
        Action::Pin { id } => edit::set_pinned(context, project, &id, true),
        Action::Unpin { id } => edit::set_pinned(context, project, &id, false),
        Action::Archive { id } => edit::archive(context, project, &id),
        Action::Restore { id } => edit::restore(context, project, &id),
        Action::Forget { id } => edit::forget(context, project, &Target::Entry(id)),
        Action::Undo { change } => edit::undo(context, project, change).map(|undone| undone.summary),
    })
    .await
}
