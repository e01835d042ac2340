//! The worker's life: work while anything is ready, wait while something soon will be, then leave.

use chrono::TimeDelta;
use memagents::spool;
use memcore::files::Lock;
use memcore::{Environment, Layout, Time};
use memstore::Context;
use memstore::caches::Changed;
use memstore::db::Job;

use super::notices::{report_cap, report_obstacle};
use super::run::{publish_backlog, run};
use super::{JobStatus, job_statuses, sleep};
use crate::housekeeping::Housekeeping;
use crate::refresh::{add_active_projects, open_projects};
use crate::{Depth, Error, Result, catch_up, refresh, sharing};

/// A retry further off than this is left to the worker that the next hook wakes.
const LONGEST_WAIT_FOR_RETRY: TimeDelta = TimeDelta::minutes(10);

/// Returns at once if this account already has a worker. Each account has its own, since a worker
/// can only bill the one whose variables it inherited; their jobs still run one at a time.
pub fn serve(layout: &Layout, environment: &Environment) -> Result<()> {
    // A hook that saw the lock held has left its marker to us, so look once more after letting go.
    while layout.data().exists()
        && let Some(presence) = Lock::try_take(&memagents::wake::worker_lock(layout, environment))?
    {
        let attend = || {
            let context = Context::open(layout.clone(), environment.clone())?;
            work_and_wait(&context, &presence)
        };
        match attend() {
            // Opening it again is what replaces it.
            Err(Error::Store(memstore::Error::DamagedDatabase(_))) => attend()?,
            other => other?,
        }

        let is_orphaned = presence.is_orphaned();
        drop(presence);
        if is_orphaned || spool::is_empty(layout) {
            break;
        }
    }
    Ok(())
}

fn work_and_wait(context: &Context, presence: &Lock) -> Result<()> {
    loop {
        // Read first, so that what a command does meanwhile is not slept through.
        let work_done = context.store.work_done()?;
        let next_due = work(context)?;
        let has_moved_on = context.store.work_done()? != work_done;
        match next_due.or(has_moved_on.then(|| context.now())) {
            Some(wake_at) if wait(context, presence, wake_at, work_done)? => {}
            _ => return Ok(()),
        }
    }
}

/// Runs all that is ready. Returns when more will be, if that is worth waiting for.
fn work(context: &Context) -> Result<Option<Time>> {
    let is_ready = |job: &Job| {
        Ok(job_statuses(context)?
            .iter()
            .any(|(other, status)| other.id == job.id && *status == JobStatus::Ready))
    };
    let mut housekeeping = Housekeeping::default();
    let (mut projects, mut just_served) = (Vec::new(), None);
    loop {
        // Before every job, since a new marker may be more urgent, or may be an opt-out.
        let look_again_at = catch_up(context, &[], Depth::Queue(&|_| false))?.look_again_at;
        publish_backlog(context)?;
        logged(context, add_active_projects(context, &mut projects));
        let jobs = job_statuses(context)?;
        let ready = jobs.iter().filter(|(_, status)| *status == JobStatus::Ready);
        // Failed jobs take turns after the others, so one that always crashes the server holds up no other.
        let next = ready.min_by_key(|(job, _)| job.failed_at).map(|(job, _)| job);
        let stale = match next.and_then(|job| just_served.replace(job.project.clone())) {
            Some(project) => open_projects(context, project),
            None => Ok(projects.clone()),
        };
        logged(context, stale.and_then(|stale| refresh(context, &stale, Changed::Conversations)).map(drop));
        if let Some(job) = next {
            run(context, job, is_ready)?;
            continue;
        }
        if !housekeeping.is_done() {
            logged(context, housekeeping.step(context));
            continue;
        }
        logged(context, sharing::sync_due(context, &projects, false).map(drop));
        let mut times = Vec::from_iter(look_again_at);
        for (job, status) in &jobs {
            match status {
                JobStatus::BackingOff(at) if *at - context.now() <= LONGEST_WAIT_FOR_RETRY => times.push(*at),
                JobStatus::Capped(cap) => report_cap(context, *cap)?,
                JobStatus::NoAccount(obstacle) => report_obstacle(context, *obstacle, &job.project)?,
                _ => {}
            }
        }
        return Ok(times.into_iter().min());
    }
}

/// Trouble with history or the index is no reason to stop learning.
fn logged(context: &Context, result: Result<(), impl std::fmt::Display>) {
    result.unwrap_or_else(|error| context.log(error));
}

/// Sleeps until the time, a new marker, or work done by a command. `false` means our folder is gone.
fn wait(context: &Context, presence: &Lock, until: Time, work_done: (i64, i64)) -> Result<bool> {
    sleep::until(context, until, || {
        Ok(!spool::is_empty(&context.layout)
            || presence.is_orphaned()
            || context.store.work_done()? != work_done)
    })?;
    Ok(!presence.is_orphaned())
}
