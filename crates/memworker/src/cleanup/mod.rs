//! Keeps a memory file small: first what needs no model, then the model, then by score if it is still too large.

mod apply;
mod retention_score;
mod run;
mod schedule;
mod without_model;

use memcore::memory::{Scope, Size};
use memcore::{Project, Settings};
use memstore::db::Job;
use memstore::{Activity, Context};

use crate::Result;
use run::Run;

pub use run::{Cleaned, Options};
pub(crate) use schedule::{queue_after_extraction, queue_at_session_end};

/// Cleans up both memory files now. It waits for any learning that is under way.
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

/// Runs a clean-up job, and returns a line for the log.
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
    crate::refresh(context, std::slice::from_ref(&job.project), (&summary).into())?;
    let without_model =
        cleaned.without_model.map(|reason| format!("; no model, since {reason}")).unwrap_or_default();
    Ok(format!(
        "{} to {} lines; {}{without_model}",
        cleaned.before.lines,
        cleaned.after.lines,
        summary.tally()
    ))
}
