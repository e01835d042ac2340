//! How a program ended, as one value that a snapshot can hold.

use std::fmt;

use serde_json::Value;

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub(crate) home: String,
}

impl Output {
    /// Standard output, after asserting exit code 0.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert_eq!(self.code, Some(0), "{self}");
        self.stdout.clone()
    }

    /// Standard error, after asserting a failure that was no crash.
    #[track_caller]
    pub fn failure(&self) -> String {
        assert!(matches!(self.code, Some(1..100)), "{self}");
        self.stderr.clone()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.ok()).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// What a hook's output gives the model.
    #[track_caller]
    pub fn context(&self) -> String {
        self.field("/hookSpecificOutput/additionalContext").unwrap_or_else(|| self.ok())
    }

    /// What a hook's output shows the user.
    #[track_caller]
    pub fn notice(&self) -> String {
        self.field("/systemMessage").unwrap_or_default()
    }

    /// The notices other than the one about history, which the first session of any test causes.
    #[track_caller]
    pub fn news(&self) -> String {
        self.notice().lines().filter(|line| !line.contains("history.enabled")).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn field(&self, pointer: &str) -> Option<String> {
        let text = |json: Value| json.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        self.ok().starts_with('{').then(|| text(self.json()))
    }
}

/// The home reads as `~`, and as `-HOME` in an encoded path.
impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = self.stdout.clone();
        if !self.stderr.is_empty() {
            text += &format!("--- stderr\n{}", self.stderr);
        }
        if self.code != Some(0) {
            text += &format!("--- exit {}\n", self.code.unwrap_or(-1));
        }
        let encoded = memcore::encode_path(self.home.as_ref());
        formatter.write_str(&text.replace(&self.home, "~").replace(&encoded, "-HOME"))
    }
}
