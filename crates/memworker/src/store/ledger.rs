//! What we know about memory files and their entries, beyond what the Markdown says.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::params;

use super::{Json, Store, json};
use crate::Result;
use crate::edit::Record;

pub(crate) struct MemoryFile {
    pub snapshot: String,
    pub predates_us: bool,
    pub announced: bool,
    pub cleaned: String,
    pub cleaned_by_model: bool,
}

impl Store {
    pub fn memory_file(&self, path: &Path) -> Result<Option<MemoryFile>> {
        self.one("SELECT * FROM memory_files WHERE path = ?", [path.to_string_lossy()], |row| {
            Ok(MemoryFile {
                snapshot: row.get("snapshot")?,
                predates_us: row.get("predates_us")?,
                announced: row.get("announced")?,
                cleaned: row.get("cleaned")?,
                cleaned_by_model: row.get("cleaned_by_model")?,
            })
        })
    }

    /// A file that has content when it is first seen predates us.
    pub fn set_snapshot(&self, path: &Path, snapshot: &str) -> Result<()> {
        let sql = "INSERT INTO memory_files (path, snapshot, predates_us) VALUES (?1, ?2, ?2 != '')
                   ON CONFLICT DO UPDATE SET snapshot = ?2";
        self.execute(sql, params![path.to_string_lossy(), snapshot]).map(drop)
    }

    pub fn set_announced(&self, path: &Path) -> Result<()> {
        self.execute("UPDATE memory_files SET announced = 1 WHERE path = ?", [path.to_string_lossy()])
            .map(drop)
    }

    pub fn set_cleaned(&self, path: &Path, fingerprint: &str, by_model: bool) -> Result<()> {
        let sql = "UPDATE memory_files SET cleaned = ?, cleaned_by_model = ? WHERE path = ?";
        self.execute(sql, params![fingerprint, by_model, path.to_string_lossy()]).map(drop)
    }

    pub fn records(&self, file: &Path) -> Result<BTreeMap<String, Record>> {
        let sql = "SELECT key, record FROM entries WHERE file = ?";
        let records =
            self.all(sql, [file.to_string_lossy()], |row| Ok((row.get("key")?, json(row, "record")?)))?;
        Ok(records.into_iter().collect())
    }

    pub fn record(&self, file: &Path, key: &str) -> Result<Option<Record>> {
        let sql = "SELECT record FROM entries WHERE file = ? AND key = ?";
        self.one(sql, params![file.to_string_lossy(), key], |row| json(row, "record"))
    }

    pub fn set_record(&self, file: &Path, key: &str, record: Option<&Record>) -> Result<()> {
        let file = file.to_string_lossy();
        match record {
            Some(record) => self
                .execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", params![file, key, Json(record)]),
            None => self.execute("DELETE FROM entries WHERE file = ? AND key = ?", params![file, key]),
        }
        .map(drop)
    }
}
