//! Exchanges JSON with one server. A redirect is never followed, since the key would follow too.

use std::path::Path;
use std::time::Duration;

use chrono::DateTime;
use memcore::files::TextFile;
use memcore::settings::{Address, FullPath};
use memcore::{Environment, Time};
use serde_json::Value;
use ureq::http::{self, HeaderMap, StatusCode};
use ureq::tls::{PemItem, RootCerts, parse_pem};
use ureq::{Agent, Body, RequestBuilder};

use crate::agent;
use crate::error::{Error, Result, safe_cause};

pub struct Server {
    /// These are sent with every request.
    pub headers: Vec<(&'static str, String)>,
    agent: Agent,
    address: Address,
    max_reply_bytes: u64,
}

pub struct Response {
    pub status: StatusCode,
    /// A body that is not JSON is held as a string.
    pub body: Value,
    headers: HeaderMap,
}

impl Server {
    /// Prepares the requests to one address. It fails only if the CA file cannot be used.
    pub fn new(
        address: &Address,
        ca_file: Option<&FullPath>,
        connect_timeout: Duration,
        max_reply_megabytes: u32,
        environment: &Environment,
    ) -> Result<Self> {
        let roots = ca_file.map(|path| private_roots(&path.expand(environment))).transpose()?;
        let config = agent::config(address, roots.unwrap_or(RootCerts::PlatformVerifier), connect_timeout)
            .max_redirects(0);
        let max_reply_bytes = u64::from(max_reply_megabytes) << 20;
        Ok(Self {
            headers: Vec::new(),
            agent: config.build().into(),
            address: address.clone(),
            max_reply_bytes,
        })
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)], timeout: Duration) -> Result<Response> {
        self.read(self.request(Agent::get, path, timeout).query_pairs(query.iter().copied()).call()?)
    }

    pub fn delete(&self, path: &str, timeout: Duration) -> Result<Response> {
        self.read(self.request(Agent::delete, path, timeout).call()?)
    }

    pub fn post(&self, path: &str, body: &Value, timeout: Duration) -> Result<Response> {
        let request = self.request(Agent::post, path, timeout).content_type("application/json");
        self.read(request.send(body.to_string())?)
    }

    /// Returns the server's own words for a failure, safe to log. Some servers repeat the key that they were given.
    pub fn cause(&self, Response { status, body, .. }: &Response) -> String {
        let places = ["/error/message", "/error", "/detail/message", "/detail", "/message", ""];
        let words = places.into_iter().find_map(|place| body.pointer(place)?.as_str());
        let mut words = words.unwrap_or_default().to_owned();
        for (_, key) in self.headers.iter().filter(|(name, _)| ["authorization", "x-api-key"].contains(name))
        {
            words = words.replace(key.trim_start_matches("Bearer "), "[redacted]");
        }
        format!("HTTP {} {}", status.as_u16(), safe_cause(&words)).trim_end().to_owned()
    }

    fn request<B>(
        &self,
        method: fn(&Agent, String) -> RequestBuilder<B>,
        path: &str,
        timeout: Duration,
    ) -> RequestBuilder<B> {
        let request = method(&self.agent, format!("{}{path}", self.address.as_str()));
        let request = request.config().timeout_global(Some(timeout)).build();
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    fn read(&self, response: http::Response<Body>) -> Result<Response> {
        let (head, body) = response.into_parts();
        let bytes = body.into_with_config().limit(self.max_reply_bytes).read_to_vec()?;
        let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        Ok(Response { status: head.status, body, headers: head.headers })
    }
}

impl Response {
    /// Returns the wait that the `Retry-After` header asks for, in seconds or as a date.
    pub fn retry_after(&self, now: Time) -> Option<Duration> {
        let value = self.headers.get(http::header::RETRY_AFTER)?.to_str().ok()?.trim();
        match DateTime::parse_from_rfc2822(value) {
            Ok(date) => Some((date.to_utc() - now).to_std().unwrap_or_default()),
            Err(_) => Duration::try_from_secs_f64(value.parse().ok()?).ok(),
        }
    }
}

fn private_roots(path: &Path) -> Result<RootCerts> {
    let pem = TextFile::read_text(path).map_err(|error| Error::Certificate(error.to_string()))?;
    let items = parse_pem(pem.as_bytes()).map_while(|item| item.ok());
    let certificate = |item| if let PemItem::Certificate(found) = item { Some(found) } else { None };
    let certificates: Vec<_> = items.filter_map(certificate).collect();
    if certificates.is_empty() {
        let path = path.display();
        return Err(Error::Certificate(format!("ca_file {path} is missing, or holds no PEM certificate")));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_as_seconds_or_as_a_date() {
        let wait = |value: &str| {
            let headers = HeaderMap::from_iter([(http::header::RETRY_AFTER, value.parse().unwrap())]);
            let response = Response { status: StatusCode::TOO_MANY_REQUESTS, body: Value::Null, headers };
            response.retry_after("2026-05-13T12:00:00Z".parse().unwrap()).map(|wait| wait.as_secs_f64())
        };
        assert_eq!(wait(" 1.5"), Some(1.5));
        assert_eq!(wait("Wed, 13 May 2026 12:02:00 GMT"), Some(120.0));
        assert_eq!(wait("Wed, 13 May 2026 11:00:00 GMT"), Some(0.0));
        assert_eq!(["-1", "NaN", "1e99", "soon"].map(wait), [None; 4]);
    }
}
