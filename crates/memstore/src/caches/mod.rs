//! Keeps what is derived from memory and conversations up to date: the search index, and the files that hooks read.

pub mod brief;
mod entries;
pub mod index;
mod lessons;

use memcore::memory::Scope;
use memcore::{Project, Time, files};

use crate::db::Summary;
use crate::{Context, Result, identity};

/// Says what has changed, and so which caches are out of date. Each variant costs more than those before it.
#[derive(Clone, Copy, Debug)]
pub enum Changed {
    /// The records of entries may have changed, for example because an outside edit was noticed.
    Entries,
    /// As `Entries`, through a change that memcore committed at this time.
    Commit(Time),
    /// Sessions, jobs or the repository have moved on, which the brief reports.
    Sessions,
    /// Text was taken out or put back. An existing search index must show that at once.
    Files,
    /// New turns may have been stored. The search index is built if there is none.
    Conversations,
}

impl From<&Summary> for Changed {
    fn from(summary: &Summary) -> Self {
        if summary.change.is_some() { Self::Commit(summary.at) } else { Self::Entries }
    }
}

/// Brings the caches of these projects up to date. It takes no lock for a cache that is current.
///
/// A file that cannot be read does not stop the rest. It is logged, and returned as a warning.
pub fn refresh(context: &Context, projects: &[Project], changed: Changed) -> Result<Vec<String>> {
    if context.is_read_only() {
        return Ok(Vec::new());
    }
    for project in projects {
        identity::record(context, project).unwrap_or_else(|error| context.log(error));
    }
    let updates_index = match changed {
        Changed::Entries | Changed::Commit(_) => {
            projects.iter().try_for_each(|project| entries::update(context, project))?;
            return Ok(Vec::new());
        }
        Changed::Sessions => false,
        Changed::Files => context.layout.search_index().exists(),
        Changed::Conversations => true,
    };
    let update = |project| {
        if context.readable_settings(project).excludes(project, &context.environment) {
            return clear(context, Some(project));
        }
        // The brief is still of use when a memory file cannot be read.
        let noticed = crate::edit::record_outside_edits(context, project, &Scope::ALL);
        let recorded = noticed.and_then(|_| entries::update(context, project));
        brief::update(context, project).and(lessons::update(context, project)).and(recorded)
    };
    let mut warnings: Vec<String> =
        projects.iter().filter_map(|project| Some(update(project).err()?.to_string())).collect();
    if updates_index {
        warnings.extend(index::update(context, index::Coverage::Projects(projects))?.1);
    }
    warnings.iter().for_each(|warning| context.log(warning));
    Ok(warnings)
}

/// Deletes the brief's caches and the lessons of one project, or of all, since they may hold text that has to go.
pub fn clear(context: &Context, project: Option<&Project>) -> Result<()> {
    let layout = &context.layout;
    let folder = project.map_or_else(|| layout.project_caches(), |project| layout.project_cache(project));
    Ok(files::remove_folder(&folder).map(drop)?)
}
