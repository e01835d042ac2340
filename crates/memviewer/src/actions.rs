//! Answers the one request that changes anything. It calls what the commands call, and cannot purge.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use memapi::{ForgetOptions, Note, Selection, Summary, Target, WhichCopy};
use memcore::memory::{Category, Scope};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::site::{Site, reply};

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(default)]
    project: String,
    /// Without it, an edit takes the first of equal lines and any other action takes them all.
    copy: Option<WhichCopy>,
    #[serde(flatten)]
    action: Action,
}

/// In an edit, `was` is the text as the page showed it. An undo with no number means memcore's last change.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Add { text: String, scope: Scope, kind: Category, pinned: bool },
    EditTopic { id: String, was: String, text: String },
    SwitchRule { id: String, on: bool },
    Edit { id: String, was: String, text: String },
    Pin { id: String },
    Unpin { id: String },
    Archive { id: String },
    Restore { id: String },
    Forget { id: String },
    Accept { ids: Vec<String>, text: Option<String> },
    Reject { ids: Vec<String> },
    Undo { change: Option<i64> },
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    summary: Summary,
    /// The number by which to undo this very change, unless nothing was changed.
    change: Option<i64>,
    /// What the command line says of an undo, and its warnings about an addition.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    messages: Vec<String>,
}

pub(crate) async fn change(State(site): State<Arc<Site>>, Json(request): Json<Request>) -> Response {
    let Request { project, copy, action } = request;
    site.answer(project, move |memory| {
        let mut messages = Vec::new();
        let summary = match action {
            Action::Edit { id, was, text } => memory.reword(&id, copy, &was, &text)?,
            Action::EditTopic { id, was, text } => memory.reword_topic(&id, &was, &text)?,
            Action::Add { text, scope, kind: category, pinned } => {
                let note = Note { text, scope, category, pinned, tags: Vec::new(), trigger: None };
                let remembered = memory.remember(note)?;
                messages = remembered.warnings;
                remembered.summary
            }
            Action::SwitchRule { id, on } => {
                return Ok(reply(json!({"rules": memory.switch_rule(&id, on)?})));
            }
            Action::Pin { id } => memory.set_pinned(&id, copy, true)?,
            Action::Unpin { id } => memory.set_pinned(&id, copy, false)?,
            Action::Archive { id } => memory.archive(&id, copy)?,
            Action::Restore { id } => memory.restore(&id)?,
            Action::Forget { id } => {
                memory.forget(&Target::Entry(id), ForgetOptions { copy, by_agent: false })?
            }
            Action::Accept { ids, text } => memory.accept(Selection::Ids(&ids), text.as_deref())?,
            Action::Reject { ids } => memory.reject(Selection::Ids(&ids))?,
            Action::Undo { change } => {
                let undone = memory.undo(change)?;
                messages = [vec![undone.headline()], undone.warnings()].concat();
                undone.summary
            }
        };
        Ok(reply(Outcome { change: summary.change, summary, messages }))
    })
    .await
}
