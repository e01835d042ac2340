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

/// Reads the same in every home and on every system.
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
            text = without_home(&text, home);
        }
        formatter.write_str(&text)
    }
}

/// Shows the home folder as `~`, and as `-HOME` in an encoded path. The paths in it get forward slashes.
pub(crate) fn without_home(text: &str, home: &str) -> String {
    // A path on Windows is escaped in JSON, and has forward slashes in a shell command.
    let spellings = [r"\", r"\\", "/"].map(|separator| home.replace('\\', separator));
    let text = spellings.iter().fold(text.to_owned(), |text, home| text.replace(home, "~"));
    let text = text.replace(&memcore::encode_path(home.as_ref()), "-HOME");
    if !home.contains('\\') {
        return text;
    }
    let with_slashes = |word: &str| match word.split_once('~') {
        Some((before, path)) => format!("{before}~{}", path.replace(r"\\", "/").replace('\\', "/")),
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(with_slashes).collect()
}

/// Replaces each message of the operating system, which must follow `(` or `: `, since every system has its own.
pub fn without_system_errors(text: &str) -> String {
    let Some((before, after)) = text.split_once(" (os error ") else { return text.to_owned() };
    let start = before.rfind(['(', ':']).unwrap() + 1;
    let space = if before[start..].starts_with(' ') { " " } else { "" };
    let rest = without_system_errors(after.split_once(')').unwrap().1);
    format!("{}{space}[the system's words]{rest}", &before[..start])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_in_a_windows_home_reads_as_on_unix() {
        let text = r#"Read C:\Users\ann\shop\a.md, \@notes and {"path": "C:\\Users\\ann\\shop"}"#;
        let shown = super::without_home(text, r"C:\Users\ann");
        assert_eq!(shown, r#"Read ~/shop/a.md, \@notes and {"path": "~/shop"}"#);
    }
}
