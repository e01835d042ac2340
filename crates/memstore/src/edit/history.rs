//! The list of changes to a project's and the global memory.

use std::collections::HashSet;

use memcore::memory::entry_key;
use memcore::{Project, Time};
use serde::Serialize;

use super::record_outside_edits;
use crate::db::{Actor, Line, Record, State, Summary, Verb};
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
    record_outside_edits(context, project)?;
    let changes =
        context.store.changes(project, 0)?.into_iter().filter(|change| !change.summary.lines.is_empty());
    Ok(changes
        .map(|change| HistoryItem { id: change.id, undone: change.undone, summary: change.summary })
        .collect())
}

/// What one change did to one entry.
#[derive(Debug, Serialize)]
pub struct Step {
    pub change: i64,
    pub at: Time,
    pub actor: Actor,
    pub verb: Verb,
    pub undone: bool,
    /// Each is empty where the entry was not in memory.
    pub before: String,
    pub after: String,
}

/// The changes to the entry with this whole id, and to those that it replaced. Newest first.
pub fn steps(context: &Context, project: &Project, id: &str) -> Result<Vec<Step>> {
    let mut ids = HashSet::from([id.to_owned()]);
    let mut steps = Vec::new();
    for stored in context.store.changes(project, 0)? {
        let is_wanted =
            |line: &&Line| ids.contains(&line.id) || ids.contains(&line.scope.id(&entry_key(&line.text)));
        let Some(line) = stored.summary.lines.iter().find(is_wanted) else { continue };
        let records = context.store.write_set(stored.id)?.records;
        let Some(own) = records.iter().find(|record| record.scope.has_id(&record.key, &line.id)) else {
            continue;
        };
        let live = |record: &Option<Record>| {
            record.as_ref().filter(|record| record.state == State::Live).map(|record| record.text.clone())
        };
        let is_new_wording = matches!(line.verb, Verb::Replaced | Verb::Merged | Verb::Moved | Verb::Edited);
        let replaced = own
            .after
            .as_ref()
            .filter(|_| is_new_wording)
            .map(|record| record.replaced.clone())
            .unwrap_or_default();
        ids.extend(replaced.iter().map(|text| own.scope.id(&entry_key(text))));
        let before = live(&own.before).unwrap_or_else(|| replaced.join("\n"));
        let after = live(&own.after).unwrap_or_default();
        let Summary { at, actor, .. } = stored.summary;
        steps.push(Step {
            change: stored.id,
            at,
            actor,
            verb: line.verb,
            undone: stored.undone,
            before,
            after,
        });
    }
    Ok(steps)
}
