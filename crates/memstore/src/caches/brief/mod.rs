//! Works out beforehand what the session brief needs from the database and from git.

mod git;
mod left_off;
mod preferences;

use membrief::state::{GitContext, ProjectState};
use membrief::{Brief, BriefRequest, Host};
use memcore::extra_notes::NoteSource;
use memcore::memory::Scope;
use memcore::session::MAX_INJECTED_UNITS;
use memcore::{Project, Settings, files, text};

use crate::stale::stale_paths;
use crate::{Context, LockKind, Result};

pub use preferences::{Preferences, frequent, scan};

/// This many projects are made ready for a first session.
const PREPARED_PROJECTS: usize = 30;

/// Updates the project's caches. It takes the edit lock only if it has something to write.
pub(super) fn update(context: &Context, project: &Project) -> Result<()> {
    let layout = &context.layout;
    let settings = context.readable_settings(project);
    let basis = GitContext::basis_now(project, &settings.git, context.now());
    if GitContext::load(layout, project).basis != basis {
        let keywords =
            if basis.is_empty() { Vec::new() } else { git::keywords(project, &settings.git, context.now()) };
        GitContext { keywords, basis: basis.clone() }.save(layout, project)?;
    }

    let old = ProjectState::load(layout, project);
    let stale_basis = basis + &files::stamp_of(&project.memory_file());
    let mut stale = old.stale.clone();
    if stale.1 != stale_basis {
        let records = context.store.records(&project.memory_file())?;
        stale = (stale_paths(project, Scope::Project, &records).into_keys().collect(), stale_basis);
    }
    let request = request_for(context, project, &settings);
    let state = with_sessions(context, &request, ProjectState { is_known: true, stale, ..old.clone() })?;
    if state != old || !Brief::is_prepared(&request) {
        // The sessions are read again under this lock, so that no text that is being purged is written back.
        let _edit = context.lock(LockKind::Edit)?;
        with_sessions(context, &request, state)?.save(layout, project)?;
        Brief::prepare(&request);
    }
    Ok(())
}

/// Caches the sessions of the latest projects that no hook has seen, so that the first brief there has them.
/// The rest of their state waits for that session, whose hook wakes the worker.
pub fn prepare_unvisited(context: &Context) -> Result<()> {
    for project in context.store.latest_projects(PREPARED_PROJECTS)? {
        if !ProjectState::load(&context.layout, &project).is_known {
            update_sessions(context, &project)?;
        }
    }
    Ok(())
}

/// Updates only what comes from the project's sessions. It reads no memory and runs no git.
pub(crate) fn update_sessions(context: &Context, project: &Project) -> Result<()> {
    let settings = context.readable_settings(project);
    if settings.excludes(project, &context.environment) {
        return Ok(());
    }
    let _edit = context.lock(LockKind::Edit)?;
    let old = ProjectState::load(&context.layout, project);
    Ok(with_sessions(context, &request_for(context, project, &settings), old)?
        .save(&context.layout, project)?)
}

/// Fills in all but the stale entries. The habits are kept from `state` while they hold.
fn with_sessions(context: &Context, request: &BriefRequest, state: ProjectState) -> Result<ProjectState> {
    let BriefRequest { layout, project, settings, .. } = request;
    let (store, key) = (&context.store, project.key());
    let forgotten = store.forgotten(None)?;
    let hidden_sessions =
        [store.latest_forgotten_sessions(project)?, store.sessions_of_namesakes(project)?].concat();
    let forgotten_at = forgotten.projects.iter().filter(|(own, _)| *own == key).map(|(_, time)| *time).max();
    let latest = left_off::of_sessions(context, project, settings, &forgotten)?;
    let habits = preferences::habits(context, project, settings, state.habits)?;
    let sources = NoteSource::all(layout, project, &context.environment);
    let extra_notes = text::fingerprint(
        sources.iter().flat_map(NoteSource::files).map(|path| files::stamp_of(&path)).collect::<String>(),
    );
    Ok(ProjectState {
        left_off: latest.of_branches,
        open: latest.open,
        recent: latest.named,
        habits,
        hidden_sessions,
        forgotten_at,
        extra_notes,
        ..state
    })
}

/// Describes a Claude Code session that starts now.
pub fn request_for<'a>(
    context: &'a Context,
    project: &'a Project,
    settings: &'a Settings,
) -> BriefRequest<'a> {
    let Context { layout, environment, .. } = context;
    BriefRequest {
        layout,
        project,
        environment,
        settings,
        now: context.now(),
        continuing: None,
        host: Host::ClaudeCode,
        max_units: MAX_INJECTED_UNITS,
    }
}
