//! JSON over HTTP. Certificates are always verified, and a redirect is never followed, since the key would follow too.

use std::time::Duration;

use memcore::settings::{Address, FullPath};
use memcore::{Environment, Time, redact, text};
use serde_json::Value;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Timeout};

const CAUSE_CHARS: usize = 200;

pub struct Server {
    agent: Agent,
    address: String,
    headers: Vec<(&'static str, String)>,
    max_reply_megabytes: u32,
}

pub struct Response {
    pub status: u16,
    /// As a text, if it is no JSON.
    pub body: Value,
    /// The `Retry-After` header.
    retry_after: Option<String>,
}

pub enum Fault {
    /// Nothing was sent.
    Unreachable(String),
    ConnectTimeout,
    Timeout,
    TooLarge,
    Broken(String),
}

impl Server {
    /// Fails with what is wrong with the CA file.
    pub fn new(
        address: &Address,
        ca_file: Option<&FullPath>,
        connect_timeout: Duration,
        max_reply_megabytes: u32,
        environment: &Environment,
    ) -> Result<Self, String> {
        let roots = ca_file
            .map_or(Ok(RootCerts::PlatformVerifier), |path| private_roots(&path.expand(environment)))?;
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots).build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(connect_timeout))
            .user_agent(concat!("memcore/", env!("CARGO_PKG_VERSION")));
        if address.is_loopback() {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            address: address.as_str().into(),
            headers: Vec::new(),
            max_reply_megabytes,
        })
    }

    pub fn add_header(&mut self, name: &'static str, value: String) {
        self.headers.push((name, value));
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)], timeout: Duration) -> Result<Response, Fault> {
        self.read(
            self.prepare(self.agent.get(self.url(path)), timeout).query_pairs(query.iter().copied()).call(),
        )
    }

    pub fn delete(&self, path: &str, timeout: Duration) -> Result<Response, Fault> {
        self.read(self.prepare(self.agent.delete(self.url(path)), timeout).call())
    }

    pub fn post(&self, path: &str, body: &Value, timeout: Duration) -> Result<Response, Fault> {
        self.read(
            self.prepare(self.agent.post(self.url(path)), timeout)
                .content_type("application/json")
                .send(body.to_string()),
        )
    }

    /// The server's own words for a failure, safe to log. Some servers repeat the key that they were given.
    pub fn cause(&self, Response { status, body, .. }: &Response) -> String {
        let places = [
            &body["error"]["message"],
            &body["error"],
            &body["detail"]["message"],
            &body["detail"],
            &body["message"],
            body,
        ];
        let mut words = places.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
        for (_, value) in
            self.headers.iter().filter(|(name, _)| ["authorization", "x-api-key"].contains(name))
        {
            words = words.replace(value.trim_start_matches("Bearer "), "[redacted]");
        }
        format!("HTTP {status} {}", safe_cause(&words)).trim_end().to_owned()
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    fn prepare<Body>(
        &self,
        request: ureq::RequestBuilder<Body>,
        timeout: Duration,
    ) -> ureq::RequestBuilder<Body> {
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        request.config().timeout_global(Some(timeout)).build()
    }

    fn read(
        &self,
        response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Result<Response, Fault> {
        let mut response = response?;
        let bytes = response
            .body_mut()
            .with_config()
            .limit(u64::from(self.max_reply_megabytes) << 20)
            .read_to_vec()?;
        Ok(Response {
            status: response.status().as_u16(),
            body: serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
            retry_after: response
                .headers()
                .get("retry-after")
                .and_then(|value| Some(value.to_str().ok()?.trim().to_owned())),
        })
    }
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The header gives seconds or a date.
    pub fn retry_after(&self, now: Time) -> Option<Duration> {
        let value = self.retry_after.as_deref()?;
        let until = || {
            Some(
                (chrono::DateTime::parse_from_rfc2822(value).ok()?.to_utc() - now)
                    .to_std()
                    .unwrap_or_default(),
            )
        };
        value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
    }
}

impl From<ureq::Error> for Fault {
    fn from(error: ureq::Error) -> Self {
        use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
        match &error {
            ureq::Error::Timeout(Timeout::Connect | Timeout::Resolve) => Self::ConnectTimeout,
            ureq::Error::Timeout(_) => Self::Timeout,
            ureq::Error::BodyExceedsLimit(_) => Self::TooLarge,
            ureq::Error::Io(cause)
                if !matches!(cause.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) =>
            {
                Self::Unreachable(safe_cause(&cause.to_string()))
            }
            ureq::Error::Io(_) | ureq::Error::Protocol(_) => Self::Broken(safe_cause(&error.to_string())),
            _ => Self::Unreachable(safe_cause(&error.to_string())),
        }
    }
}

pub fn safe_cause(words: &str) -> String {
    text::short_line(&redact(&text::ends(words, 4_000)), CAUSE_CHARS)
}

fn private_roots(path: &std::path::Path) -> Result<RootCerts, String> {
    let pem = memcore::files::TextFile::read_text(path).map_err(|error| error.to_string())?;
    let certificate =
        |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = parse_pem(pem.as_bytes())
        .map_while(|item| item.is_ok().then_some(item))
        .filter_map(certificate)
        .collect();
    if certificates.is_empty() {
        return Err(format!("ca_file {} is missing, or holds no PEM certificate", path.display()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}
