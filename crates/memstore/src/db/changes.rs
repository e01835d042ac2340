//! Stores the list of changes to memory.

use memcore::memory::whole_key;
use memcore::{Project, SessionId};
use rusqlite::{Row, params};

use super::columns::{Json, json};
use super::{Store, Summary, WriteSet};
use crate::Result;

const VISIBLE: &str = "(project_key = ?1 OR is_global) AND NOT pending";

pub struct StoredChange {
    pub id: i64,
    pub project_key: String,
    pub undone: bool,
    pub summary: Summary,
}

impl Store {
    pub fn add_pending_change(&self, project: &Project, summary: &Summary, writes: &WriteSet) -> Result<i64> {
        self.ensure_sound()?;
        let session = summary.session.as_ref().map(SessionId::as_str);
        self.value(
            "INSERT INTO changes (project_key, is_global, session, pending, summary, effects)
             VALUES (?, ?, ?, 1, ?, ?) RETURNING id",
            params![project.key(), summary.is_global(), session, Json(summary), Json(writes)],
        )
    }

    pub fn pending_changes(&self) -> Result<Vec<i64>> {
        self.all("SELECT id FROM changes WHERE pending ORDER BY id", [], |row| row.get(0))
    }

    /// Replaces a change's write set, and marks the change as complete.
    pub fn save_write_set(&self, id: i64, writes: &WriteSet) -> Result<()> {
        self.execute("UPDATE changes SET pending = 0, effects = ? WHERE id = ?", params![Json(writes), id])
            .map(drop)
    }

    pub fn write_set(&self, id: i64) -> Result<WriteSet> {
        let stored =
            self.one("SELECT effects FROM changes WHERE id = ?", [id], |row| json(row, "effects"))?;
        let mut writes: WriteSet = stored.unwrap_or_default();
        for change in &mut writes.records {
            if let Some(record) = change.after.as_ref().or(change.before.as_ref()) {
                change.key = whole_key(&change.key, &record.text);
            }
        }
        Ok(writes)
    }

    pub fn set_summary(&self, id: i64, summary: &Summary) -> Result<()> {
        self.execute("UPDATE changes SET summary = ? WHERE id = ?", params![Json(summary), id]).map(drop)
    }

    pub fn set_undone(&self, id: i64, undone: bool) -> Result<()> {
        self.execute("UPDATE changes SET undone = ? WHERE id = ?", params![undone, id]).map(drop)
    }

    pub fn delete_change(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM changes WHERE id = ?", [id]).map(drop)
    }

    /// Returns the changes to this project's or the global memory after `after_id`, newest first.
    pub fn changes(&self, project: &Project, after_id: i64) -> Result<Vec<StoredChange>> {
        let sql = format!(
            "SELECT id, project_key, undone, summary FROM changes WHERE {VISIBLE} AND id > ?2 ORDER BY id DESC"
        );
        self.all(&sql, params![project.key(), after_id], read_change)
    }

    /// Deletes all but the newest changes, and returns how many it deleted.
    pub fn keep_newest_changes(&self, count: u32) -> Result<usize> {
        self.execute("DELETE FROM changes WHERE NOT pending AND id <= (SELECT id FROM changes ORDER BY id DESC LIMIT 1 OFFSET ?)", [count])
    }
}

pub(super) fn read_change(row: &Row) -> rusqlite::Result<StoredChange> {
    Ok(StoredChange {
        id: row.get("id")?,
        project_key: row.get("project_key")?,
        undone: row.get("undone")?,
        summary: json(row, "summary")?,
    })
}
