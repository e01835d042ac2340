//! Sorts the ways in which a request can fail.

use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};

use memcore::{redact, text};
use ureq::Timeout;

const CAUSE_CHARS: usize = 200;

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

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_bad_certificate_is_known_by_its_type_and_not_by_its_words() {
        let sorted = |cause: io::Error| Error::from(ureq::Error::Io(cause));
        let unknown_issuer = rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer);
        assert!(matches!(sorted(io::Error::other(unknown_issuer)), Error::Certificate(_)));
        assert!(matches!(sorted(io::Error::other("no host certificate.example")), Error::Unreachable(_)));
        assert!(matches!(sorted(ConnectionReset.into()), Error::Broken(_)));
    }
}
