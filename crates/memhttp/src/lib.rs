//! JSON over HTTP. Certificates are always verified, and a redirect is never followed, since the key would follow too.

use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
use std::path::Path;
use std::time::Duration;

use chrono::DateTime;
use memcore::files::TextFile;
use memcore::settings::{Address, FullPath};
use memcore::{Environment, Time, redact, text};
use serde_json::Value;
use ureq::http::{self, HeaderMap, StatusCode};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body, RequestBuilder, Timeout};

const CAUSE_CHARS: usize = 200;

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

/// Says why there is no response. Each text is safe to log.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Certificate(String),
    #[error("connecting timed out")]
    ConnectTimeout,
    #[error("it did not answer in time")]
    Timeout,
    #[error("its reply is too large")]
    TooLarge,
    /// The connection broke after the request may have arrived.
    #[error("{0}")]
    Broken(String),
}

pub type Result<T> = std::result::Result<T, Error>;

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
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots.unwrap_or(RootCerts::PlatformVerifier)).build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(connect_timeout))
            .user_agent(concat!("memcore/", env!("CARGO_PKG_VERSION")));
        if address.is_loopback() {
            config = config.proxy(None);
        }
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

impl From<ureq::Error> for Error {
    fn from(error: ureq::Error) -> Self {
        let words = safe_cause(&error.to_string());
        match error {
            ureq::Error::Timeout(Timeout::Connect | Timeout::Resolve) => Self::ConnectTimeout,
            ureq::Error::Timeout(_) => Self::Timeout,
            ureq::Error::BodyExceedsLimit(_) => Self::TooLarge,
            ureq::Error::Protocol(_) => Self::Broken(words),
            // Setting up TLS fails where the system has no CA certificates.
            ureq::Error::Rustls(_) => Self::Certificate(words),
            ureq::Error::Io(cause) => match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(_)) => {
                    Self::Certificate(safe_cause(&cause.to_string()))
                }
                _ if matches!(cause.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) => {
                    Self::Broken(words)
                }
                _ => Self::Unreachable(safe_cause(&cause.to_string())),
            },
            _ => Self::Unreachable(words),
        }
    }
}

/// Redacts and shortens another program's words, so that they can be logged.
pub fn safe_cause(words: &str) -> String {
    text::short_line(&redact(&text::head_and_tail(words, 4_000)), CAUSE_CHARS)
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
    use std::io;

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

    #[test]
    fn a_bad_certificate_is_known_by_its_type_and_not_by_its_words() {
        let sorted = |cause: io::Error| Error::from(ureq::Error::Io(cause));
        let unknown_issuer = rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer);
        assert!(matches!(sorted(io::Error::other(unknown_issuer)), Error::Certificate(_)));
        assert!(matches!(sorted(io::Error::other("no host certificate.example")), Error::Unreachable(_)));
        assert!(matches!(sorted(ConnectionReset.into()), Error::Broken(_)));
    }
}
