//! Keeps a memory file small: first what needs no model, then the model, then by score if it is still too large.

mod apply;
mod retention_score;
mod schedule;
mod without_model;

use std::path::PathBuf;

use memcore::Project;
use memcore::memory::{Document, Scope, Size};
use memmodel::{Caller, Task};
use memstore::db::{Actor, Job, Summary};
use memstore::edit::{Change, Snapshot};
use memstore::{Context, LockKind};
use serde::Serialize;
use serde_json::Value;

use crate::shown_entries::ShownEntries;
use crate::{Result, operation, refresh};
use apply::{Answer, Checker};
use retention_score::RetentionScore;

pub(crate) use schedule::{queue_after_extraction, queue_if_over};

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Calls the model, but writes nothing.
    pub dry_run: bool,
    /// Runs even if nothing has changed since the last time.
    pub force: bool,
}

/// What a clean-up did to one memory file.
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

/// Cleans up both memory files now. It waits for any learning that is under way.
pub fn clean_up(context: &Context, project: &Project, options: Options) -> Result<Vec<Cleaned>> {
    let settings = context.settings(project)?;
    let caller = &Caller::for_command(context, project, &settings);
    let _jobs = context.lock(LockKind::Jobs)?;
    // One file that cannot be cleaned neither stops the other nor hides what was done to it.
    let clean = |scope: Scope| {
        Run { caller, scope, options, job: None }.clean().unwrap_or_else(|error| Cleaned {
            failed: Some(error.to_string()),
            ..Cleaned::untouched(scope, scope.memory_file(&context.layout, project), Size::default())
        })
    };
    Ok(Scope::ALL.map(clean).into())
}

/// Runs a clean-up job, and returns a line for the log.
pub(crate) fn run_queued(caller: &Caller, job: &Job, scope: Scope) -> Result<String> {
    if !caller.settings.gc.automatic {
        return Ok("dropped: gc.automatic is off".into());
    }
    let Cleaned { change, skipped, without_model, before, after, .. } =
        Run { caller, scope, options: Options::default(), job: Some(job) }.clean()?;
    let Some(summary) = change else { return Ok(format!("skipped: {}", skipped.unwrap_or_default())) };
    let without_model = without_model.map(|reason| format!("; no model, since {reason}")).unwrap_or_default();
    Ok(format!("{} to {} lines; {}{without_model}", before.lines, after.lines, summary.tally()))
}

struct Run<'a> {
    caller: &'a Caller<'a>,
    scope: Scope,
    options: Options,
    /// This is `None` when the user asked.
    job: Option<&'a Job>,
}

/// The entries that the model saw, and its operations on them.
type Proposal = (ShownEntries, Vec<Value>);

impl Run<'_> {
    fn clean(&self) -> Result<Cleaned> {
        let (Caller { context, project, settings, .. }, scope) = (self.caller, self.scope);
        let Snapshot { document, records, .. } = Snapshot::read(context, project, scope)?;
        let scores = RetentionScore::gather(self.caller, scope, records)?;
        let mut cleaned =
            Cleaned::untouched(scope, scope.memory_file(&context.layout, project), document.size());
        // When the user asks, a run that had to do without the model is worth another try.
        let is_unchanged = context.store.memory_file(&cleaned.path)?.is_some_and(|last| {
            last.cleaned == scores.fingerprint(&document) && (last.cleaned_by_model || self.job.is_some())
        });
        if document.entries().is_empty() {
            return Ok(Cleaned { skipped: Some("it has no entries"), ..cleaned });
        } else if is_unchanged && !self.options.force {
            return Ok(Cleaned { skipped: Some("nothing has changed since the last clean-up"), ..cleaned });
        }
        let (shown, operations) = self.ask_model(&scores)?.unwrap_or_else(|reason| {
            cleaned.without_model = Some(reason);
            Proposal::default()
        });

        // The file may have changed during the call, so everything is worked out afresh.
        let mut change = Change::begin(context, project, Actor::CleanUp)?;
        change.writes.finished_job = self.job.map(|job| job.id);
        let spare = without_model::tidy(&mut change, scope, settings)?;
        let mut checker = Checker { scope, settings, shown, spare };
        let refusals = operation::apply_each(operations, |operation| checker.apply(&mut change, operation))?;
        if scope == Scope::Project {
            without_model::fit_load_limits(&mut change, &scores, settings)?;
        }
        let fingerprint = scores.fingerprint(change.document(scope)?);
        cleaned.after = change.document(scope)?.size();
        cleaned.refused = refusals.iter().map(ToString::to_string).collect();
        for draft in change.changed_drafts() {
            cleaned.files.push((draft.path().into(), draft.original_text().into(), draft.text().into()));
        }
        if self.options.dry_run {
            return Ok(Cleaned { change: Some(change.summary), ..cleaned });
        }
        cleaned.change = Some(refresh::commit(change)?);
        operation::count_refusals(context, project, &refusals)?;
        context.store.set_cleaned(&cleaned.path, &fingerprint, cleaned.without_model.is_none())?;
        Ok(cleaned)
    }

    /// Asks the model if the file needs it. The inner error is the reason to do without it all the same.
    fn ask_model(&self, scores: &RetentionScore) -> Result<Result<Proposal, String>> {
        let (Caller { context, project, settings, .. }, scope) = (self.caller, self.scope);
        let document = self.tidied()?;
        let (size, target) = (document.size(), settings.gc.target(scope));
        let is_asked_for = self.job.is_none() && scope == Scope::Project && document.entries().len() > 1;
        if !(size.exceeds(target) || is_asked_for || scores.has_stale(&document)) {
            return Ok(Ok(Proposal::default()));
        }
        if !settings.gc.use_model || settings.excludes(project, &context.environment) {
            return Ok(Err("it is turned off for this project.".into()));
        }
        if let Some(pause) = self.caller.active_pause(Task::CleanUp)?.filter(|_| self.job.is_some()) {
            return Ok(Err(format!("calls are paused: {}", pause.reason)));
        }
        let (mut shown, max_chars) = (ShownEntries::default(), settings.learning.max_memory_chars);
        let listing = shown.list(scope, document.entries(), max_chars, |entry| scores.describe(entry));
        let target_chars =
            if scope == Scope::Project { format!(" and {} characters", target.chars) } else { String::new() };
        let input = format!(
            "Size: {} lines and {} characters. Target: at most {} lines{target_chars}.\n{listing}",
            size.lines, size.chars, target.lines,
        );
        match self.caller.ask(Task::CleanUp, input) {
            Ok(Answer { operations }) => Ok(Ok((shown, operations))),
            Err(memmodel::Error::Store(error)) => Err(error.into()),
            Err(error) => Ok(Err(error.to_string())),
        }
    }

    /// Returns the file as it will be after the changes that need no model. That is what the model sees.
    fn tidied(&self) -> Result<Document> {
        let mut dry_run = Change::begin(self.caller.context, self.caller.project, Actor::CleanUp)?;
        without_model::tidy(&mut dry_run, self.scope, self.caller.settings)?;
        Ok(dry_run.document(self.scope)?.clone())
    }
}
