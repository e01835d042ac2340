//! Stores what has been forgotten or erased, and builds the `Forgotten` that every reader asks.
//!
//! Turns are the exception, since there are too many: their queries use the view `forgotten_turns`, which
//! reads the same rows.

use std::collections::BTreeMap;
use std::path::Path;

use memcore::memory::topic;
use memcore::transcript::Turn;
use memcore::{Forgotten, Project, SessionId, Sketch, Time, Tombstone};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::columns::named;
use super::{Counter, Record, State, Store};
use crate::Result;

/// Keeps the recall hook quick after years of clean-ups.
const MAX_TOMBSTONES: usize = 1_000;

/// Says that one session is forgotten, or with none all that was said in a project up to a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forgetting {
    pub project_key: String,
    pub session: Option<SessionId>,
    pub up_to: Time,
    pub purged: bool,
}

impl Store {
    /// Returns all that is forgotten, with the tombstones of one memory file if that is given.
    pub fn forgotten(&self, memory_file: Option<&Path>) -> Result<Forgotten> {
        let sessions = "SELECT id AS session FROM sessions WHERE opted_out UNION ALL SELECT session FROM forgettings WHERE session IS NOT NULL";
        let projects = "SELECT project_key, up_to FROM forgettings WHERE session IS NULL";
        let records = memory_file.map(|file| self.records(file)).transpose()?;
        Ok(Forgotten {
            sessions: self.all(sessions, [], |row| named(row, "session"))?,
            projects: self.all(projects, [], |row| row.try_into())?,
            entries: tombstones(&records.unwrap_or_default()),
        })
    }

    /// Lists the project's latest sessions that were forgotten or opted out. A hook cannot read them all.
    pub fn latest_forgotten_sessions(&self, project: &Project) -> Result<Vec<SessionId>> {
        let sql = "SELECT session FROM (SELECT id AS session, active_at AS at FROM sessions WHERE project_key = ?1 AND opted_out
                   UNION ALL SELECT session, up_to FROM forgettings WHERE project_key = ?1 AND session IS NOT NULL)
                   ORDER BY at DESC LIMIT 200";
        self.all(sql, [project.key()], |row| named(row, "session"))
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

    /// Returns when the project, or a session of it, was last forgotten, was purged or opted out.
    pub fn last_forgetting(&self, project: &Project) -> Result<Option<Time>> {
        let sql =
            "SELECT max(at) FROM (SELECT active_at AS at FROM sessions WHERE project_key = ?1 AND opted_out
                   UNION ALL SELECT up_to FROM forgettings WHERE project_key = ?1)";
        self.value(sql, [project.key()])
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

    /// Deletes turns and every fork's copy of them, and keeps them from being read again.
    pub(super) fn erase_turns_where(&self, condition: &str, value: &dyn rusqlite::ToSql) -> Result<()> {
        let own = format!("SELECT uuid FROM turns WHERE {condition} AND NOT is_copy");
        self.execute(&format!("INSERT OR IGNORE INTO erased_records {own}"), [value])?;
        if self.execute(&format!("DELETE FROM turns WHERE {condition}"), [value])? > 0 {
            self.execute("DELETE FROM turns WHERE is_copy AND uuid IN erased_records", [])?;
        }
        Ok(())
    }
}

/// Makes a tombstone for each entry that has left a memory file. Those that the user took out come first.
pub(crate) fn tombstones(records: &BTreeMap<String, Record>) -> Vec<Tombstone> {
    let is_edit = |record: &Record| {
        records.values().any(|other| other.state == State::Live && other.replaced.contains(&record.text))
    };
    let tombstone = |(key, record): (&String, &Record)| {
        let by_user = record.state == State::Forgotten || record.state == State::Removed && !is_edit(record);
        Tombstone {
            key: key.clone(),
            words: Sketch::of(topic::summary(&record.text)),
            left_at: record.left_at.unwrap_or_default(),
            by_user,
            was_replaced: !by_user && record.no_longer_holds(),
            origin: record.origin.clone().map(|origin| (origin.session, origin.message_id)),
            topics: topic::links(&record.text)
                .iter()
                .map(|link| Tombstone::topic_hash(link.file.as_ref()))
                .collect(),
        }
    };
    let gone = records.iter().filter(|(_, record)| record.state != State::Live);
    let mut tombstones: Vec<Tombstone> = gone.map(tombstone).collect();
    tombstones.sort_by_key(|entry| std::cmp::Reverse((entry.by_user, entry.left_at)));
    tombstones.truncate(MAX_TOMBSTONES);
    tombstones
}
