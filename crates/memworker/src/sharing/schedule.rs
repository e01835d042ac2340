//! Decides when a project is synced without being asked for, and from when its entries count as new.

use chrono::TimeDelta;
use memcore::settings::{Key, Source, project_file};
use memcore::{Project, Settings, Time, files};
use memstore::db::SharingStatus;
use memstore::merge::service_copy;
use memstore::{Context, caches};

use super::exchange;
use super::identity::Identity;
use super::pending::Pending;
use crate::Result;

/// Pulls for the `active` projects, and pushes for any. `at_once` waits for no interval. Returns the first
/// failure of the service.
pub(crate) fn sync_due(context: &Context, active: &[Project], at_once: bool) -> Result<Option<crate::Error>> {
    let is_active = |project: &Project| active.iter().any(|other| other.key() == project.key());
    let known = context.store.shared_projects()?.into_iter().map(|shared| shared.project);
    let (mut synced, mut failure, now) = (Vec::new(), None, context.now());
    for project in active.iter().cloned().chain(known.filter(|project| !is_active(project))) {
        let Ok(settings) = context.settings(&project) else { continue };
        if synced.contains(&project.key()) || !track_switches(context, &project, &settings, now)? {
            continue;
        }
        let Some(shared) = context.store.shared_project(&project)? else { continue };
        let SharingStatus { tried_at, error, .. } = &shared.status;
        let is_within =
            |wait: TimeDelta| !at_once && tried_at.is_some_and(|at| (at..at + wait).contains(&now));
        if error.is_some() && is_within(TimeDelta::seconds(settings.retry.first_wait_seconds.into())) {
            continue;
        }
        let wants_pull = is_active(&project)
            && (error.is_some() || !is_within(TimeDelta::minutes(settings.service.pull_minutes.into())));
        // The first count spares most projects a run of git.
        if wants_pull || Pending::of(context, &project, true)?.count() > 0 && waiting(context, &project)? > 0
        {
            failure = failure.or(exchange::run(context, &project, &settings)?.error);
            synced.push(project.key());
        }
    }
    Ok(failure.map(crate::Error::Sync))
}

/// Counts the pushes and withdrawals that are due. A project with no git remote sends nothing.
pub(super) fn waiting(context: &Context, project: &Project) -> Result<usize> {
    Ok(Pending::of(context, project, Identity::of(project).repository.is_some())?.count())
}

pub(super) fn is_on(context: &Context, project: &Project, settings: &Settings) -> bool {
    settings.service.enabled && !settings.excludes(project, &context.environment)
}

/// Has the worker push what a change at this time has added or taken out, so that no command waits for that.
pub(crate) fn after_change(context: &Context, project: &Project, at: Time) -> Result<()> {
    let Ok(settings) = context.settings(project) else { return Ok(()) };
    if !is_on(context, project, &settings) {
        // What is written now stays here, even if the service is on again before the worker next looks.
        if context.store.shared_project(project)?.is_some() {
            context.store.set_push_since(project, None)?;
        }
        return Ok(());
    }
    track_switches(context, project, &settings, at)?;
    if Pending::of(context, project, true)?.count() > 0
        && let Some(mut worker) =
            memagents::wake::worker(&context.layout, &context.environment).map_err(memstore::Error::from)?
    {
        std::thread::spawn(move || worker.wait());
    }
    Ok(())
}

/// Notes a switch at once, so that what is written while it is off is known to be older than its next setting.
pub fn follow_settings(context: &Context) -> Result<()> {
    for shared in context.store.shared_projects()? {
        if let Ok(settings) = context.settings(&shared.project) {
            track_switches(context, &shared.project, &settings, context.now())?;
        }
    }
    Ok(())
}

/// Follows `service.enabled` and `service.push`. Returns whether the service is on.
pub(super) fn track_switches(
    context: &Context,
    project: &Project,
    settings: &Settings,
    now: Time,
) -> Result<bool> {
    let (is_on, pushes) = (is_on(context, project, settings), settings.service.push);
    let known = context.store.shared_project(project)?;
    if !is_on && known.is_some() {
        files::remove_folder(&service_copy(context, project))?;
        context.store.stop_sharing(project)?;
        caches::refresh(context, std::slice::from_ref(project), caches::Changed::Files)?;
    } else if is_on && known.is_none_or(|known| known.push_since.is_some() != pushes) {
        let since = || switched_on_by(context, project, settings).map_or(now, |time| time.min(now));
        context.store.set_push_since(project, pushes.then(since))?;
    }
    Ok(is_on)
}

/// Returns the time of the last change to any settings file, which is no earlier than the one that switched push on.
fn switched_on_by(context: &Context, project: &Project, settings: &Settings) -> Option<Time> {
    let is_from_file =
        |name| Key::named(name).is_ok_and(|key| matches!(settings.source_of(key), Source::GlobalFile(_)));
    let of_project = [&project.root, project.checkout()].map(project_file);
    // A folder's time shows that a file has left it.
    let paths = of_project.iter().flat_map(|file| file.ancestors().take(2));
    let latest = paths.chain([context.layout.settings().as_path()]).filter_map(files::modified).max();
    latest.filter(|_| is_from_file("service.push") && is_from_file("service.enabled"))
}
