//! Stores what we know about memory files and their entries, beyond what the Markdown says.

use std::collections::BTreeMap;
use std::path::Path;

use memcore::memory::{caseless_key, whole_key};
use rusqlite::params;

use super::columns::{Json, json};
use super::{Record, Store};
use crate::Result;

pub struct MemoryFile {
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

    /// Stores the text that we last saw. A file that has text when it is first seen predates us.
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

    /// Returns a file's records by their whole keys, although version 0.1.0 stored only the caseless part.
    pub fn records(&self, file: &Path) -> Result<BTreeMap<String, Record>> {
        let sql = "SELECT key, record FROM entries WHERE file = ? ORDER BY key";
        Ok(self.all(sql, [file.to_string_lossy()], read_record)?.into_iter().collect())
    }

    pub fn record(&self, file: &Path, key: &str) -> Result<Option<Record>> {
        let sql = "SELECT key, record FROM entries WHERE file = ? AND key IN (?, ?) ORDER BY key";
        let found = self.all(sql, params![file.to_string_lossy(), key, caseless_key(key)], read_record)?;
        Ok(found.into_iter().rfind(|(own, _)| own == key).map(|(_, record)| record))
    }

    /// Gives its whole key to a record that is stored under this caseless one, which another may need.
    fn complete_key(&self, file: &Path, caseless: &str) -> Result<()> {
        let file = file.to_string_lossy();
        let sql = "SELECT key, record FROM entries WHERE file = ? AND key = ?";
        if let Some((key, _)) =
            self.one(sql, params![file, caseless], read_record)?.filter(|(key, _)| key != caseless)
        {
            let sql = "UPDATE OR REPLACE entries SET key = ? WHERE file = ? AND key = ?";
            self.execute(sql, params![key, file, caseless])?;
        }
        Ok(())
    }

    pub fn set_record(&self, file: &Path, key: &str, record: Option<&Record>) -> Result<()> {
        self.complete_key(file, caseless_key(key))?;
        let (file, insert) = (file.to_string_lossy(), "INSERT OR REPLACE INTO entries VALUES (?, ?, ?)");
        match record {
            Some(record) => self.execute(insert, params![file, key, Json(record)]).map(drop),
            None => {
                self.execute("DELETE FROM entries WHERE file = ? AND key = ?", params![file, key]).map(drop)
            }
        }
    }
}

fn read_record(row: &rusqlite::Row) -> rusqlite::Result<(String, Record)> {
    let record: Record = json(row, "record")?;
    Ok((whole_key(&row.get::<_, String>("key")?, &record.text), record))
}
