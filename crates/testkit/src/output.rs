//! Holds what a program printed and its exit code, as one value for a snapshot.

use std::fmt;

use serde_json::Value;

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The home folder that the program ran in, if any.
    pub(crate) home: Option<String>,
}

impl Output {
    /// Asserts exit code 0, and returns standard output.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert_eq!(self.code, Some(0), "{self}");
        self.stdout.clone()
    }

    /// Asserts a failure that was not a crash, and returns standard error.
    #[track_caller]
    pub fn failure(&self) -> String {
        assert!(matches!(self.code, Some(1..100)), "{self}");
        self.stderr.clone()
    }

    /// Asserts exit code 0, and parses standard output.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.ok()).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// Returns the text that a hook's output gives the model.
    #[track_caller]
    pub fn context(&self) -> String {
        self.field("/hookSpecificOutput/additionalContext").unwrap_or_else(|| self.ok())
    }

    /// Returns the text that a hook's output shows the user.
    #[track_caller]
    pub fn shown_to_user(&self) -> String {
        self.field("/systemMessage").unwrap_or_default()
    }

    /// Returns that text without the welcome, which the first session of any test gets.
    #[track_caller]
    pub fn notice(&self) -> String {
        let is_welcome =
            |line: &str| line.contains(". Try `") || line.starts_with("Learning from new sessions");
        self.shown_to_user().lines().filter(|line| !is_welcome(line)).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn field(&self, pointer: &str) -> Option<String> {
        let text = |json: Value| json.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        self.ok().starts_with('{').then(|| text(self.json()))
    }
}

/// Shows the home folder as `~`, and as `-HOME` in an encoded path.
impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = self.stdout.clone();
        if !self.stderr.is_empty() {
            text += &format!("--- stderr\n{}", self.stderr);
        }
        if self.code != Some(0) {
            text += &format!("--- exit {}\n", self.code.unwrap_or(-1));
        }
        if let Some(home) = &self.home {
            text = text.replace(home, "~").replace(&memcore::encode_path(home.as_ref()), "-HOME");
        }
        formatter.write_str(&text)
    }
}
