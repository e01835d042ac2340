//! Runs jobs, and records how they ended.

use std::collections::HashSet;

use itertools::Itertools;
use memcore::files::{self, Lock};
use memcore::notice::Subject;
use memcore::{Project, SessionId};
use memmodel::{Caller, Task};
use memstore::caches::Changed;
use memstore::db::{Job, JobKind, Session};
use memstore::{Context, LockKind, edit};

use super::notices::report_waiting;
use super::{JobStatus, job_statuses, projects};
use crate::housekeeping::Housekeeping;
use crate::{
    CaughtUp, Depth, Error, Result, catch_up, cleanup, learn, maintenance, refresh, session_notes, sharing,
};

const SET_ASIDE: Subject = Subject::general("set-aside");

#[derive(Debug)]
pub enum Outcome {
    /// Holds a line for the log.
    Done(String),
    /// A spending cap, or an account that cannot be used, holds the job back.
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
    unwatched: Vec<Project>,
}

/// Runs everything pending whose account the caller can use, whatever its due time, back-off or pause.
pub fn flush(context: &Context) -> Result<Report> {
    let mut active = Vec::new();
    projects::add_active(context, &mut active)?;
    let mut report = run_now(context, |_| true, |_| true)?;
    active.extend(report.unwatched.drain(..).chain(report.jobs.iter().map(|(job, _)| job.project.clone())));
    // A worker that has just finished the tenth extraction may be about to queue a clean-up.
    drop(context.lock(LockKind::Jobs)?);
    let is_new_clean_up = |job: &Job| matches!(job.work, JobKind::CleanUp(_)) && job.attempts == 0;
    if context.store.jobs()?.iter().any(is_new_clean_up) {
        report.jobs.extend(run_now(context, |_| false, is_new_clean_up)?.jobs);
    }
    report.left = context.store.jobs()?.len();
    // Broken settings stop this too, and are reported already if any session was waiting.
    report.errors.extend(housekeep(context, &mut active).err().filter(|_| report.errors.is_empty()));
    report.errors.extend(sharing::sync_due(context, &active, true)?);
    report.errors.extend(crate::git_sync::sync_due(context, &active, true)?);
    report.errors.extend(memstore::erase::finish_erasing(context).err().map(Error::from));
    Ok(report)
}

fn housekeep(context: &Context, active: &mut Vec<Project>) -> Result<()> {
    let mut housekeeping = Housekeeping::default();
    while housekeeping.step(context)? {}
    projects::add_active(context, active)?;
    refresh(context, active, Changed::Conversations).map(drop)
}

/// Runs the wanted jobs in this process, whatever their back-off or pause. The picked sessions are due at once.
pub fn run_now(
    context: &Context,
    is_due_now: impl Fn(&SessionId) -> bool,
    is_wanted: impl Fn(&Job) -> bool,
) -> Result<Report> {
    let CaughtUp { errors, unwatched, .. } = catch_up(context, &[], Depth::Queue(&is_due_now))?;
    let mut report = Report { errors, unwatched, ..Report::default() };
    let mut tried = HashSet::new();
    // A job that a worker is running is still in the table, so this also waits for that one.
    while let Some(job) =
        context.store.jobs()?.into_iter().find(|job| is_wanted(job) && !tried.contains(&job.id))
    {
        tried.insert(job.id);
        let Some((_lock, current)) = lock_job(context, &job)? else { continue };
        let outcome = run(context, &current)?;
        if matches!(&outcome, Outcome::Failed(Error::Model(failure)) if failure.stops_all_calls()) {
            let provider = |job: &Job| Task::of(job.work).provider(&context.readable_settings(&job.project));
            let needs_model =
                |other: &Job| !matches!(other.work, JobKind::CleanUp(_)) && provider(other) == provider(&job);
            tried.extend(context.store.jobs()?.into_iter().filter(needs_model).map(|job| job.id));
        }
        report.jobs.push((job, outcome));
    }
    report.left = context.store.jobs()?.into_iter().filter(is_wanted).count();
    let edits = report.jobs.iter().filter(|(job, _)| job.work != JobKind::SessionNotes);
    refresh(context, &edits.map(|(job, _)| job.project.clone()).dedup().collect_vec(), Changed::Sessions)?;
    publish_backlog(context)?;
    Ok(report)
}

