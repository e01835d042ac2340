//! Keeps what is derived from memory and history in step with them: the search index and the brief's caches.

pub mod brief;
pub mod index;

use std::collections::HashSet;

use memcore::Project;

use crate::{Context, Result};

/// Adds the projects that have an open session or a job to `projects`, and updates them all. The list
/// is kept from call to call, so that a project whose last job has just ended is not missed.
pub fn update_active(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    add_active(context, projects)?;
    brief::prepare_all(context, projects);
    index::update_quietly(context, projects)
}

/// Between two jobs. Updating every project that waits for a job, each time, would take quadratic time.
pub fn update_open(context: &Context, just_served: Project) -> Result<()> {
    let open = context.store.watched_sessions()?.into_iter().filter(|session| !session.ended);
    let mut projects = Vec::new();
    add_new(&mut projects, open.map(|session| session.project).chain([just_served]));
    brief::prepare_all(context, &projects);
    index::update_quietly(context, &projects)
}

pub fn add_active(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    let of_sessions = context.store.watched_sessions()?.into_iter().map(|session| session.project);
    add_new(projects, of_sessions.chain(context.store.jobs()?.into_iter().map(|job| job.project)));
    Ok(())
}

fn add_new(projects: &mut Vec<Project>, more: impl Iterator<Item = Project>) {
    let places = |project: &Project| [&project.root, &project.directory, &project.memory].map(Clone::clone);
    let mut known: HashSet<_> = projects.iter().map(places).collect();
    projects.extend(more.filter(|project| known.insert(places(project))));
}

/// For a command that takes text out or puts it back, which must show as soon as the command returns.
pub fn update_now(context: &Context, project: &Project) -> Result<()> {
    let project = std::slice::from_ref(project);
    brief::prepare_all(context, project);
    if context.layout.search_index().exists() { index::update_quietly(context, project) } else { Ok(()) }
}
