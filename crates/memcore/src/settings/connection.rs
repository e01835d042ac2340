//! Defines the types of the settings that reach beyond memcore: addresses, keys, files and commands.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use toml::Value;

use super::value::{Setting, is_full_path};
use crate::Environment;

/// A URL to which paths are added. It holds no password, so it can be shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Address(pub(super) String);

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().trim_end_matches('/').split_once("://")?;
        let address = Self(format!("{}://{rest}", scheme.to_ascii_lowercase()));
        let is_plain = rest.chars().all(|mark| mark.is_ascii_graphic() && !"@?#\\<>\"".contains(mark));
        let is_web = address.0.starts_with("http://") || address.0.starts_with("https://");
        (is_plain && is_web && !address.host().is_empty()).then_some(address)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn host(&self) -> String {
        let uri: http::Uri = self.0.parse().unwrap_or_default();
        uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned()
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.host();
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

impl Setting for Address {
    const EXPECTED: &'static str = "an http:// or https:// address with no password or query";

    fn from_value(value: &Value) -> Option<Self> {
        Self::parse(value.as_str()?)
    }
}

/// A key, or `env:NAME` for the variable that holds it.
#[derive(Clone, PartialEq, Serialize)]
pub struct Secret(String);

impl Secret {
    pub(super) const VARIABLE_PREFIX: &str = "env:";

    /// Returns the key, or fails with the name of a variable that is not set.
    pub fn reveal<'a>(&'a self, environment: &'a Environment) -> Result<&'a str, &'a str> {
        match self.0.strip_prefix(Self::VARIABLE_PREFIX) {
            Some(name) => environment.text(name).map(str::trim).ok_or(name),
            None => Ok(&self.0),
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

impl Setting for Secret {
    const EXPECTED: &'static str = "a key, or env:NAME";

    fn from_value(value: &Value) -> Option<Self> {
        let key = value.as_str()?.trim();
        let is_usable = !key.is_empty() && key != Self::VARIABLE_PREFIX;
        (is_usable && key.chars().all(|mark| mark.is_ascii_graphic())).then(|| Self(key.into()))
    }
}

/// A path that is never relative, since the worker does not run in a project's folder.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FullPath(String);

impl FullPath {
    pub fn expand(&self, environment: &Environment) -> PathBuf {
        environment.expand_home(&self.0)
    }
}

impl Setting for FullPath {
    const EXPECTED: &'static str = "a path that starts with / or ~/";

    fn from_value(value: &Value) -> Option<Self> {
        let path = value.as_str()?.trim();
        is_full_path(path).then(|| Self(path.into()))
    }
}

/// The address of a git repository. It may hold a password, so it is shown redacted.
#[derive(Clone, PartialEq, Serialize)]
pub struct GitUrl(String);

impl GitUrl {
    /// Returns it as git takes it.
    pub fn expand(&self, environment: &Environment) -> PathBuf {
        environment.expand_home(&self.0)
    }
}

impl fmt::Display for GitUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&crate::redact(&self.0))
    }
}

impl fmt::Debug for GitUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Setting for GitUrl {
    const EXPECTED: &'static str = "a git URL, or a path that starts with / or ~/";

    fn from_value(value: &Value) -> Option<Self> {
        let url = value.as_str()?.trim();
        let is_located = url.contains(':') || FullPath::from_value(value).is_some();
        // Git would read a leading dash as an option.
        (is_located && !url.starts_with('-') && !url.contains(char::is_control)).then(|| Self(url.into()))
    }
}

/// A program with its arguments. It is run without a shell.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    pub program: String,
    pub arguments: Vec<String>,
}

impl Setting for CommandLine {
    const EXPECTED: &'static str = "a command, as one text or a list of words";

    fn from_value(value: &Value) -> Option<Self> {
        let words: Vec<String> = match value {
            Value::String(line) => crate::platform::split_words(line)?,
            list => {
                list.as_array()?.iter().map(|word| word.as_str().map(Into::into)).collect::<Option<_>>()?
            }
        };
        let (program, arguments) = words.split_first()?;
        Some(Self { program: program.clone(), arguments: arguments.to_vec() })
    }
}

impl Serialize for CommandLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq([&self.program].into_iter().chain(&self.arguments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_web_url_with_a_host_and_no_password_or_query() {
        let is_loopback = |text: &str| Address::from_value(&text.into()).map(|address| address.is_loopback());
        for local in [" HTTP://LocalHost:8000/ ", "http://127.0.0.2/v1", "https://[::1]:8443"] {
            assert_eq!(is_loopback(local), Some(true), "{local}");
        }
        assert_eq!(is_loopback("http://localhost.example/localhost"), Some(false));
        for bad in ["localhost:8000", "ftp://a.example", "http://:80", "http://a:b@c.example", "http://a?b"] {
            assert_eq!(is_loopback(bad), None, "{bad}");
        }
    }
}
