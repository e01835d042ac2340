//! Passes a change on to all that depends on it: the caches, and the team's service.

use std::collections::HashSet;

use memcore::Project;
use memstore::Context;
use memstore::caches::{self, Changed};

use crate::{Result, sharing};

/// Updates the caches of these projects, and has the worker push what was committed. Returns the warnings.
pub fn refresh(context: &Context, projects: &[Project], changed: Changed) -> Result<Vec<String>> {
    if let Changed::Commit(at) = changed {
        projects.iter().for_each(|project| sharing::after_change(context, project, at));
    }
    Ok(caches::refresh(context, projects, changed)?)
}

/// Adds the projects that have a watched session or a job. The caller keeps the list, so that a project whose
/// last job has just ended is still refreshed.
pub(crate) fn add_active_projects(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    let of_sessions = context.store.watched_sessions()?.into_iter().map(|session| session.project);
    projects.extend(of_sessions.chain(context.store.jobs()?.into_iter().map(|job| job.project)));
    drop_repeats(projects);
    Ok(())
}

/// Lists what to refresh between two jobs. Refreshing every project that waits for a job would take quadratic time.
pub(crate) fn open_projects(context: &Context, just_served: Project) -> Result<Vec<Project>> {
    let open = context.store.watched_sessions()?.into_iter().filter(|session| !session.ended);
    let mut projects = open.map(|session| session.project).chain([just_served]).collect();
    drop_repeats(&mut projects);
    Ok(projects)
}

fn drop_repeats(projects: &mut Vec<Project>) {
    let mut seen = HashSet::new();
    projects.retain(|project| {
        seen.insert([&project.root, &project.directory, &project.memory].map(Clone::clone))
    });
}
