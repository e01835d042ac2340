//! Cleans up one memory file.

use std::path::{Path, PathBuf};

use memcore::memory::{Document, LOAD_LIMIT, Scope, Size};
use memcore::{Project, Settings, text};
use memmodel::{Payer, Task};
use memstore::Context;
use memstore::db::{Actor, Job, State, Summary, Verb};
use memstore::edit::Change;
use serde::Serialize;
use serde_json::Value;

use super::apply::{Answer, Checker};
use super::retention_score::RetentionScore;
use super::without_model;
use crate::handles::Handles;
use crate::operation;
use crate::{Error, Result};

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
    pub(super) fn untouched(scope: Scope, path: PathBuf, size: Size) -> Self {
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

pub(super) struct Run<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub scope: Scope,
    pub settings: &'a Settings,
    pub options: Options,
    /// `None` when the user asked.
    pub job: Option<&'a Job>,
}

impl Run<'_> {
    pub(super) fn clean(&self) -> Result<Cleaned> {
        let Self { context, project, scope, .. } = *self;
        let path = scope.index(&context.layout, project);
        let mut change = Change::begin(context, project, Actor::CleanUp)?;
        let document = change.document(scope)?.clone();
        let records = change.records(scope)?.clone();
        drop(change);
        let scores = RetentionScore::gather(context, project, scope, records)?;
        let mut cleaned = Cleaned::untouched(scope, path, document.size());
        cleaned.skipped = self.reason_to_skip(&cleaned.path, &document, &scores)?;
        if cleaned.skipped.is_some() {
            return Ok(cleaned);
        }

        let proposal = match self.ask_model(&scores) {
            Ok(proposal) => Some(proposal),
            Err(error @ (Error::Model(_) | Error::Capped(_) | Error::Refused(_))) => {
                cleaned.without_model = Some(error.to_string());
                None
            }
            Err(error) => return Err(error),
        };

        // The file may have changed during the call, so everything is worked out afresh.
        let mut change = Change::begin(context, project, Actor::CleanUp)?;
        change.effects.finished_job = self.job.map(|job| job.id);
        let mut checker = Checker::new(&mut change, scope, self.settings)?;
        let (handles, operations) = proposal.unwrap_or_default();
        let refusals =
            operation::apply_each(operations, |operation| checker.apply(&mut change, &handles, operation))?;
        if scope == Scope::Project {
            self.bring_within_load_limits(&mut change, &scores)?;
        }
        let document = change.document(scope)?.clone();
        cleaned.after = document.size();
        cleaned.refused = refusals.iter().map(ToString::to_string).collect();
        let texts = change.changed_drafts().into_iter().map(|draft| {
            (draft.path().to_owned(), draft.original_text().to_owned(), draft.text().to_owned())
        });
        cleaned.files = texts.collect();
        if self.options.dry_run {
            return Ok(Cleaned { change: Some(change.summary), ..cleaned });
        }
        cleaned.change = Some(change.commit()?);
        operation::count_refusals(context, project, &refusals)?;
        context.store.set_cleaned(
            &cleaned.path,
            &scores.fingerprint(&document),
            cleaned.without_model.is_none(),
        )?;
        Ok(cleaned)
    }

    fn reason_to_skip(
        &self,
        path: &Path,
        document: &Document,
        scores: &RetentionScore,
    ) -> Result<Option<&'static str>> {
        let last = self.context.store.memory_file(path)?;
        // By hand, a run that had to do without the model is worth another try.
        let is_unchanged = last.is_some_and(|last| {
            last.cleaned == scores.fingerprint(document) && (last.cleaned_by_model || self.job.is_some())
        });
        Ok(if document.entries().is_empty() {
            Some("it has no entries")
        } else if is_unchanged && !self.options.force {
            Some("nothing has changed since the last clean-up")
        } else {
            None
        })
    }

    /// Shows the model the file as it will be after the changes that need no model.
    fn ask_model(&self, scores: &RetentionScore) -> Result<(Handles, Vec<Value>)> {
        let Self { context, scope, settings, .. } = *self;
        let mut dry_run = Change::begin(context, self.project, Actor::CleanUp)?;
        without_model::run(&mut dry_run, scope, settings)?;
        let document = dry_run.document(scope)?.clone();
        drop(dry_run);

        let size = document.size();
        let target = settings.gc.target(scope);
        let is_asked_for = self.job.is_none() && scope == Scope::Project && document.entries().len() > 1;
        if !(size.exceeds(target) || is_asked_for || scores.has_stale(&document)) {
            return Ok(Default::default());
        }
        if !settings.gc.use_model || settings.excludes(self.project, &context.environment) {
            return Err(Error::Refused("it is switched off for this project.".into()));
        }
        let payer = self.job.map_or_else(|| Payer::of_command(context, self.project), Payer::of_job);
        let pause = memmodel::active_pause(context, &payer, Task::CleanUp, settings)?;
        if let Some(memmodel::ActivePause { reason, .. }) = pause.filter(|_| self.job.is_some()) {
            return Err(Error::Refused(format!("calls are paused: {reason}")));
        }
        let mut handles = Handles::default();
        let listing = handles.list(scope, document.entries(), settings.learning.max_memory_chars, |entry| {
            scores.describe(entry)
        });
        let target_chars =
            if scope == Scope::Project { format!(" and {} characters", target.chars) } else { String::new() };
        let input = format!(
            "Size: {} lines and {} characters. Target: at most {} lines{target_chars}.\n<memory scope=\"{}\">\n{listing}</memory>\n",
            size.lines,
            size.chars,
            target.lines,
            scope.name(),
        );
        let Answer { operations } = memmodel::ask(context, &payer, Task::CleanUp, input, settings)?;
        Ok((handles, operations))
    }

    /// Archives the lowest-scoring entries if the file is still too large. It leaves some room, so that the next
    /// entry does not cause this again. Pins end up inside the loaded part whatever else happens.
    fn bring_within_load_limits(&self, change: &mut Change, scores: &RetentionScore) -> Result<()> {
        let scope = self.scope;
        let due = self.settings.gc.due_at_session_end();
        let floor = self.settings.gc.target(scope);
        let goal = Size {
            lines: due.lines.max(floor.lines).min(LOAD_LIMIT.lines),
            chars: due.chars.max(floor.chars).min(LOAD_LIMIT.chars),
        };
        let mut is_over = change.document(scope)?.size().exceeds(LOAD_LIMIT);
        while is_over {
            let weakest = scores.lowest_scoring(change.document(scope)?, goal);
            change.move_to_archive(scope, &weakest, State::Archived, "the file was past the load limits")?;
            change.index(scope)?.close_gaps(&weakest);
            is_over = !weakest.is_empty() && change.document(scope)?.size().exceeds(goal);
        }
        let document = change.document(scope)?;
        let stranded = unloaded_pins(document);
        change.must_load =
            document.entries().iter().filter(|entry| entry.pinned).map(|entry| entry.key.clone()).collect();
        change.keep_loaded();
        if unloaded_pins(change.document(scope)?) < stranded {
            change.remark(
                Verb::Tidied,
                scope,
                format!("moved {} up into the loaded part", text::count(stranded, "pinned entry")),
            );
        }
        Ok(())
    }
}

fn unloaded_pins(document: &Document) -> usize {
    document.unloaded_entries().iter().filter(|entry| entry.pinned).count()
}
