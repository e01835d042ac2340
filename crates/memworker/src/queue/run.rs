//! Runs jobs, and records how they ended.

use std::collections::HashSet;

use memcore::notice::Subject;
use memcore::{SessionId, files};
use memmodel::Failure;
use memstore::caches::Changed;
use memstore::db::{Job, Session, Work};
use memstore::{Activity, Context, edit};

use super::notices::{report_cap, report_obstacle};
use super::{JobStatus, job_statuses};
use crate::housekeeping::Housekeeping;
use crate::refresh::add_active_projects;
use crate::{Depth, Error, Result, catch_up, cleanup, learn, maintenance, refresh, session_notes, sharing};

const SET_ASIDE: Subject = Subject::general("set-aside");

#[derive(Debug)]
pub enum Outcome {
    /// Says what came of it.
    Done(String),
    /// A spending cap, or the want of its account, holds the job back.
    Waiting(Error),
    Failed(Error),
}

#[derive(Debug, Default)]
pub struct Report {
    pub jobs: Vec<(Job, Outcome)>,
    /// Sessions that could not be read, and trouble with the team's service.
    pub errors: Vec<Error>,
    /// The jobs still queued afterwards.
    pub left: usize,
}

/// Runs everything pending whose account the caller can use, whatever its due time, back-off or pause.
pub fn flush(context: &Context) -> Result<Report> {
    let mut projects = Vec::new();
    add_active_projects(context, &mut projects)?;
    let mut report = run_now(context, |_| true, |_| true)?;
    projects.extend(report.jobs.iter().map(|(job, _)| job.project.clone()));
    projects.dedup();
    // A worker that has just finished the tenth extraction may be about to queue a clean-up.
    drop(context.lock(Activity::Jobs)?);
    let is_new_clean_up = |job: &Job| matches!(job.work, Work::CleanUp(_)) && job.attempts == 0;
    if context.store.jobs()?.iter().any(is_new_clean_up) {
        report.jobs.extend(run_now(context, |_| false, is_new_clean_up)?.jobs);
    }
    report.left = context.store.jobs()?.len();
    let housekeeping = Housekeeping::default()
        .finish(context)
        .and_then(|()| add_active_projects(context, &mut projects))
        .and_then(|()| refresh(context, &projects, Changed::Conversations));
    // Broken settings stop this too, and are reported already if any session was waiting.
    report.errors.extend(housekeeping.err().filter(|_| report.errors.is_empty()));
    let failures =
        sharing::sync_due(context, &projects, true)?.into_iter().filter_map(|(_, status)| status.error);
    report.errors.extend(failures.take(1).map(Error::Refused));
    report.errors.extend(memstore::erase::finish_erasing(context).err().map(Error::from));
    Ok(report)
}

pub fn run_now(
    context: &Context,
    is_due_now: impl Fn(&SessionId) -> bool,
    is_wanted: impl Fn(&Job) -> bool,
) -> Result<Report> {
    let mut report =
        Report { errors: catch_up(context, &[], Depth::Queue(&is_due_now))?.errors, ..Report::default() };
    let mut tried = HashSet::new();
    // A job that a worker is running is still in the table, so this also waits for that one.
    while let Some(job) =
        context.store.jobs()?.into_iter().find(|job| is_wanted(job) && !tried.contains(&job.id))
    {
        tried.insert(job.id);
        let Some(outcome) = run(context, &job, |_| Ok(true))? else { continue };
        if matches!(&outcome, Outcome::Failed(Error::Model(failure)) if failure.stops_all_calls()) {
            let provider =
                |job: &Job| memmodel::Task::of(job.work).provider(&context.readable_settings(&job.project));
            let needs_model =
                |other: &Job| !matches!(other.work, Work::CleanUp(_)) && provider(other) == provider(&job);
            tried.extend(context.store.jobs()?.into_iter().filter(needs_model).map(|job| job.id));
        }
        report.jobs.push((job, outcome));
    }
    report.left = context.store.jobs()?.into_iter().filter(is_wanted).count();
    let mut learnt: Vec<_> = report
        .jobs
        .iter()
        .filter(|(job, _)| job.work != Work::SessionNotes)
        .map(|(job, _)| job.project.clone())
        .collect();
    learnt.dedup();
    refresh(context, &learnt, Changed::Sessions)?;
    publish_backlog(context)?;
    Ok(report)
}

