//! Runs the tasks that look back over many sessions: the project review, the user profile and skill candidates.

mod input;
mod review;
mod skills;

use chrono::TimeDelta;
use memcore::{Project, Settings, Time};
use memmodel::Caller;
use memstore::db::{Chore, Property, Session, Work};
use memstore::{Activity, Context};

use crate::Result;
use crate::error::SwitchedOff;
use input::Input;

pub use skills::skill_folders;

/// Returns the least time between two runs, or `None` while the task is off.
fn interval(chore: Chore, settings: &Settings) -> Option<TimeDelta> {
    let (enabled, hours) = match chore {
        Chore::ProjectReview => (settings.project_review.enabled, settings.project_review.min_interval_hours),
        Chore::UserProfile => (settings.user_profile.enabled, settings.user_profile.min_interval_hours),
        Chore::Skills => (settings.skills.enabled, settings.skills.min_interval_hours),
    };
    enabled.then(|| TimeDelta::hours(hours.into()))
}

fn ran_recently(context: &Context, project: &Project, chore: Chore, interval: TimeDelta) -> Result<bool> {
    let ran_at = context.store.property(Some(project), &ran_at(chore))?;
    Ok(ran_at.is_some_and(|at| (at..at + interval).contains(&context.now())))
}

fn ran_at(chore: Chore) -> Property<Time> {
    Property::named(format_args!("{} ran at", chore.name()))
}

/// Queues the tasks whose interval has passed. An unattended session queues none.
pub(crate) fn queue_due(context: &Context, session: &Session, settings: &Settings) -> Result<()> {
    for chore in Chore::ALL.into_iter().filter(|_| session.attended) {
        if let Some(interval) = interval(chore, settings)
            && !ran_recently(context, &session.project, chore, interval)?
        {
            context.store.queue(session, Work::Maintain(chore))?;
        }
    }
    Ok(())
}

/// Runs the tasks that are on. `force` waits for no interval and no new input.
pub fn maintain(context: &Context, project: &Project, force: bool) -> Result<Vec<(Chore, Result<String>)>> {
    let settings = context.settings(project)?;
    let chores = Vec::from_iter(Chore::ALL.into_iter().filter(|chore| interval(*chore, &settings).is_some()));
    if chores.is_empty() || settings.excludes(project, &context.environment) {
        return Err(SwitchedOff::Maintenance.into());
    }

    let _turn = context.lock(Activity::Jobs)?;
    let caller = Caller::for_command(context, project, &settings);
    Ok(chores.into_iter().map(|chore| (chore, run(&caller, chore, force))).collect())
}

/// Runs one task if it is due, and returns a line for the log.
pub(crate) fn run(caller: &Caller, chore: Chore, force: bool) -> Result<String> {
    let Caller { context, project, settings, .. } = *caller;
    let Some(interval) = interval(chore, settings) else { return Ok("skipped: it is switched off".into()) };
    if !force && ran_recently(context, project, chore, interval)? {
        return Ok(format!("skipped: it has run in the last {} hours", interval.num_hours()));
    }
    let input = Input::gather(caller, chore)?;
    if chore == Chore::Skills && input.sessions().len() < settings.skills.min_sessions {
        return Ok(format!("skipped: it needs {} sessions", settings.skills.min_sessions));
    }
    let (store, last_input) = (&context.store, Property::named(format_args!("{} input", chore.name())));
    let is_unchanged = store.property(Some(project), &last_input)? == Some(input.fingerprint());
    if input.lines.is_empty() || is_unchanged && !force {
        return Ok("skipped: nothing new".into());
    }
    let result = match chore {
        Chore::ProjectReview | Chore::UserProfile => review::review(caller, chore, &input),
        Chore::Skills => skills::propose(caller, &input),
    }?;
    store.set_property(Some(project), &ran_at(chore), context.now())?;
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
            .set_property(Some(&session.project), &ran_at(Chore::UserProfile), context.now())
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
            let expected = Vec::from_iter(is_due.then_some(Work::Maintain(Chore::UserProfile)));
            assert_eq!(fixture.take_queued(), expected, "{minutes}");
        }
    }
}
