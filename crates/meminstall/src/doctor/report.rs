//! Collects the findings. Only one that is fine can be added without a fix.

use std::path::PathBuf;

use memapi::Failure;
use memcore::{Diagnosis, Environment, encode_path, redact, text};
use serde::Serialize;

use crate::Error;

/// The fix for an error whose own message says what to do.
pub const TRY_AGAIN: &str = "Fix that, and run this again.";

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
    pub check: &'static str,
    pub level: Level,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Report(Vec<Finding>);

impl Report {
    pub fn ok(&mut self, check: &'static str, detail: impl ToString) {
        self.0.push(Finding { check, level: Level::Ok, detail: detail.to_string(), fix: None });
    }

    pub fn warning(&mut self, check: &'static str, detail: impl ToString, fix: impl ToString) {
        let (detail, fix) = (detail.to_string(), Some(fix.to_string()));
        self.0.push(Finding { check, level: Level::Warning, detail, fix });
    }

    pub fn problem(&mut self, check: &'static str, detail: impl ToString, fix: impl ToString) {
        let (detail, fix) = (detail.to_string(), Some(fix.to_string()));
        self.0.push(Finding { check, level: Level::Problem, detail, fix });
    }

    /// Returns a result's value, or adds its error as a problem.
    pub fn or_problem<T>(&mut self, check: &'static str, result: Result<T, impl Into<Error>>) -> Option<T> {
        match result.map_err(Into::into) {
            Ok(value) => return Some(value),
            Err(Error::Diagnosed(Diagnosis { cause, fix })) => self.problem(check, cause, fix),
            Err(Error::Store(error) | Error::Api(memapi::Error::Failed(Failure::Store(error)))) => {
                let Diagnosis { cause, fix } = error.diagnosis();
                self.problem(check, cause, fix)
            }
            Err(error) => self.problem(check, error, TRY_AGAIN),
        }
        None
    }

    /// Returns the findings without secrets.
    pub fn redacted(mut self) -> Vec<Finding> {
        for words in self.0.iter_mut().flat_map(|one| one.fix.iter_mut().chain([&mut one.detail])) {
            *words = text::one_line(&redact(words));
        }
        self.0
    }
}

/// Hides the home folder, which names the user, in each of its spellings.
pub fn without_home(words: &str, environment: &Environment) -> String {
    let home = environment.home().filter(|home| home.parent().is_some());
    let spellings =
        |home: PathBuf| [memcore::files::real_path(&home).ok(), Some(home.components().collect())];
    home.into_iter().flat_map(spellings).flatten().fold(words.to_owned(), |words, home| {
        words
            .replace(&*home.to_string_lossy(), "~")
            .replace(&memcore::files::slashed(&home), "~")
            .replace(&encode_path(&home), "-HOME")
    })
}
