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
    "api.js",
    "app.js",
    "brief.js",
    "dom.js",
    "entry.js",
    "history.js",
    "icon.svg",
    "memory.js",
    "search.js",
    "sessions.js",
    "style.css",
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
