//! One line of the report. Only a finding that is fine can be made without a fix.

use std::fmt::Display;

use memcore::{Environment, encode_path, redact, text};
use serde::Serialize;

use crate::output::{ADDED, REMOVED, STRONG, WARNING, paint};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    /// memcore works, but not as well as it could, or not as the user may think.
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    check: &'static str,
    pub level: Level,
    detail: String,
    fix: Option<String>,
}

impl Finding {
    pub fn ok(check: &'static str, detail: impl Display) -> Self {
        Self { check, level: Level::Ok, detail: detail.to_string(), fix: None }
    }

    pub fn warning(check: &'static str, detail: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Warning, fix: Some(fix.to_string()), ..Self::ok(check, detail) }
    }

    pub fn problem(check: &'static str, detail: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Problem, ..Self::warning(check, detail, fix) }
    }

    /// Our errors end with a sentence that gives the next step.
    pub fn error(check: &'static str, error: impl Display) -> Self {
        let message = error.to_string();
        match message.rsplit_once(". ") {
            Some((cause, fix)) => Self::problem(check, cause, fix),
            None => Self::problem(check, message, "Mend that, and run this again."),
        }
    }

    /// Without secrets, and without the home folder, which names the user.
    pub fn safe_to_paste(self, environment: &Environment) -> Self {
        let home = environment.path("HOME").filter(|home| home.parent().is_some());
        let homes =
            home.iter().flat_map(|home| [home.canonicalize().ok(), Some(home.components().collect())]);
        let homes: Vec<std::path::PathBuf> = homes.flatten().collect();
        let clean = |mut words: String| {
            for home in &homes {
                words = words.replace(&*home.to_string_lossy(), "~").replace(&encode_path(home), "-HOME");
            }
            text::one_line(&redact(&words))
        };
        Self { detail: clean(self.detail), fix: self.fix.map(clean), ..self }
    }

    pub fn lines(&self) -> Vec<String> {
        let level = match self.level {
            Level::Ok => paint(ADDED, "ok     "),
            Level::Warning => paint(WARNING, "warning"),
            Level::Problem => paint(REMOVED, "problem"),
        };
        let first = format!("{level} {} {}", paint(STRONG, format!("{:<13}", self.check)), self.detail);
        [first].into_iter().chain(self.fix.iter().map(|fix| format!("{:>21} {fix}", "fix:"))).collect()
    }
}
