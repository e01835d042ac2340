//! Keeps what is derived from memory and history in step with them: the search index and the brief's caches.

use memcore::Project;

use crate::{Context, Result, brief, search};

/// Adds the projects that have an open session or a job to `projects`, and updates them all. The list
/// is kept from call to call, so that a project whose last job has just ended is not missed.
pub(crate) fn update_active(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    add_active(context, projects)?;
    brief::prepare_all(context, projects);
    search::update_quietly(context, projects)
}

pub(crate) fn add_active(context: &Context, projects: &mut Vec<Project>) -> Result<()> {
    let of_sessions = context.store.watched_sessions()?.into_iter().map(|session| session.project);
    for project in of_sessions.chain(context.store.jobs()?.into_iter().map(|job| job.project)) {
        if !projects.contains(&project) {
            projects.push(project);
        }
    }
    Ok(())
}

/// For a command that takes text out or puts it back, which must show as soon as the command returns.
pub(crate) fn update_now(context: &Context, project: &Project) -> Result<()> {
    let project = std::slice::from_ref(project);
    brief::prepare_all(context, project);
    if context.layout.search_index().exists() { search::update_quietly(context, project) } else { Ok(()) }
}
