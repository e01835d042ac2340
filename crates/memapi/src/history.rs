//! Lists the changes to a project's and the global memory.

use std::collections::HashSet;

use memcore::Time;
use memcore::memory::{Scope, entry_key};
use memstore::Undone;
use memstore::caches::Changed;
use memstore::db::{Actor, Line, StoredChange, Summary, Verb};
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
            let undone = memstore::undo(context, project, change)?;
            changes.add(project, &undone.summary);
            if undone.affects_sessions {
                changes.add(project, Changed::Files);
            }
            Ok(undone)
        })
    }

    /// Lists the latest changes, newest first. Those that only added to the journal are left out.
    pub fn history(&self, limit: usize) -> Result<History> {
        let Opened { context, project, .. } = self.read(Depth::MemoryFiles(&Scope::ALL))?;
        let mut all =
            context.store.changes(project, 0)?.into_iter().filter(|change| !change.summary.lines.is_empty());

        let item = |StoredChange { id, undone, summary, .. }| HistoryItem { id, undone, summary };
        let changes = all.by_ref().take(limit).map(item).collect();
        Ok(History { changes, older: all.count() })
    }

    /// Lists the changes to the entry with this whole id, and to those that it replaced, newest first.
    pub fn steps(&self, id: &str) -> Result<Vec<Step>> {
        let (context, project) = self.stored()?;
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
            let is_new_wording =
                matches!(line.verb, Verb::Replaced | Verb::Merged | Verb::Moved | Verb::Edited);
            let replaced =
                own.after.as_ref().filter(|_| is_new_wording).map_or(&[][..], |record| &record.replaced);
            ids.extend(replaced.iter().map(|text| own.scope.id(&entry_key(text))));
            let before = own.live_before().map_or_else(|| replaced.join("\n"), str::to_owned);
            let after = own.live_after().unwrap_or_default().to_owned();
            let StoredChange { id: change, undone, summary: Summary { at, actor, .. }, .. } = stored;
            steps.push(Step { change, at, actor, verb: line.verb, undone, before, after });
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
