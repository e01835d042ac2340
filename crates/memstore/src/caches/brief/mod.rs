//! Works out beforehand what the session brief needs from the database and from git.

mod git;
mod left_off;
mod preferences;

use membrief::state::{GitContext, ProjectState};
use membrief::{Brief, BriefRequest, Host};
use memcore::memory::Scope;
use memcore::session::MAX_INJECTED_UNITS;
use memcore::supplements::NoteSource;
use memcore::{Project, Settings, files, text};

use crate::{Context, Result, edit};

pub use preferences::{Preferences, frequent, scan};

/// One project's trouble does not hold up the others.
pub fn prepare_all(context: &Context, projects: &[Project]) {
    projects
        .iter()
        .filter_map(|project| prepare(context, project).err())
        .for_each(|error| context.log(error));
}

pub fn prepare(context: &Context, project: &Project) -> Result<()> {
    if context.is_read_only() {
        return Ok(());
    }
    let layout = &context.layout;
    let settings = context.readable_settings(project);
    if settings.excludes(project, &context.environment) {
        return discard(context, Some(project));
    }
    let basis = GitContext::basis_now(project, &settings.git, context.now());
    if GitContext::load(layout, project).basis != basis {
        let keywords =
            if basis.is_empty() { Vec::new() } else { git::keywords(project, &settings.git, context.now()) };
        GitContext { keywords, basis: basis.clone() }.save(layout, project)?;
    }
    // The rest is still of use when a memory file cannot be read.
    let noticed =
        edit::record_outside_edits(context, project).and_then(|()| edit::publish_missing(context, project));

    let old = ProjectState::load(layout, project);
    let stale_basis = basis + &files::stamp_of(&project.index());
    let stale = if old.stale.1 == stale_basis {
        old.stale
    } else {
        (
            crate::stale::stale_paths(project, Scope::Project, &context.store.records(&project.index())?)
                .into_keys()
                .collect(),
            stale_basis,
        )
    };
    // Under this lock, no text that is being purged can be written back.
    let _edit = context.lock(crate::Activity::Edit)?;
    let (mut kept_out, forgotten_at) = context.store.kept_out(project)?;
    kept_out.extend(context.store.sessions_of_namesakes(project)?);
    let left_off = left_off::by_branch(context, project, &settings)?;
    let open = left_off::of_open_sessions(context, project, &settings)?;
    let habits = preferences::habits(context, project, &settings, old.habits)?;
    let shelves = NoteSource::all(layout, project, &context.environment);
    let supplements = text::fingerprint(
        shelves.iter().flat_map(NoteSource::files).map(|path| files::stamp_of(&path)).collect::<String>(),
    );
    ProjectState { is_known: true, left_off, open, habits, stale, kept_out, forgotten_at, supplements }
        .save(layout, project)?;
    Brief::prepare(&situation(context, project, &settings));
    noticed
}

/// Removes what is cached for one project, or for all, since it may hold text that has to go.
pub fn discard(context: &Context, project: Option<&Project>) -> Result<()> {
    let folder = project
        .map_or_else(|| context.layout.project_caches(), |project| context.layout.project_cache(project));
    Ok(files::if_present(fs_err::remove_dir_all(folder)).map(drop)?)
}

pub fn situation<'a>(context: &'a Context, project: &'a Project, settings: &'a Settings) -> BriefRequest<'a> {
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
