//! Answers the requests that only read. None changes memory, history or settings.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use memapi::{Error, Hit, Kind, Memory, Result, Search};
use membrief::Host;
use memcore::memory::{LOAD_LIMIT, Scope};
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use crate::site::{Site, reply};

const HITS: usize = 30;
const MESSAGES_AROUND: usize = 3;
const SESSIONS_PER_PAGE: usize = 20;
const CHANGES: usize = 200;
const ARCHIVED_ENTRIES: usize = 200;
const DAYS_CHARTED: u32 = 30;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Parameters {
    project: String,
    id: String,
    q: String,
    kind: Option<Kind>,
    since: Option<String>,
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
            "memory" => reply(entries(memory)?),
            "entry" => reply(entry(memory, &query.id)?),
            "history" => reply(memory.history(CHANGES)?),
            "search" => reply(search(memory, query)?),
            "expand" => reply(memory.expand(&query.id, MESSAGES_AROUND)?),
            "sessions" => reply(memory.timeline(query.skip, SESSIONS_PER_PAGE)?),
            "brief" => reply(memory.brief(Host::ClaudeCode)?),
            "usage" => reply(memory.usage(DAYS_CHARTED)?),
            _ => StatusCode::NOT_FOUND.into_response(),
        })
    };
    site.answer(project, work).await
}

fn entries(memory: &Memory) -> Result<Value> {
    let (live, mut archives) = (memory.show(&Scope::ALL, false)?, memory.show(&Scope::ALL, true)?);
    let mut archived = archives.take_archived(&live);
    let older = archived.drain(archived.len().min(ARCHIVED_ENTRIES)..).count();
    let warnings: Vec<String> = live.errors.iter().chain(&archives.errors).map(Error::to_string).collect();
    Ok(json!({
        "files": live.files, "archived": archived, "older": older,
        "limit": LOAD_LIMIT, "auto_memory": memory.has_auto_memory(), "warnings": warnings,
    }))
}

fn entry(memory: &Memory, id: &str) -> Result<Value> {
    let provenance = memory.why(id)?;
    let step = |step: memapi::Step| json!({"diff": word_diff(&step.before, &step.after), "step": step});
    let steps: Vec<Value> = memory.steps(&provenance.id)?.into_iter().map(step).collect();
    Ok(json!({"entry": provenance, "topic": provenance.topic, "changes": steps}))
}

fn search(memory: &Memory, Parameters { q, kind, since, all, exact, .. }: Parameters) -> Result<Value> {
    let search = Search {
        text: q,
        all_projects: all,
        limit: HITS,
        exact,
        rerank: false,
        since,
        kinds: Vec::from_iter(kind),
    };
    let bad_date = "that is no date or span of time. Choose one from the list.";
    let results = memory.search(&search).map_err(|error| match error {
        Error::InvalidTime { .. } => Error::Refused(bad_date.into()),
        other => other,
    })?;
    let hits: Value = results.hits.iter().map(describe_hit).collect();
    Ok(
        json!({"hits": hits, "more": results.more, "suggestion": results.suggestion, "warnings": results.warnings}),
    )
}

fn describe_hit(hit: &Hit) -> Value {
    json!({
        "id": hit.id, "source": hit.source(), "project": hit.project.to_string_lossy(),
        "timestamp": hit.timestamp, "pieces": hit.pieces(), "session_title": hit.session_title,
        "agent": hit.agent,
    })
}

/// Splits two texts into runs of words, each marked `same`, `removed` or `added`.
fn word_diff(before: &str, after: &str) -> Vec<(&'static str, String)> {
    let mut runs: Vec<(&str, String)> = Vec::new();
    for change in TextDiff::from_words(before, after).iter_all_changes() {
        let tag = match change.tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        match runs.last_mut() {
            Some((last, text)) if *last == tag => *text += change.value(),
            _ => runs.push((tag, change.value().to_owned())),
        }
    }
    runs
}
