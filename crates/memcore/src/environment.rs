//! Holds the variables that the client and the user set for us, read once by each binary.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use chrono::{TimeDelta, Utc};

use crate::Time;
use crate::platform::{HOME_VARIABLE, from_shell_path, os_str, variable_name};

#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    fixed_time: Option<Time>,
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        // Collecting would link a sort into every hook.
        let mut all = BTreeMap::new();
        all.extend(variables.into_iter().map(|(name, value)| (variable_name(name.into()), value.into())));
        Self { variables: all, fixed_time: None }
    }
}

impl Environment {
    /// Parses `NAME=value` pairs with a zero byte after each.
    pub fn from_pairs(bytes: &[u8]) -> Self {
        let pairs = bytes.split(|&byte| byte == 0).filter_map(|pair| {
            let (name, rest) = pair.split_at(pair.iter().position(|&byte| byte == b'=')?);
            Some((os_str(name), os_str(&rest[1..])))
        });
        pairs.collect()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(variable_name(name.into()), value.into());
    }

    /// Lists the variables that are valid Unicode, including the empty ones.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()))
    }

    /// Returns a variable as a path. An empty value counts as unset.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(&variable_name(name.into())).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// Returns the user's home folder, from the variable that the client reads on this system.
    pub fn home(&self) -> Option<PathBuf> {
        self.path(HOME_VARIABLE)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.variables.get(&variable_name(name.into()))?.to_str().filter(|value| !value.is_empty())
    }

    pub(crate) fn has_any(&self, prefix: &str) -> bool {
        self.variables.keys().any(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    /// Reads a variable as a yes or a no. Returns `None` if it is unset or says neither.
    pub(crate) fn switch(&self, name: &str) -> Option<bool> {
        match self.text(name)?.trim().to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    pub fn hooks_disabled(&self) -> bool {
        self.is_on("MEMCORE_DISABLE")
    }

    pub fn session_opted_out(&self) -> bool {
        self.is_on("CLAUDE_SKIP_SESSION_LEARNINGS")
    }

    /// Tells whether a person is at the session, as opposed to `claude -p` or an SDK.
    pub fn session_attended(&self) -> bool {
        match self.text("CLAUDE_CODE_SESSION_ATTENDED") {
            Some(attended) => attended != "0",
            None => !self.text("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.starts_with("sdk")),
        }
    }

    /// Says it for an agent that does not set the variable.
    pub fn set_attended(&mut self, is_attended: bool) {
        self.set("CLAUDE_CODE_SESSION_ATTENDED", if is_attended { "1" } else { "0" });
    }

    /// Reads a path that the user wrote, which may start with `~`.
    pub fn expand_home(&self, path: &str) -> PathBuf {
        let below = path.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
        match (below.or((path == "~").then_some("")), self.home()) {
            (Some(rest), Some(home)) => crate::files::under(&home, rest),
            _ => from_shell_path(path),
        }
    }

    /// Returns the same variables with a clock that stands still at this time.
    pub fn at(self, time: Time) -> Self {
        Self { fixed_time: Some(time), ..self }
    }

    /// Returns the time, plus `MEMCORE_TEST_CLOCK_SHIFT` seconds so that tests need not wait for back-offs.
    pub fn now(&self) -> Time {
        let shift = self.text("MEMCORE_TEST_CLOCK_SHIFT").and_then(|seconds| seconds.parse::<i32>().ok());
        self.fixed_time.unwrap_or_else(Utc::now) + TimeDelta::seconds(shift.unwrap_or(0).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_is_a_yes_a_no_or_neither() {
        let switch = |value| Environment::from_iter([("A", value)]).switch("A");
        assert_eq!([" TRUE ", "1", "Off", "0"].map(switch), [true, true, false, false].map(Some));
        assert_eq!(["", "2", "maybe"].map(switch), [None; 3]);
    }
}
