//! Chores that look back over many sessions: the project review, the user profile and skill candidates.

mod distil;
mod input;
mod review;

use chrono::TimeDelta;
use memcore::supplements::Summary;
use memcore::{Project, Settings, Time};
use memmodel::Payer;
use memstore::db::{Chore, Job, Property, Session, Work};
use memstore::{Activity, Context};

use crate::{Error, Result};
use input::Input;

pub use distil::skill_folders;

/// How long the chore rests between two runs. `None` while it is off.
fn interval(chore: Chore, settings: &Settings) -> Option<TimeDelta> {
    let (enabled, hours) = match chore {
        Chore::ProjectReview => (settings.project_review.enabled, settings.project_review.min_interval_hours),
        Chore::UserProfile => (settings.user_profile.enabled, settings.user_profile.min_interval_hours),
        Chore::Skills => (settings.skills.enabled, settings.skills.min_interval_hours),
    };
    enabled.then(|| TimeDelta::hours(hours.into()))
}

fn is_resting(context: &Context, project: &Project, chore: Chore, interval: TimeDelta) -> Result<bool> {
    let ran_at = context.store.property(Some(project), &ran_at(chore))?;
    Ok(ran_at.is_some_and(|at| (at..at + interval).contains(&context.now())))
}

fn ran_at(chore: Chore) -> Property<Time> {
    Property::named(format_args!("{} ran at", chore.name()))
}

/// Names the fingerprint of what the chore last read.
fn last_input(chore: Chore) -> Property<String> {
    Property::named(format_args!("{} input", chore.name()))
}

/// A program's session causes no spending on this.
pub(crate) fn queue_due(context: &Context, session: &Session, settings: &Settings) -> Result<()> {
    for chore in Chore::ALL.into_iter().filter(|_| session.attended) {
        if let Some(interval) = interval(chore, settings)
            && !is_resting(context, &session.project, chore, interval)?
        {
            context.store.queue(session, Work::Maintain(chore))?;
        }
    }
    Ok(())
}

/// Runs the chores that are on. `force` waits for no interval and no new input.
pub fn maintain(context: &Context, project: &Project, force: bool) -> Result<Vec<(Chore, Result<String>)>> {
    let settings = context.settings(project)?;
    let chores: Vec<Chore> =
        Chore::ALL.into_iter().filter(|chore| interval(*chore, &settings).is_some()).collect();
    if chores.is_empty() || settings.excludes(project, &context.environment) {
        return Err(Error::Refused(
            "maintenance is off here. Set project_review.enabled, user_profile.enabled or skills.enabled with `claude-memory config set`.".into(),
        ));
    }

    let _turn = context.lock(Activity::Jobs)?;
    let payer = Payer::of_command(context, project);
    Ok(chores.into_iter().map(|chore| (chore, run(context, &payer, chore, &settings, force))).collect())
}

pub(crate) fn run_queued(context: &Context, job: &Job, chore: Chore, settings: &Settings) -> Result<String> {
    run(context, &Payer::of_job(job), chore, settings, false)
}

/// Returns what came of it.
fn run(context: &Context, payer: &Payer, chore: Chore, settings: &Settings, force: bool) -> Result<String> {
    let project = &payer.project;
    let Some(interval) = interval(chore, settings) else { return Ok("skipped: it is switched off".into()) };
    if !force && is_resting(context, project, chore, interval)? {
        return Ok(format!("skipped: it has run in the last {} hours", interval.num_hours()));
    }
    let input = Input::gather(context, payer, chore, settings)?;
    if chore == Chore::Skills && input.sessions().len() < settings.skills.min_sessions {
        return Ok(format!("skipped: it needs {} sessions", settings.skills.min_sessions));
    }
    let (store, digest) = (&context.store, input.fingerprint());
    if input.lines.is_empty()
        || !force && store.property(Some(project), &last_input(chore))?.as_ref() == Some(&digest)
    {
        return Ok("skipped: nothing new".into());
    }
    let result = match chore {
        Chore::ProjectReview => review::review(context, payer, chore, Summary::Project, &input, settings),
        Chore::UserProfile => review::review(context, payer, chore, Summary::User, &input, settings),
        Chore::Skills => distil::distil(context, payer, &input, settings),
    }?;
    store.set_property(Some(project), &ran_at(chore), context.now())?;
    store.set_property(Some(project), &last_input(chore), digest)?;
    Ok([result].into_iter().chain(input.limits).collect::<Vec<_>>().join("; "))
}
