//! Finds the project here that each project in an export is.

use std::collections::HashMap;
use std::path::Path;

use memcore::{Project, text};
use memstore::{Context, git, ingest};

use super::format::Export;
use super::refusal;
use crate::Result;

/// One for each of the export's projects; `None` where there is none here.
pub(super) fn targets(
    context: &Context,
    own: &Project,
    path: &Path,
    export: &Export,
    from: Option<&str>,
) -> Result<Vec<Option<Project>>> {
    if let Some(from) = from {
        let is_named = export.projects.iter().map(|memory| {
            [Some(&memory.name), Some(&memory.root), memory.remote.as_ref()]
                .into_iter()
                .flatten()
                .any(|name| name == from)
        });
        let targets: Vec<_> = is_named.map(|is_named| is_named.then(|| own.clone())).collect();
        return match targets.iter().flatten().count() {
            1 => Ok(targets),
            count => {
                let roots: Vec<&str> = export.projects.iter().map(|memory| memory.root.as_str()).collect();
                Err(refusal(
                    path,
                    &format!(
                        "--from names {count} of its projects, which are {}",
                        text::shorten(&roots.join(", "), 2_000)
                    ),
                ))
            }
        };
    }
    if !export.all_projects && export.projects.len() == 1 {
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
    export.projects.iter().for_each(|memory| *exported_names.entry(&memory.name).or_default() += 1);
    let target = |at: usize| {
        let memory = &export.projects[at];
        let same_place = by_place.get(&(&memory.remote, Path::new(&memory.root)));
        let leaves_no_doubt = |fitting: &&Vec<&Project>| {
            memory.remote.is_some() || fitting.len() == 1 && exported_names[memory.name.as_str()] == 1
        };
        let fitting = by_identity.get(&identity(&memory.remote, memory.name.clone()));
        let elsewhere = fitting.filter(leaves_no_doubt).and_then(|fitting| fitting.first());
        let unvisited = || {
            let root = Some(Path::new(&memory.root)).filter(|root| root.is_absolute() && root.is_dir())?;
            Some(Project::resolve(root, &context.layout, &context.environment))
                .filter(|project| project.root == root && git::remote(project) == memory.remote)
        };
        same_place.or(elsewhere).map(|project| (*project).clone()).or_else(unvisited)
    };
    Ok((0..export.projects.len()).map(target).collect())
}
