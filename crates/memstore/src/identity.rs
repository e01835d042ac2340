//! Works out which project a folder holds, so that it is known again after a move, in a clone and on another machine.

use std::collections::BTreeMap;
use std::process::Stdio;

use memcore::notice::Subject;
use memcore::{Project, plain_remote, redact};

use crate::db::Place;
use crate::{Context, Result, git};

/// The names under which a git host may also be reached.
const HOST_PREFIXES: [&str; 3] = ["www.", "ssh.", "altssh."];

pub(crate) fn move_notice(project: &Project) -> Subject<'_> {
    Subject::of_project("moved", project)
}

/// Stores the project's identity, unless it is excluded. It runs git only if the folder is new or has changed.
pub fn record(context: &Context, project: &Project) -> Result<()> {
    if context.is_read_only() || project.is_gone() {
        return Ok(());
    }
    let (checkout, project) = (project, Project { directory: project.root.clone(), ..project.clone() });
    let (known, mark) = (context.store.place(&project)?, project.mark());
    let may_have_one = || checkout.git_folder().is_some_and(|folder| folder.join("HEAD").exists());
    let kept =
        known.clone().filter(|known| known.mark == mark && (known.identity.is_some() || !may_have_one()));
    let is_recorded = project.is_recorded(&context.layout);
    if is_recorded && kept.as_ref().is_some_and(|kept| kept.project == project) {
        return Ok(());
    }
    if !context.is_let_in(&project).unwrap_or(false) {
        return Ok(());
    }
    let place =
        Place { identity: kept.map_or_else(|| identify(checkout), |kept| kept.identity), mark, project };
    if !is_recorded || known.as_ref() != Some(&place) {
        context.store.set_place(&place)?;
        known.iter().chain([&place]).try_for_each(|place| write_lists(context, place))?;
    }
    if let Some(old) = place.project.moved_from(&context.layout).filter(|_| known.is_none()) {
        move_notice(&place.project).post(&context.layout, &old.move_notice())?;
    }
    Ok(())
}

/// Lists the project's other clones, also if this is the first that memcore sees of its folder.
pub fn clones(context: &Context, project: &Project) -> Vec<Project> {
    record(context, project).unwrap_or_else(|error| context.log(error));
    memcore::clones(&context.layout, project, &context.environment)
}

pub(crate) fn identify(project: &Project) -> Option<String> {
    let first_commit = || {
        let arguments = ["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"];
        Some(format!("commit {}", git::output(project, arguments, Stdio::null())?.lines().last()?))
    };
    remote(project).or_else(first_commit)
}

fn remote(project: &Project) -> Option<String> {
    let mut url = git::remote_url(project)?;
    // A short name such as `gh:` stands for a host. Any other rewriting may lead to a mirror that only this machine uses.
    if plain_remote(&url).split('/').next().is_some_and(|host| !host.is_empty() && !host.contains('.')) {
        url = git::output(project, ["ls-remote", "--get-url", "--", &url], Stdio::null()).unwrap_or(url);
    }
    Some(of_remote(&project.located(url.trim())))
}

/// Returns the identity of a project with this remote.
pub(crate) fn of_remote(url: &str) -> String {
    let plain = redact(&plain_remote(url));
    let bare = HOST_PREFIXES.iter().find_map(|prefix| plain.strip_prefix(prefix));
    format!("remote {}", bare.unwrap_or(&plain))
}

/// Writes the lists of folders that have this project's, or had it before a relink.
pub(crate) fn update_lists(context: &Context, project: &Project) -> Result<()> {
    context.store.place_even_if_relinked(project)?.map_or(Ok(()), |place| write_lists(context, &place))
}

/// Writes the list under each mark that the project in this place has.
fn write_lists(context: &Context, place: &Place) -> Result<()> {
    let mut lists = BTreeMap::from([(place.mark.clone(), Vec::new())]);
    for other in context.store.places_like(place)? {
        if lists.get(&other.mark).is_none_or(Vec::is_empty) {
            let projects = context.store.places_like(&other)?.into_iter().map(|place| place.project);
            lists.insert(other.mark, projects.collect());
        }
    }
    Ok(lists.iter().try_for_each(|(mark, projects)| Project::save_places(&context.layout, mark, projects))?)
}

/// Returns the name that all machines have for a project. With no remote and no commit, that is its path from the
/// home folder.
pub fn shared_name(context: &Context, Place { project, identity, .. }: &Place) -> String {
    identity.clone().unwrap_or_else(|| {
        let home = context.environment.home().and_then(|home| memcore::files::real_path(&home).ok());
        let inside = home.and_then(|home| project.root.strip_prefix(home).ok());
        format!("path {}", memcore::files::slashed(inside.unwrap_or(&project.root)))
    })
}
