//! Runs the tasks that look back over many sessions: the project review, the user profile and skill candidates.

mod input;
mod review;
mod skills;

use chrono::TimeDelta;
use memcore::{Project, Settings, Time};
use memmodel::Caller;
use memstore::db::{JobKind, MaintenanceTask, Property, Session};
use memstore::{Context, LockKind};

use crate::Result;
use crate::error::SwitchedOff;
use input::Input;

pub use skills::skill_folders;

/// Returns the least time between two runs, or `None` while the task is off.
fn interval(task: MaintenanceTask, settings: &Settings) -> Option<TimeDelta> {
    let (enabled, hours) = match task {
        MaintenanceTask::ProjectReview => {
            (settings.project_review.enabled, settings.project_review.min_interval_hours)
        }
        MaintenanceTask::UserProfile => {
            (settings.user_profile.enabled, settings.user_profile.min_interval_hours)
        }
        MaintenanceTask::Skills => (settings.skills.enabled, settings.skills.min_interval_hours),
    };
    enabled.then(|| TimeDelta::hours(hours.into()))
}

fn ran_recently(
    context: &Context,
    project: &Project,
    task: MaintenanceTask,
    interval: TimeDelta,
) -> Result<bool> {
    let ran_at = context.store.property(Some(project), &ran_at(task))?;
    Ok(ran_at.is_some_and(|at| (at..at + interval).contains(&context.now())))
}

fn ran_at(task: MaintenanceTask) -> Property<Time> {
    Property::named(format_args!("{} ran at", task.name()))
}

/// Queues the tasks whose interval has passed. An unattended session queues none.
pub(crate) fn queue_due(context: &Context, session: &Session, settings: &Settings) -> Result<()> {
    for task in MaintenanceTask::ALL.into_iter().filter(|_| session.attended) {
        if let Some(interval) = interval(task, settings)
            && !ran_recently(context, &session.project, task, interval)?
        {
            context.store.queue(session, JobKind::Maintain(task))?;
        }
    }
    Ok(())
}

/// Runs the tasks that are on. `force` waits for no interval and no new input.
pub fn maintain(
    context: &Context,
    project: &Project,
    force: bool,
) -> Result<Vec<(MaintenanceTask, Result<String>)>> {
    let settings = context.settings(project)?;
    let tasks =
        Vec::from_iter(MaintenanceTask::ALL.into_iter().filter(|task| interval(*task, &settings).is_some()));
    if tasks.is_empty() || settings.excludes(project, &context.environment) {
        return Err(SwitchedOff::Maintenance.into());
    }

    let _turn = context.lock(LockKind::Jobs)?;
    let caller = Caller::for_command(context, project, &settings);
    Ok(tasks.into_iter().map(|task| (task, run(&caller, task, force))).collect())
}

/// Runs one task if it is due, and returns a line for the log.
pub(crate) fn run(caller: &Caller, task: MaintenanceTask, force: bool) -> Result<String> {
    let Caller { context, project, settings, .. } = *caller;
    let Some(interval) = interval(task, settings) else { return Ok("skipped: it is turned off".into()) };
    if !force && ran_recently(context, project, task, interval)? {
        return Ok(format!("skipped: it has run in the last {} hours", interval.num_hours()));
    }
    let input = Input::gather(caller, task)?;
    if task == MaintenanceTask::Skills && input.sessions().len() < settings.skills.min_sessions {
        return Ok(format!("skipped: it needs {} sessions", settings.skills.min_sessions));
    }
    let (store, last_input) = (&context.store, Property::named(format_args!("{} input", task.name())));
    let is_unchanged = store.property(Some(project), &last_input)? == Some(input.fingerprint());
    if input.lines.is_empty() || is_unchanged && !force {
        return Ok("skipped: nothing new".into());
    }
    let result = match task {
        MaintenanceTask::ProjectReview | MaintenanceTask::UserProfile => review::review(caller, task, &input),
        MaintenanceTask::Skills => skills::propose(caller, &input),
    }?;
    store.set_property(Some(project), &ran_at(task), context.now())?;
    store.set_property(Some(project), &last_input, input.fingerprint())?;
    Ok([vec![result], input.limits].concat().join("; "))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::tests::Fixture;

    #[test]
    fn a_task_is_queued_after_its_interval_or_when_the_clock_is_set_back() {
        let mut fixture = Fixture::with_settings("user_profile.enabled = true");
        let Fixture { context, session, .. } = &fixture;
        context
            .store
            .set_property(Some(&session.project), &ran_at(MaintenanceTask::UserProfile), context.now())
            .unwrap();
        for (minutes, attended, is_due) in [
            (0, true, false),
            (1_439, true, false),
            (1_440, true, true),
            (1_440, false, false),
            (-1, true, true),
        ] {
            fixture.set_clock(TimeDelta::minutes(minutes));
            fixture.session.attended = attended;
            queue_due(&fixture.context, &fixture.session, &fixture.settings).unwrap();
            let expected = Vec::from_iter(is_due.then_some(JobKind::Maintain(MaintenanceTask::UserProfile)));
            assert_eq!(fixture.take_queued(), expected, "{minutes}");
        }
    }
}