/// Waits for the job's lock. Returns it with the job as it is then, unless the job is gone.
pub(super) fn lock_job(context: &Context, job: &Job) -> Result<Option<(Lock, Job)>> {
    let lock =
        context.lock(if job.work == JobKind::SessionNotes { LockKind::Notes } else { LockKind::Jobs })?;
    // A change that a crash cut short finishes its job, which must not then be paid for again.
    edit::recover(context)?;
    Ok(context.store.job(job.id)?.map(|job| (lock, job)))
}

/// Runs a job whose lock the caller holds, and records how it ended.
pub(super) fn run(context: &Context, job: &Job) -> Result<Outcome> {
    let error = match perform(context, job) {
        Ok(result) => {
            context.log(format_args!("{job}: {result}"));
            return Ok(Outcome::Done(result));
        }
        Err(error) => error,
    };
    let status = match error {
        Error::Model(memmodel::Error::Capped(cap)) => JobStatus::Capped(cap),
        Error::Model(memmodel::Error::Account(obstacle)) => JobStatus::NoAccount(obstacle),
        _ => return record_failure(context, job, &error).map(|()| Outcome::Failed(error)),
    };
    report_waiting(context, job, &status)?;
    Ok(Outcome::Waiting(error))
}

fn perform(context: &Context, job: &Job) -> Result<String> {
    let settings = context.settings(&job.project)?;
    let caller = &Caller::for_job(context, job, &settings);
    let is_excluded = settings.excludes(&job.project, &context.environment);
    let is_agent_off =
        context.store.session(&job.session)?.is_some_and(|session| !session.agent.is_on(&settings));
    let result = match job.work {
        _ if is_agent_off => "dropped: its agent is not in history.agents".into(),
        _ if is_excluded => "dropped: the project is excluded".into(),
        // It removes its own job, at a moment when no new text can slip past.
        JobKind::SessionNotes => return session_notes::update(caller, job),
        JobKind::Learn(span) => learn::learn(caller, job, span)?,
        JobKind::CleanUp(scope) => cleanup::run_queued(caller, job, scope)?,
        JobKind::Maintain(task) => maintenance::run(caller, task, false)?,
    };
    context.store.finish_job(job.id)?;
    Ok(result)
}

fn record_failure(context: &Context, job: &Job, error: &Error) -> Result<()> {
    context.log(format_args!("{job}: {error}"));
    if matches!(error, Error::Model(failure) if failure.stops_all_calls()) {
        // The pause is the back-off, and the job is not to blame.
        return Ok(context.store.record_provider_failure(job.id, context.now())?);
    }
    let allowed = context.settings(&job.project).ok().map(|settings| settings.retry.attempts);
    // The same text would be declined, and paid for, again.
    let least = allowed.filter(|_| matches!(error, Error::Model(memmodel::Error::Declined))).unwrap_or(0);
    let attempts = least.max(job.attempts + 1);
    context.store.record_failure(job.id, attempts, &error.to_string(), context.now())?;
    if allowed == Some(attempts) {
        let message =
            format!("memcore stopped retrying {job}: {error} `claude-memory flush` tries it again.");
        context.log(&message);
        SET_ASIDE.post(&context.layout, &message)?;
    }
    Ok(())
}

/// Tells `session-start`, which opens no database, whether waking a worker could do any good.
pub(super) fn publish_backlog(context: &Context) -> Result<()> {
    let jobs = job_statuses(context)?;
    let set_aside = jobs.iter().filter(|(_, status)| *status == JobStatus::SetAside).count();
    if set_aside == 0 {
        SET_ASIDE.withdraw(&context.layout)?;
    }
    let may_have_work = |session: &Session| !session.ended || session.learning_due || session.opted_out;
    let flag = context.layout.work_waiting();
    if jobs.len() > set_aside || context.store.watched_sessions()?.iter().any(may_have_work) {
        files::open_private(&flag)?;
    } else {
        files::remove_if_present(&flag)?;
    }
    Ok(())
}
