//! Reads and stores what a sync with other machines needs.

use std::path::Path;

use memcore::{Project, SessionId};
use rusqlite::{Row, params};
use serde::de::DeserializeOwned;

use super::Store;
use super::columns::{json, named};
use crate::Result;

/// What a sync needs to know of one stored session.
pub struct SessionState {
    pub id: SessionId,
    pub is_forgotten: bool,
    /// It was purged, or it opted out.
    pub is_erased: bool,
    /// The change that forgot this session by itself.
    pub forgotten_by: Option<i64>,
}

/// A conversation that took place on this machine.
pub struct OwnSession {
    pub id: SessionId,
    pub is_open: bool,
    /// Changes whenever its turns do.
    pub stamp: String,
}

impl Store {
    pub fn sync_state<T: DeserializeOwned + Default>(&self, file: &Path) -> Result<T> {
        let sql = "SELECT state FROM sync_states WHERE file = ?";
        Ok(self.one(sql, [file.to_string_lossy()], |row| json(row, "state"))?.unwrap_or_default())
    }

    pub fn set_sync_state(&self, file: &Path, json: &str) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO sync_states VALUES (?, ?)",
            params![file.to_string_lossy(), json],
        )
        .map(drop)
    }

    pub(super) fn drop_sync_state(&self, file: &Path) -> Result<()> {
        self.execute("DELETE FROM sync_states WHERE file = ?", [file.to_string_lossy()]).map(drop)
    }

    /// Returns a value that changes when a session starts or ends, and when memory changes.
    pub fn sync_occasion(&self) -> Result<String> {
        let changes = "SELECT ifnull(sum(seq), 0) FROM sqlite_sequence WHERE name = 'changes'";
        self.value(&format!("SELECT count(*) || ' ' || total(ended) || ' ' || ({changes}) FROM sessions"), [])
    }

    pub fn session_states(&self, project: &Project) -> Result<Vec<SessionState>> {
        let sql = "SELECT id, count(change) > 0 AS forgotten, opted_out OR total(purged) > 0 AS erased,
                       max(iif(session IS NULL, NULL, change)) AS change
                   FROM sessions LEFT JOIN forgettings ON session = id
                       OR session IS NULL AND forgettings.project_key = ?1 AND up_to >= active_at
                   WHERE sessions.project_key = ?1 GROUP BY id";
        self.all(sql, [project.key()], |row| {
            Ok(SessionState {
                id: named(row, "id")?,
                is_forgotten: row.get("forgotten")?,
                is_erased: row.get("erased")?,
                forgotten_by: row.get("change")?,
            })
        })
    }

    /// Lists those that have turns, newest first. One from another machine has no transcript.
    pub fn own_sessions(&self, project: &Project) -> Result<Vec<OwnSession>> {
        let sql = "SELECT id, watched AND NOT ended AS open,
                       (SELECT count(*) || ' ' || max(id) FROM turns WHERE session = sessions.id)
                           || ' ' || ifnull((SELECT id FROM revisions WHERE session = sessions.id), 0) AS turns
                   FROM sessions WHERE project_key = ? AND transcript != '' AND NOT opted_out AND turns IS NOT NULL
                   ORDER BY active_at DESC";
        let read = |row: &Row| {
            let stamp = memcore::text::fingerprint(row.get::<_, String>("turns")?);
            Ok(OwnSession { id: named(row, "id")?, is_open: row.get("open")?, stamp })
        };
        self.all(sql, [project.key()], read)
    }

    /// Has the next sync take in this conversation again.
    pub fn clear_stamp(&self, session: &SessionId) -> Result<()> {
        self.execute("UPDATE sessions SET stamp = '' WHERE id = ?", [session.as_str()]).map(drop)
    }
}
