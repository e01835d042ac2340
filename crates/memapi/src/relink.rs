//! Follows a project to its new folder.

use std::path::{Path, PathBuf};

use memcore::Project;
use memstore::db::Summary;
use memstore::{identity, relink};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result};

#[derive(Debug, Serialize)]
pub struct Relinked {
    pub from: PathBuf,
    pub to: PathBuf,
    /// The number that `undo` takes. A plan has none.
    pub change: Option<i64>,
    #[serde(flatten)]
    pub summary: Summary,
    pub warnings: Vec<String>,
}

impl Memory {
    /// Finds the folder that this project has left, if that is gone and has not been relinked.
    pub fn moved_from(&self) -> Result<Option<Project>> {
        let (context, project) = self.stored()?;
        identity::record(context, project)?;
        Ok(project.moved_from(&self.layout))
    }

    /// Brings over all that the project had in `old`, or else in the folder that it is known to have left.
    /// With `dry_run` it only returns the plan.
    pub fn relink(&self, old: Option<&Path>, dry_run: bool) -> Result<Relinked> {
        // A transcript that is read later would go to the old folder's project.
        self.write(Depth::AllTranscripts, |Opened { context, project, .. }, changes| {
            let old = relink::find_old(context, project, old)?;
            let relink::Relinked { summary, warnings } = relink::relink(context, &old, project, dry_run)?;
            changes.add(project, &summary);
            Ok(Relinked {
                from: old.root,
                to: project.root.clone(),
                change: summary.change,
                summary,
                warnings,
            })
        })
    }
}
