//! Runs the worker: it works while anything is ready, waits while something soon will be, and then exits.

use chrono::TimeDelta;
use memagents::spool;
use memcore::files::Lock;
use memcore::{Environment, Layout, Time};
use memembed::Threads;
use memstore::Context;
use memstore::caches::Changed;
use memstore::db::{Job, WorkCounts};

use super::notices::report_waiting;
use super::run::{lock_job, publish_backlog, run};
use super::{JobStatus, job_statuses, projects, sleep};
use crate::embedding::Embedding;
use crate::housekeeping::Housekeeping;
use crate::{CaughtUp, Depth, Error, Result, catch_up, git_sync, refresh, sharing};

/// A retry further off than this is left to the worker that the next hook wakes.
const LONGEST_WAIT_FOR_RETRY: TimeDelta = TimeDelta::minutes(10);

/// Returns at once if this account already has a worker. Each account has its own, since a worker
/// can only bill the one whose variables it inherited; their jobs still run one at a time.
pub fn serve(layout: &Layout, environment: &Environment) -> Result<()> {
    while layout.data().exists()
        && let Some(lock) = Lock::try_take(&memagents::wake::worker_lock(layout, environment))?
    {
        let open_and_work = || {
            let context = Context::open(layout.clone(), environment.clone())?;
            work_and_wait(&context, &lock).map(|work_done| (context, work_done))
        };
        let (context, work_done) = match open_and_work() {
            // Opening it again is what replaces it.
            Err(Error::Store(memstore::Error::DamagedDatabase(_))) => open_and_work()?,
            other => other?,
        };
        let is_orphaned = lock.is_orphaned();
        drop(lock);
        // A hook or a command that saw the lock held has left its work to us, so look once more after letting go.
        if is_orphaned || !has_new_work(&context, work_done)? {
            break;
        }
    }
    Ok(())
}

/// Returns when nothing is worth waiting for, or our folder is gone, with the last `work_done` that it acted on.
fn work_and_wait(context: &Context, lock: &Lock) -> Result<WorkCounts> {
    loop {
        // Read first, so that what a command does meanwhile is not slept through.
        let work_done = context.store.work_done()?;
        let should_wake = || {
            // On Windows nobody can replace a damaged database while we sleep with it open.
            context.store.ensure_sound()?;
            Ok(lock.is_orphaned() || has_new_work(context, work_done)?)
        };
        match work(context, lock)? {
            Some(time) => sleep::until(context, time, should_wake)?,
            None if context.store.work_done()? == work_done => return Ok(work_done),
            None => {}
        }
        if lock.is_orphaned() {
            return Ok(work_done);
        }
    }
}

/// Tells whether a hook has left a marker, or any process has changed the queue or memory since `work_done`.
fn has_new_work(context: &Context, work_done: WorkCounts) -> Result<bool> {
    Ok(!spool::is_empty(&context.layout) || context.store.work_done()? != work_done)
}

/// Runs all that is ready. Returns when more will be, if that is worth waiting for.
fn work(context: &Context, lock: &Lock) -> Result<Option<Time>> {
    let (mut housekeeping, mut has_housekeeping) = (Housekeeping::default(), true);
    let (mut active, mut just_served) = (Vec::new(), None);
    let mut embedding = Embedding::new(Threads::Background);
    loop {
        // Before every job, since a new marker may be more urgent, or may be an opt-out.
        let CaughtUp { look_again_at, unwatched, .. } = catch_up(context, &[], Depth::Queue(&|_| false))?;
        active.extend(unwatched);
        publish_backlog(context)?;
        logged(context, projects::add_active(context, &mut active));
        let jobs = job_statuses(context)?;
        // Failed jobs take turns after the others, so one that always crashes the server holds up no other.
        let next = ready_jobs(&jobs).min_by_key(|job| job.failed_at);
        let stale = match next.and_then(|job| just_served.replace(job.project.clone())) {
            Some(project) => projects::open(context, project),
            None => Ok(active.clone()),
        };
        logged(context, stale.and_then(|stale| refresh(context, &stale, Changed::Conversations)));
        if let Some(job) = next {
            // A command may have tried the job, or reached a cap, while we waited for the lock.
            if let Some((_lock, job)) = lock_job(context, job)?
                && ready_jobs(&job_statuses(context)?).any(|ready| ready.id == job.id)
            {
                run(context, &job)?;
            }
        } else if has_housekeeping {
            has_housekeeping = logged(context, housekeeping.step(context));
        } else {
            logged(context, sharing::sync_due(context, &active, false));
            logged(context, git_sync::sync_due(context, &active, false));
            let mut times = Vec::from_iter(look_again_at);
            for (job, status) in jobs {
                match status {
                    JobStatus::BackingOff(at) if at - context.now() <= LONGEST_WAIT_FOR_RETRY => {
                        times.push(at)
                    }
                    _ => report_waiting(context, &job, &status)?,
                }
            }
            // Embedding comes last, and stops for whatever else turns up.
            let (next_time, work_done) = (times.into_iter().min(), context.store.work_done()?);
            let should_stop = || {
                lock.is_orphaned()
                    || next_time.is_some_and(|time| time <= context.now())
                    || has_new_work(context, work_done).unwrap_or(true)
            };
            if lock.is_orphaned() || !logged(context, embedding.step(context, should_stop)) {
                return Ok(next_time);
            }
        }
    }
}

fn ready_jobs(jobs: &[(Job, JobStatus)]) -> impl Iterator<Item = &Job> {
    jobs.iter().filter(|(_, status)| *status == JobStatus::Ready).map(|(job, _)| job)
}

/// Logs a failure and goes on, since trouble with history or the index is no reason to stop learning.
fn logged<T: Default>(context: &Context, result: Result<T>) -> T {
    result.inspect_err(|error| context.log(error)).unwrap_or_default()
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::tests::Fixture;

    #[test]
    fn work_that_a_command_queues_after_the_last_look_is_news() {
        let Fixture { context, session, .. } = &Fixture::with_settings("");
        let work_done = context.store.work_done().unwrap();
        assert!(!has_new_work(context, work_done).unwrap());
        context.store.queue(session, memstore::db::JobKind::SessionNotes).unwrap();
        assert!(spool::is_empty(&context.layout) && has_new_work(context, work_done).unwrap());
    }
}
