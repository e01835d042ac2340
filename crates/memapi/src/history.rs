//! Lists the changes to a project's and the global memory.

use std::collections::HashSet;

use memcore::Time;
use memcore::memory::{Scope, entry_key};
use memstore::db::{Actor, Line, Record, State, Summary, Verb};
use memstore::erase::{self, Undone};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result};

#[derive(Debug, Serialize)]
pub struct History {
    pub changes: Vec<HistoryItem>,
    /// Counts the changes that the limit left out.
    pub older: usize,
}

#[derive(Debug, Serialize)]
pub struct HistoryItem {
    pub id: i64,
    pub undone: bool,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Memory {
    /// Reverses a change. Without a number, it takes the last one that memcore made.
    pub fn undo(&self, change: Option<i64>) -> Result<Undone> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            Ok(erase::undo(context, project, change)
                .inspect(|undone| changes.add(project, &undone.summary))?)
        })
    }

    /// Lists the latest changes, newest first. Those that only added to the journal are left out.
    pub fn history(&self, limit: usize) -> Result<History> {
        let Opened { context, project, .. } = self.read(Depth::MemoryFiles(&Scope::ALL))?;
        let mut all =
            context.store.changes(project, 0)?.into_iter().filter(|change| !change.summary.lines.is_empty());
        let latest = all.by_ref().take(limit);
        let changes = latest
            .map(|change| HistoryItem { id: change.id, undone: change.undone, summary: change.summary })
            .collect();
        Ok(History { changes, older: all.count() })
    }

    /// Lists the changes to the entry with this whole id, and to those that it replaced, newest first.
    pub fn steps(&self, id: &str) -> Result<Vec<Step>> {
        let Opened { context, project, .. } = self.read(Depth::Nothing)?;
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
            let is_new_wording =
                matches!(line.verb, Verb::Replaced | Verb::Merged | Verb::Moved | Verb::Edited);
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
