//! Finds the project on this machine that each project in an export belongs to.

use std::collections::HashMap;
use std::path::Path;

use memcore::{Project, text};

use super::export::{Export, ExportedProject};
use crate::{Context, Error, Result, git, ingest};

/// Returns a project for each one in the export at `path`, or `None` where there is none here. `from` names
/// the only one to take, which then goes into `own`.
pub fn match_projects(
    context: &Context,
    own: &Project,
    path: &Path,
    export: &Export,
    from: Option<&str>,
) -> Result<Vec<Option<Project>>> {
    let exported = &export.projects;
    if let Some(from) = from {
        let is_named = |one: &ExportedProject| {
            one.name == from || one.root == from || one.remote.as_deref() == Some(from)
        };
        let count = exported.iter().filter(|one| is_named(one)).count();
        if count != 1 {
            let roots: Vec<&str> = exported.iter().map(|one| one.root.as_str()).collect();
            let roots = text::shorten(&roots.join(", "), 2_000);
            let cause = format!("--from names {count} of its projects, which are {roots}");
            return Err(Error::BadImport(path.into(), cause));
        }
        return Ok(exported.iter().map(|one| is_named(one).then(|| own.clone())).collect());
    }
    if !export.all_projects && exported.len() == 1 {
        return Ok(vec![Some(own.clone())]);
    }
    let others = ingest::all_projects(context)?.into_iter().filter(|other| other.memory != own.memory);
    let known: Vec<(Option<String>, Project)> =
        [own.clone()].into_iter().chain(others).map(|project| (git::remote(&project), project)).collect();
    // With no remote there is only the name to go by.
    let identity = |remote: &Option<String>, name: String| remote.clone().ok_or(name);
    let (mut by_place, mut by_identity) = (HashMap::new(), HashMap::<_, Vec<&Project>>::new());
    for (remote, project) in &known {
        by_place.entry((remote, project.root.as_path())).or_insert(project);
        by_identity.entry(identity(remote, project.name())).or_default().push(project);
    }
    let mut exported_names = HashMap::<&str, usize>::new();
    exported.iter().for_each(|one| *exported_names.entry(&one.name).or_default() += 1);
    let find = |ExportedProject { name, root, remote, .. }: &ExportedProject| {
        let root = Path::new(root);
        let is_unambiguous = |matches: &&Vec<&Project>| {
            remote.is_some() || matches.len() == 1 && exported_names[name.as_str()] == 1
        };
        let elsewhere = by_identity.get(&identity(remote, name.clone())).filter(is_unambiguous);
        let unvisited = || {
            let project = (root.is_absolute() && root.is_dir())
                .then(|| Project::resolve(root, &context.layout, &context.environment));
            project.filter(|project| project.root == root && git::remote(project) == *remote)
        };
        let found = by_place.get(&(remote, root)).or(elsewhere.and_then(|matches| matches.first()));
        found.map(|project| (*project).clone()).or_else(unvisited)
    };
    Ok(exported.iter().map(find).collect())
}
