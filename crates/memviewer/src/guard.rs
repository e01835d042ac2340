//! Keeps out other local users, other sites in the browser, and names that are rebound to loopback.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::site::Site;

/// With trusted types and no policy for them, no script on the page can turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; \
base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(crate) fn new_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(crate) async fn admit(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&site, &request) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Says why a request is refused. The token is in no cookie, which would also go to every other local port.
fn refusal(site: &Site, request: &Request) -> Option<&'static str> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own =
        |host: &str| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", site.port));
    let in_query =
        request.uri().query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("token=")));
    let mut offered =
        [header("x-memcore-token"), in_query, request.uri().path().split('/').nth(1)].into_iter().flatten();

    if !header("host").is_some_and(is_own) {
        Some("This host name is not the viewer's.")
    } else if !header("origin").is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_own)) {
        Some("Requests from other pages are refused.")
    } else if !offered.any(|token| token.as_bytes().ct_eq(site.token.as_bytes()).into()) {
        Some("Open the address that `claude-memory ui` printed. It changes with each run.")
    } else {
        None
    }
}
