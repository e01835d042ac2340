//! Keeps a memory file small: a free pass, then the model, then by score if it is still too large.

mod apply;
mod free_pass;
mod run;
mod schedule;
mod worth;

use std::path::PathBuf;

use memcore::memory::{Scope, Size};
use memcore::{Project, Settings};
use memstore::db::{Job, Summary};
use memstore::{Activity, Context};
use serde::Serialize;

use crate::Result;
use run::Run;

pub(crate) use schedule::{queue_after_extraction, queue_at_session_end};

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Calls the model, but writes nothing.
    pub dry_run: bool,
    /// Runs even if nothing has changed since the last time.
    pub force: bool,
}

#[derive(Debug, Serialize)]
pub struct Cleaned {
    pub scope: Scope,
    pub path: PathBuf,
    pub before: Size,
    pub after: Size,
    /// Why nothing was done.
    pub skipped: Option<&'static str>,
    /// Why the file could not be cleaned.
    pub failed: Option<String>,
    /// Why the model had no part in it.
    pub without_model: Option<String>,
    pub refused: Vec<String>,
    pub change: Option<Summary>,
    /// Each changed file with its old and new text.
    #[serde(skip)]
    pub files: Vec<(PathBuf, String, String)>,
}

/// Waits for any learning that is under way.
pub fn clean_up(context: &Context, project: &Project, options: Options) -> Result<Vec<Cleaned>> {
    let settings = &context.settings(project)?;
    let _jobs = context.lock(Activity::Jobs)?;
    // One file that cannot be cleaned neither stops the other nor hides what was done to it.
    let clean = |scope: Scope| {
        Run { context, project, scope, settings, options, job: None }.clean().unwrap_or_else(|error| {
            Cleaned {
                failed: Some(error.to_string()),
                ..Cleaned::untouched(scope, scope.index(&context.layout, project), Size::default())
            }
        })
    };
    Ok(Scope::ALL.map(clean).into())
}

impl Cleaned {
    fn untouched(scope: Scope, path: PathBuf, size: Size) -> Self {
        Self {
            scope,
            path,
            before: size,
            after: size,
            skipped: None,
            failed: None,
            without_model: None,
            refused: Vec::new(),
            change: None,
            files: Vec::new(),
        }
    }
}

pub(crate) fn run_queued(context: &Context, job: &Job, scope: Scope, settings: &Settings) -> Result<String> {
    if !settings.gc.automatic {
        return Ok("dropped: gc.automatic is off".into());
    }
    let run =
        Run { context, project: &job.project, scope, settings, options: Options::default(), job: Some(job) };
    let cleaned = run.clean()?;
    let Some(summary) = cleaned.change else {
        return Ok(format!("skipped: {}", cleaned.skipped.unwrap_or_default()));
    };
    let without_model =
        cleaned.without_model.map(|reason| format!("; no model, since {reason}")).unwrap_or_default();
    Ok(format!(
        "{} to {} lines; {}{without_model}",
        cleaned.before.lines,
        cleaned.after.lines,
        summary.tally()
    ))
}
