//! Stores what has been forgotten or erased, and builds the `Forgotten` that every reader asks.
//!
//! Turns are the exception, since there are too many: their queries use the view `forgotten_turns`, which
//! reads the same rows.

use memcore::transcript::Turn;
use memcore::{Project, SessionId, Time};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::columns::named;
use super::{Counter, Store};
use crate::Result;

/// Says that one session is forgotten, or with none all that was said in a project up to a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forgetting {
    pub project_key: String,
    pub session: Option<SessionId>,
    pub up_to: Time,
    pub purged: bool,
}

impl Store {
    /// Whether text from this session, or from this project at this time, was forgotten or opted out.
    pub fn is_kept_out(
        &self,
        session: Option<&SessionId>,
        project_key: Option<&str>,
        at: Time,
    ) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM sessions WHERE id = ?1 AND opted_out) OR EXISTS (
                       SELECT 1 FROM forgettings
                       WHERE session = ?1 OR (session IS NULL AND project_key = ?2 AND up_to >= ?3))";
        self.value(sql, params![session.map(SessionId::as_str), project_key, at])
    }

    /// The project's latest sessions that were forgotten or opted out, and when all of it was last forgotten.
    pub fn kept_out(&self, project: &Project) -> Result<(Vec<SessionId>, Option<Time>)> {
        let sql = "SELECT session FROM (SELECT id AS session, active_at AS at FROM sessions WHERE project_key = ?1 AND opted_out
                   UNION ALL SELECT session, up_to FROM forgettings WHERE project_key = ?1 AND session IS NOT NULL)
                   ORDER BY at DESC LIMIT 200";
        let whole = "SELECT up_to FROM forgettings WHERE project_key = ? AND session IS NULL ORDER BY up_to";
        Ok((
            self.all(sql, [project.key()], |row| named(row, "session"))?,
            self.one(whole, [project.key()], |row| row.get(0))?,
        ))
    }

    /// Offers each of a session's turns to `rewrite`, which returns whether it changed it.
    pub fn rewrite_turns(&self, session: &SessionId, rewrite: impl Fn(&mut Turn) -> bool) -> Result<bool> {
        let mut changed = false;
        for mut turn in self.turns_with_forgotten(session)? {
            if rewrite(&mut turn) {
                self.update_turn(session, &turn)?;
                self.execute("INSERT OR IGNORE INTO erased_records VALUES (?)", [&turn.uuid])?;
                changed = true;
            }
        }
        Ok(changed)
    }

    /// Returns a number that changes when a session or a project is forgotten, is restored or opts out.
    pub fn forgetting_count(&self) -> Result<i64> {
        Ok(self.value::<i64>("SELECT sum(change) FROM forgettings", [])? + self.count(Counter::Erasures)?)
    }

    /// Returns when an entry of any project was last purged.
    pub fn last_purge(&self) -> Result<Option<Time>> {
        self.value("SELECT max(record ->> 'left_at') FROM entries WHERE record ->> 'state' = 'purged'", [])
    }

    pub fn add_forgetting(&self, change: i64, forgetting: &Forgetting) -> Result<()> {
        let Forgetting { project_key, session, up_to, purged } = forgetting;
        let values = params![change, project_key, session.as_ref().map(SessionId::as_str), up_to, purged];
        self.execute("INSERT INTO forgettings VALUES (?, ?, ?, ?, ?)", values)?;
        self.erase_purged_turns()
    }

    pub fn remove_forgetting(&self, change: i64) -> Result<()> {
        self.execute("DELETE FROM forgettings WHERE change = ? AND NOT purged", [change]).map(drop)
    }

    /// Erases the turns of sessions and projects that were purged, such as those that were read since.
    pub fn erase_purged_turns(&self) -> Result<()> {
        if self.value("SELECT EXISTS (SELECT 1 FROM forgettings WHERE purged)", [])? {
            self.erase_turns_where("id IN (SELECT id FROM forgotten_turns WHERE purged = ?)", &true)?;
        }
        Ok(())
    }

    pub fn erase_turns(&self, session: &SessionId) -> Result<()> {
        self.erase_turns_where("session = ?", &session.as_str())
    }

    /// Stores a turn from which a passage was erased, and keeps its first wording from being read again.
    pub fn replace_erased_turn(&self, session: &SessionId, turn: &Turn) -> Result<()> {
        self.update_turn(session, turn)?;
        self.execute("INSERT OR IGNORE INTO erased_records VALUES (?)", [&turn.uuid]).map(drop)
    }

    /// Deletes turns and every fork's copy of them, and keeps them from being read again.
    fn erase_turns_where(&self, condition: &str, value: &dyn rusqlite::ToSql) -> Result<()> {
        let own = format!("SELECT uuid FROM turns WHERE {condition} AND NOT is_copy");
        self.execute(&format!("INSERT OR IGNORE INTO erased_records {own}"), [value])?;
        if self.execute(&format!("DELETE FROM turns WHERE {condition}"), [value])? > 0 {
            self.execute("DELETE FROM turns WHERE is_copy AND uuid IN erased_records", [])?;
        }
        Ok(())
    }
}
