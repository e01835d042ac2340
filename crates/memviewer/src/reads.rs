//! The routes that only show. None changes memory, history or settings.

use std::collections::HashSet;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::response::Response;
use memapi;
use memapi::{Error, Hit, Kind, Search};
use membrief::Host;
use memcore::files::TextFile;
use memcore::memory::{Document, LOAD_LIMIT, Scope, topic};
use memcore::redact_markdown;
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
    let describe = |project: &memcore::Project| {
        let size = Document::parse(TextFile::read_text(&project.index()).unwrap_or_default()).size();
        let root = project.root.to_string_lossy();
        json!({"key": project.key(), "name": project.name(), "root": root, "size": size})
    };
    let list = Arc::clone(&site);
    site.answer(String::new(), move |context, _| {
        let projects: Vec<Value> = list.projects(context)?.iter().map(describe).collect();
        Ok(json!({"limit": LOAD_LIMIT, "projects": projects}))
    })
    .await
}

pub(crate) async fn memory(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |context, project| {
        let mut warnings = Vec::new();
        let mut views = |view: fn(_, _, _) -> Result<memapi::FileView, memapi::StoreError>| {
            let views = Scope::ALL
                .map(|scope| view(context, project, scope).map_err(|error| warnings.push(error.to_string())));
            views.into_iter().flatten().collect::<Vec<_>>()
        };
        let (files, archives) = (views(memapi::index_view), views(memapi::archive_view));
        let mut archived: Vec<_> =
            archives.into_iter().flat_map(|archive| archive.entries.into_iter().rev()).collect();
        let mut seen: HashSet<_> =
            files.iter().flat_map(|file| &file.entries).map(|entry| entry.id.clone()).collect();
        archived.retain(|entry| seen.insert(entry.id.clone()));
        let older = archived.drain(archived.len().min(ARCHIVED_ENTRIES)..).count();
        let is_loaded = project.has_auto_memory(&context.layout, &context.environment);
        Ok(json!({
            "files": files, "archived": archived, "older": older,
            "limit": LOAD_LIMIT, "auto_memory": is_loaded, "warnings": warnings,
        }))
    })
    .await
}

pub(crate) async fn entry(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |context, project| {
        let provenance = memapi::why(context, project, &asked.id)?;
        let topic = provenance
            .topic_file
            .as_ref()
            .and_then(|path| Some(redact_markdown(topic::body(&TextFile::read_text(path).ok()?))));
        let step = |step: memapi::Step| json!({"diff": word_diff(&step.before, &step.after), "step": step});
        let steps: Vec<Value> =
            memapi::steps(context, project, &provenance.id)?.into_iter().map(step).collect();
        Ok(json!({"entry": provenance, "topic": topic, "changes": steps}))
    })
    .await
}

pub(crate) async fn history(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |context, project| {
        let mut changes = memapi::history(context, project)?;
        let older = changes.drain(changes.len().min(CHANGES)..).count();
        Ok(json!({"changes": changes, "older": older}))
    })
    .await
}

pub(crate) async fn search(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |context, project| {
        let unreadable =
            || Error::Refused("that is no date or span of time. Choose one from the list.".into());
        let since = asked
            .since
            .map(|when| memapi::parse_since(&when, context.now()).ok_or_else(unreadable))
            .transpose()?;
        let request = Search {
            text: asked.q,
            all_projects: asked.all,
            limit: HITS,
            exact: asked.exact,
            since,
            kinds: Vec::from_iter(asked.kind),
        };
        let results = memapi::search(context, project, &request)?;
        let hits: Vec<Value> = results.hits.iter().map(describe_hit).collect();
        Ok(json!({"hits": hits, "more": results.more}))
    })
    .await
}

pub(crate) async fn expand(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |context, project| {
        memapi::expand(context, project, &asked.id, MESSAGES_AROUND)
    })
    .await
}

pub(crate) async fn sessions(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, move |context, project| {
        memapi::timeline(context, project, asked.skip, SESSIONS_PER_PAGE)
    })
    .await
}

pub(crate) async fn brief(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |context, project| memapi::brief(context, project, Host::ClaudeCode)).await
}

pub(crate) async fn usage(State(site): State<Arc<Site>>, Query(asked): Asked) -> Response {
    site.answer(asked.project, |context, project| {
        let caps = context.readable_settings(project).spend;
        let days = memapi::usage_by_day(context, DAYS_CHARTED)?;
        Ok(json!({"days": days, "usd_per_day": caps.usd_per_day, "calls_per_day": caps.calls_per_day}))
    })
    .await
}

fn describe_hit(hit: &Hit) -> Value {
    json!({
        "id": hit.id, "source": hit.source(), "project": hit.project.to_string_lossy(),
        "timestamp": hit.timestamp, "pieces": hit.pieces(),
    })
}

/// Runs of text, each with `same`, `removed` or `added`.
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
