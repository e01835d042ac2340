//! Lists the projects whose caches the queue has to refresh.

use itertools::{Itertools, chain};
use memcore::Project;
use memstore::Context;

use crate::Result;

/// Adds the projects that have a watched session or a job. The caller keeps the list, so that a project whose
/// last job has just ended is still refreshed.
pub(super) fn add_active(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    let of_sessions = context.store.watched_sessions()?.into_iter().map(|session| session.project);
    let of_jobs = context.store.jobs()?.into_iter().map(|job| job.project);
    *projects = distinct(chain!(projects.drain(..), of_sessions, of_jobs));
    Ok(())
}

/// Lists what to refresh between two jobs. Refreshing every project that waits for a job would take quadratic time.
pub(super) fn open(context: &Context, just_served: Project) -> Result<Vec<Project>> {
    let open = context.store.watched_sessions()?.into_iter().filter(|session| !session.ended);
    Ok(distinct(open.map(|session| session.project).chain([just_served])))
}

fn distinct(projects: impl Iterator<Item = Project>) -> Vec<Project> {
    projects
        .unique_by(|project| [&project.root, &project.directory, &project.memory].map(Clone::clone))
        .collect()
}
