//! Tells the search index which conversations have changed since it last looked.

use memcore::SessionId;
use serde::{Deserialize, Serialize};

use super::columns::named;
use super::{Counter, Property, Store};
use crate::Result;

/// Tells the index when the database is another than the one that it was built from.
const DATABASE_ID: Property<i64> = Property::new("database");

/// Says how far the database has come. Each figure but the first only rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watermarks {
    pub database: i64,
    pub turn: i64,
    pub revision: i64,
    pub erasures: i64,
}

impl Store {
    pub fn marks(&self) -> Result<Watermarks> {
        let last_id = |table: &str| self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]);
        Ok(Watermarks {
            database: self.property(None, &DATABASE_ID)?.unwrap_or_default(),
            turn: last_id("turns")?,
            revision: last_id("revisions")?,
            erasures: self.count(Counter::Erasures)?,
        })
    }

    /// Lists each changed session with its first new `seq`, or with 0 if any of its turns may have changed.
    pub fn sessions_changed_since(&self, marks: Watermarks) -> Result<Vec<(SessionId, u64)>> {
        self.all(
            "SELECT session, min(seq) AS seq FROM (
                 SELECT session, seq FROM turns NOT INDEXED WHERE id > ? UNION ALL SELECT session, 0 FROM revisions WHERE id > ?
             ) GROUP BY session",
            [marks.turn, marks.revision],
            |row| Ok((named(row, "session")?, row.get("seq")?)),
        )
    }
}
