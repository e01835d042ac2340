//! Serves the page and its files. They are under the token, so that one script can import another.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

use crate::site::Site;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embedded!(
    "add.js",
    "api.js",
    "app.js",
    "brief.js",
    "diff.js",
    "dom.js",
    "editor.js",
    "entry.js",
    "fold.js",
    "guards.js",
    "history.js",
    "icon.svg",
    "injected.js",
    "markdown.js",
    "memory.js",
    "place.js",
    "position.js",
    "projects.js",
    "review.js",
    "rules.js",
    "search.js",
    "session.js",
    "sessions.js",
    "storage.js",
    "style.css",
    "turns.js",
    "usage.js"
);

pub(crate) async fn page(State(site): State<Arc<Site>>) -> Html<String> {
    Html(include_str!("../assets/index.html").replace("TOKEN", &site.token))
}

pub(crate) async fn file(Path((_, name)): Path<(String, String)>) -> Result<Response, StatusCode> {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    let (_, content) = FILES.iter().find(|(own, _)| *own == name).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, kind)], *content).into_response())
}
