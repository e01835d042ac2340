//! Lists the changes to a project's and the global memory.

use std::collections::HashSet;

use memcore::memory::{Scope, entry_key, topic};
use memcore::{Project, Time, redact_markdown};
use memstore::Undone;
use memstore::caches::Changed;
use memstore::db::{Actor, Line, RecordChange, StoredChange, Summary, Verb, WriteSet};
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
            let writes = context.store.write_set(stored.id)?;
            let Some((before, after)) = texts(project, &writes, line) else { continue };
            ids.extend(replaced(&writes, line).iter().map(|text| line.scope.id(&entry_key(text))));
            let others = stored.summary.lines.iter().filter(|other| other.id != line.id).count();
            let StoredChange { id: change, undone, summary: Summary { at, actor, .. }, .. } = stored;
            steps.push(Step { change, at, actor, verb: line.verb, undone, others, before, after });
        }
        Ok(steps)
    }

    /// Returns the text before and after, if this line of a change reworded an entry or its topic file.
    pub fn rewording(&self, change: i64, line: &Line) -> Result<Option<(String, String)>> {
        if !is_rewording(line) {
            return Ok(None);
        }
        let (context, project) = self.stored()?;
        Ok(texts(project, &context.store.write_set(change)?, line))
    }
}

fn is_rewording(line: &Line) -> bool {
    matches!(line.verb, Verb::Replaced | Verb::Merged | Verb::Moved | Verb::Edited)
}

fn record_of<'a>(writes: &'a WriteSet, line: &Line) -> Option<&'a RecordChange> {
    writes.records.iter().find(|record| record.scope.has_id(&record.key, &line.id))
}

/// Returns the texts of the entries that the line's entry took the place of.
fn replaced<'a>(writes: &'a WriteSet, line: &Line) -> &'a [String] {
    let after = record_of(writes, line).and_then(|own| own.after.as_ref());
    after.filter(|_| is_rewording(line)).map_or(&[], |record| &record.replaced)
}

/// Returns the text of the line's entry before and after the change, or that of its topic file if only that was edited.
fn texts(project: &Project, writes: &WriteSet, line: &Line) -> Option<(String, String)> {
    let topic_file = topic::link(&line.text).map(|link| project.memory.join(link.file));
    if let (Verb::Edited, [file]) = (line.verb, &writes.files[..])
        && let [edit] = &file.edits[..]
        && Some(&file.path) == topic_file.as_ref()
    {
        return Some([&edit.removed, &edit.inserted].map(|text| redact_markdown(topic::body(text))).into());
    }
    let own = record_of(writes, line)?;
    let before = own.live_before().map_or_else(|| replaced(writes, line).join("\n"), str::to_owned);
    Some((before, own.live_after().unwrap_or_default().to_owned()))
}

/// What one change did to one entry.
#[derive(Debug, Serialize)]
pub struct Step {
    pub change: i64,
    pub at: Time,
    pub actor: Actor,
    pub verb: Verb,
    pub undone: bool,
    /// Counts what the same change did to other entries. An undo reverses that too.
    pub others: usize,
    /// Each is empty where the entry was not in memory.
    pub before: String,
    pub after: String,
}
