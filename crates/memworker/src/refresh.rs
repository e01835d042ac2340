//! Passes a change on to all that depends on it: the caches, and the team's service.

use std::slice::from_ref;

use memcore::Project;
use memcore::memory::Scope;
use memstore::Context;
use memstore::caches::{self, Changed};
use memstore::db::Summary;
use memstore::edit::{self, Change};

use crate::{Result, sharing};

/// Updates the caches of these projects, and has the worker push what was committed. Returns the warnings.
pub fn refresh(context: &Context, projects: &[Project], changed: Changed) -> Result<Vec<String>> {
    if let Changed::Commit(at) = changed {
        for project in projects {
            // The change stands, and the worker's next run pushes it.
            sharing::after_change(context, project, at).unwrap_or_else(|error| context.log(error));
        }
    }
    Ok(caches::refresh(context, projects, changed)?)
}

/// Commits a change and refreshes its project. Every job commits through this.
pub(crate) fn commit(change: Change) -> Result<Summary> {
    let (context, project) = (change.context, change.project);
    let summary = change.commit()?;
    refresh(context, from_ref(project), (&summary).into())?;
    Ok(summary)
}

/// Records what Claude or the user has changed in memory, and refreshes the project if there was anything.
pub(crate) fn record_outside_edits(context: &Context, project: &Project, scopes: &[Scope]) -> Result<()> {
    if edit::record_outside_edits(context, project, scopes)? {
        refresh(context, from_ref(project), Changed::Entries)?;
    }
    Ok(())
}
