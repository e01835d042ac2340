//! Finds the project here that each project in an export is.

use std::path::Path;

use memcore::{Project, text};

use super::format::Export;
use super::refusal;
use crate::{Context, Result, git, history};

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
    let others = history::all_projects(context)?.into_iter().filter(|other| other.memory != own.memory);
    let known: Vec<(Option<String>, Project)> =
        [own.clone()].into_iter().chain(others).map(|project| (git::remote(&project), project)).collect();
    let target = |at: usize| {
        let memory = &export.projects[at];
        let fitting: Vec<&Project> =
            known.iter().filter(|(remote, _)| *remote == memory.remote).map(|(_, project)| project).collect();
        let same_place = fitting.iter().find(|project| project.root == Path::new(&memory.root));
        // With no remote there is only the name to go by, and that must leave no doubt.
        let namesakes: Vec<&&Project> =
            fitting.iter().filter(|project| project.name() == memory.name).collect();
        let is_unique = namesakes.len() == 1
            && export.projects.iter().filter(|other| other.name == memory.name).count() == 1;
        let elsewhere = if memory.remote.is_some() {
            fitting.first()
        } else {
            namesakes.first().copied().filter(|_| is_unique)
        };
        let unvisited = || {
            let root = Some(Path::new(&memory.root)).filter(|root| root.is_absolute() && root.is_dir())?;
            Some(Project::resolve(root, &context.layout, &context.environment))
                .filter(|project| project.root == root && git::remote(project) == memory.remote)
        };
        same_place.or(elsewhere).map(|project| (*project).clone()).or_else(unvisited)
    };
    Ok((0..export.projects.len()).map(target).collect())
}