/// Runs the job if it is still there, and still wanted, once its turn has come.
pub(super) fn run(
    context: &Context,
    job: &Job,
    is_still_wanted: impl Fn(&Job) -> Result<bool>,
) -> Result<Option<Outcome>> {
    let _turn =
        context.lock(if job.work == Work::SessionNotes { Activity::Notes } else { Activity::Jobs })?;
    // A change that a crash cut short finishes its job, which must not then be paid for again.
    edit::recover(context)?;
    let Some(job) = context.store.job(job.id)? else { return Ok(None) };
    if !is_still_wanted(&job)? {
        return Ok(None);
    }
    let outcome = match perform(context, &job) {
        Ok(result) => {
            context.log(format_args!("{job}: {result}"));
            Outcome::Done(result)
        }
        Err(Error::Capped(cap)) => {
            report_cap(context, cap)?;
            Outcome::Waiting(Error::Capped(cap))
        }
        Err(Error::Model(Failure::Account(obstacle))) => {
            report_obstacle(context, obstacle, &job.project)?;
            Outcome::Waiting(Failure::Account(obstacle).into())
        }
        Err(error) => {
            record_failure(context, &job, &error)?;
            Outcome::Failed(error)
        }
    };
    Ok(Some(outcome))
}

fn perform(context: &Context, job: &Job) -> Result<String> {
    let settings = context.settings(&job.project)?;
    let result = match job.work {
        _ if settings.excludes(&job.project, &context.environment) => {
            "dropped: the project is excluded".into()
        }
        // It removes its own job, at a moment when no new text can slip past.
        Work::SessionNotes => return session_notes::update(context, job, &settings),
        Work::Learn(span) => learn::learn(context, job, span, &settings)?,
        Work::CleanUp(scope) => cleanup::run_queued(context, job, scope, &settings)?,
        Work::Maintain(chore) => maintenance::run_queued(context, job, chore, &settings)?,
    };
    context.store.finish_job(job.id)?;
    Ok(result)
}

fn record_failure(context: &Context, job: &Job, error: &Error) -> Result<()> {
    context.log(format_args!("{job}: {error}"));
    if matches!(error, Error::Model(failure) if failure.stops_all_calls()) {
        // The pause is the back-off, and the job is not to blame.
        return Ok(context.store.record_turned_away(job.id, context.now())?);
    }
    let allowed = context.settings(&job.project).ok().map(|settings| settings.retry.attempts);
    // The same text would be declined, and paid for, again.
    let least = allowed.filter(|_| matches!(error, Error::Model(Failure::Declined))).unwrap_or(0);
    let attempts = least.max(job.attempts + 1);
    context.store.record_failure(job.id, attempts, &error.to_string(), context.now())?;
    if allowed == Some(attempts) {
        let message = format!("memcore set aside {job}: {error} `claude-memory flush` tries it again.");
        context.log(&message);
        SET_ASIDE.post(&context.layout, &message)?;
    }
    Ok(())
}

/// Tells `session-start`, which opens no database, whether waking a worker could do any good.
pub(super) fn publish_backlog(context: &Context) -> Result<()> {
    let (set_aside, others): (Vec<_>, Vec<_>) =
        job_statuses(context)?.into_iter().partition(|(_, status)| *status == JobStatus::SetAside);
    if set_aside.is_empty() {
        SET_ASIDE.withdraw(&context.layout)?;
    }
    let may_have_work = |session: &Session| !session.ended || session.learning_due || session.opted_out;
    let flag = context.layout.work_waiting();
    if !others.is_empty() || context.store.watched_sessions()?.iter().any(may_have_work) {
        files::open_private(&flag)?;
    } else {
        files::remove_if_present(&flag)?;
    }
    Ok(())
}
