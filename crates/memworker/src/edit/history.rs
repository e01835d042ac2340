//! The list of changes to a project's and the global memory.

use memcore::Project;
use serde::Serialize;

use super::{Summary, notice_other_writers};
use crate::{Context, Result};

#[derive(Debug, Serialize)]
pub struct HistoryItem {
    pub id: i64,
    pub undone: bool,
    #[serde(flatten)]
    pub summary: Summary,
}

/// Newest first. Changes that only added to the journal are left out.
pub fn history(context: &Context, project: &Project) -> Result<Vec<HistoryItem>> {
    notice_other_writers(context, project)?;
    let changes =
        context.store.changes(project, 0)?.into_iter().filter(|change| !change.summary.lines.is_empty());
    Ok(changes
        .map(|change| HistoryItem { id: change.id, undone: change.undone, summary: change.summary })
        .collect())
}
