//! Answers the requests that only read. None changes memory, history or settings.

mod conversations;
mod entries;
mod review;

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memapi::{Kind, Memory, Search};
use memcore::memory::LOAD_LIMIT;
use serde::Deserialize;
use serde_json::json;

use crate::site::{Site, reply};

const HITS: usize = 30;
const SESSIONS_PER_PAGE: usize = 20;
const DAYS_CHARTED: u32 = 30;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Parameters {
    project: String,
    id: String,
    q: String,
    kind: Option<Kind>,
    since: Option<String>,
    until: Option<String>,
    all: bool,
    exact: bool,
    skip: usize,
}

/// Answers `GET /api/VIEW`.
pub(crate) async fn get(
    State(site): State<Arc<Site>>,
    Path(view): Path<String>,
    Query(query): Query<Parameters>,
) -> Response {
    let project = if view == "projects" { String::new() } else { query.project.clone() };
    let work = move |memory: &Memory| {
        Ok(match view.as_str() {
            "projects" => reply(json!({"limit": LOAD_LIMIT, "projects": memory.projects()?})),
            "memory" => reply(entries::list(memory)?),
            "entry" => reply(entries::one(memory, &query.id)?),
            "history" => reply(entries::history(memory)?),
            "review" => reply(review::list(memory)?),
            "rules" => reply(entries::rules(memory)?),
            "search" => reply(conversations::search(memory, &query.into_search())?),
            "expand" => reply(conversations::expand(memory, &query.id)?),
            "session" => reply(conversations::session(memory, &query.id)?),
            "sessions" => reply(memory.timeline(query.skip, SESSIONS_PER_PAGE)?),
            "days" => {
                let days = memory.active_days(query.until.as_deref(), SESSIONS_PER_PAGE);
                reply(days.map_err(conversations::without_option_name)?)
            }
            "brief" => reply(entries::brief(memory)?),
            "usage" => reply(memory.usage(DAYS_CHARTED)?),
            _ => StatusCode::NOT_FOUND.into_response(),
        })
    };
    site.answer(project, work).await
}

impl Parameters {
    fn into_search(self) -> Search {
        let Self { q, kind, since, all, exact, .. } = self;
        Search {
            text: q,
            all_projects: all,
            limit: HITS,
            exact,
            rerank: false,
            since,
            kinds: Vec::from_iter(kind),
        }
    }
}
