//! Chores that look back over many sessions: the project review, the user profile and skill candidates.

mod candidates;
mod distil;
mod material;
mod review;

use chrono::TimeDelta;
use memcore::supplements::Summary;
use memcore::{Project, Settings};
use serde::{Deserialize, Serialize};

pub use candidates::{dismiss_skill, find_skill, install_skill, skills};

use crate::context::Activity;
use crate::model::Task;
use crate::spend::Payer;
use crate::store::{Job, Session, Work};
use crate::{Context, Error, Result, intake};
use material::Material;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chore {
    ProjectReview,
    UserProfile,
    Skills,
}

impl Chore {
    pub const ALL: [Self; 3] = [Self::ProjectReview, Self::UserProfile, Self::Skills];

    pub fn name(self) -> &'static str {
        ["project review", "user profile", "skill distillation"][self as usize]
    }

    pub(crate) fn task(self) -> Task {
        [Task::ProjectReview, Task::UserProfile, Task::Skills][self as usize]
    }

    /// `None` while it is off.
    fn interval(self, settings: &Settings) -> Option<TimeDelta> {
        let (enabled, hours) = match self {
            Self::ProjectReview => {
                (settings.project_review.enabled, settings.project_review.min_interval_hours)
            }
            Self::UserProfile => (settings.user_profile.enabled, settings.user_profile.min_interval_hours),
            Self::Skills => (settings.skills.enabled, settings.skills.min_interval_hours),
        };
        enabled.then(|| TimeDelta::hours(hours.into()))
    }

    fn is_resting(self, context: &Context, project: &Project, interval: TimeDelta) -> Result<bool> {
        let rested =
            context.now().timestamp() - context.store.counter(Some(project), &self.counter("ran at"))?;
        Ok((0..interval.num_seconds()).contains(&rested))
    }

    fn counter(self, what: &str) -> String {
        format!("{} {what}", self.name())
    }
}

/// A program's session causes no spending on this.
pub(crate) fn queue_due(context: &Context, session: &Session, settings: &Settings) -> Result<()> {
    for chore in Chore::ALL.into_iter().filter(|_| session.attended) {
        if let Some(interval) = chore.interval(settings)
            && !chore.is_resting(context, &session.project, interval)?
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
        Chore::ALL.into_iter().filter(|chore| chore.interval(&settings).is_some()).collect();
    if chores.is_empty() || settings.excludes(project, &context.environment) {
        return Err(Error::Refused(
            "maintenance is off here. Set project_review.enabled, user_profile.enabled or skills.enabled with `claude-memory config set`.".into(),
        ));
    }
    intake::take_in(context, |_| false)?;
    let _turn = context.lock(Activity::Jobs)?;
    let outcomes = Payer::of_command(context, project).pays_for(context, || {
        chores.into_iter().map(|chore| (chore, run(context, project, chore, &settings, force))).collect()
    });
    crate::derived::update_now(context, project)?;
    Ok(outcomes)
}

pub(crate) fn run_queued(context: &Context, job: &Job, chore: Chore, settings: &Settings) -> Result<String> {
    run(context, &job.project, chore, settings, false)
}

/// Returns what came of it.
fn run(
    context: &Context,
    project: &Project,
    chore: Chore,
    settings: &Settings,
    force: bool,
) -> Result<String> {
    let Some(interval) = chore.interval(settings) else { return Ok("skipped: it is switched off".into()) };
    if !force && chore.is_resting(context, project, interval)? {
        return Ok(format!("skipped: it has run in the last {} hours", interval.num_hours()));
    }
    let material = Material::gather(context, project, chore, settings)?;
    if chore == Chore::Skills && material.sessions().len() < settings.skills.min_sessions {
        return Ok(format!("skipped: it needs {} sessions", settings.skills.min_sessions));
    }
    let (store, digest) = (&context.store, material.digest());
    if material.lines.is_empty() || !force && store.counter(Some(project), &chore.counter("input"))? == digest
    {
        return Ok("skipped: nothing new".into());
    }
    let result = match chore {
        Chore::ProjectReview => {
            review::review(context, project, chore, Summary::Project, &material, settings)
        }
        Chore::UserProfile => review::review(context, project, chore, Summary::User, &material, settings),
        Chore::Skills => distil::distil(context, project, &material, settings),
    }?;
    store.set_counter(Some(project), &chore.counter("ran at"), context.now().timestamp())?;
    store.set_counter(Some(project), &chore.counter("input"), digest)?;
    Ok([result].into_iter().chain(material.limits).collect::<Vec<_>>().join("; "))
}
