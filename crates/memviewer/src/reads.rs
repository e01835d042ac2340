//! The routes that only show. None changes memory, history or settings.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::response::Response;

use memapi::{Error, Hit, Kind, Search};
use membrief::Host;
use memcore::memory::{LOAD_LIMIT, Scope};
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use crate::site::Site;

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

type Asked = Query<Parameters>;

pub(crate) async fn projects(State(site): State<Arc<Site>>) -> Response {
    site.answer(String::new(), |memory| Ok(json!({"limit": LOAD_LIMIT, "projects": memory.projects()?})))
        .await
}

pub(crate) async fn memory(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |memory| {
        let (live, mut archives) = (memory.show(&Scope::ALL, false)?, memory.show(&Scope::ALL, true)?);
        let mut archived = archives.take_archived(&live);
        let older = archived.drain(archived.len().min(ARCHIVED_ENTRIES)..).count();
        let warnings: Vec<String> =
            live.errors.iter().chain(&archives.errors).map(Error::to_string).collect();
        Ok(json!({
            "files": live.files, "archived": archived, "older": older,
            "limit": LOAD_LIMIT, "auto_memory": memory.has_auto_memory(), "warnings": warnings,
        }))
    })
    .await
}

pub(crate) async fn entry(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |memory| {
        let provenance = memory.why(&asked.id)?;
        let step = |step: memapi::Step| json!({"diff": word_diff(&step.before, &step.after), "step": step});
        let steps: Vec<Value> = memory.steps(&provenance.id)?.into_iter().map(step).collect();
        Ok(json!({"entry": provenance, "topic": provenance.topic, "changes": steps}))
    })
    .await
}

pub(crate) async fn history(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |memory| memory.history(CHANGES)).await
}

pub(crate) async fn search(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |memory| {
        let request = Search {
            text: asked.q,
            all_projects: asked.all,
            limit: HITS,
            exact: asked.exact,
            since: asked.since,
            kinds: Vec::from_iter(asked.kind),
        };
        let results = memory.search(&request).map_err(|error| match error {
            Error::InvalidSince(_) => {
                Error::Refused("that is no date or span of time. Choose one from the list.".into())
            }
            other => other,
        })?;
        let hits: Vec<Value> = results.hits.iter().map(describe_hit).collect();
        Ok(json!({"hits": hits, "more": results.more}))
    })
    .await
}

pub(crate) async fn expand(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |memory| memory.expand(&asked.id, MESSAGES_AROUND)).await
}

pub(crate) async fn sessions(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |memory| memory.timeline(asked.skip, SESSIONS_PER_PAGE)).await
}

pub(crate) async fn brief(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |memory| memory.brief(Host::ClaudeCode)).await
}

pub(crate) async fn usage(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |memory| memory.usage(DAYS_CHARTED)).await
}

fn describe_hit(hit: &Hit) -> Value {
    json!({
        "id": hit.id, "source": hit.source(), "project": hit.project.to_string_lossy(),
        "timestamp": hit.timestamp, "pieces": hit.pieces(),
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
