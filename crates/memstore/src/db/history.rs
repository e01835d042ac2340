//! The stored conversations as a whole: importing, bounding and indexing them.

use std::collections::HashMap;

use memagents::Agent;
use memcore::transcript::Turn;
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{Json, json, name_of, named};
use super::sessions::read_session;
use super::turns::{REMEMBERED, read_turn};
use super::{Counter, Property, Session, Store};
use crate::Result;

/// Tells the index when the database is another than the one that it was built from.
const DATABASE_ID: Property<i64> = Property::new("database");
/// Sessions with text that no work is waiting for.
const AT_REST: &str = "NOT watched AND id NOT IN (SELECT session FROM jobs)
    AND EXISTS (SELECT 1 FROM turns WHERE session = sessions.id)";

/// How far the database has come. Each figure but the first only rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    pub database: i64,
    pub turn: i64,
    pub revision: i64,
    pub erasures: i64,
}

pub struct StoredTurn {
    pub id: i64,
    pub turn: Turn,
}

impl Store {
    pub fn marks(&self) -> Result<Marks> {
        let last_id = |table: &str| self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]);
        Ok(Marks {
            database: self.property(None, &DATABASE_ID)?.unwrap_or_default(),
            turn: last_id("turns")?,
            revision: last_id("revisions")?,
            erasures: self.count(Counter::Erasures)?,
        })
    }

    /// Each with the first `seq` that is new, or 0 if any of its turns may have changed.
    pub fn sessions_changed_since(&self, marks: Marks) -> Result<Vec<(SessionId, u64)>> {
        self.all(
            "SELECT session, min(seq) AS seq FROM (
                 SELECT session, seq FROM turns NOT INDEXED WHERE id > ? UNION ALL SELECT session, 0 FROM revisions WHERE id > ?
             ) GROUP BY session",
            [marks.turn, marks.revision],
            |row| Ok((named(row, "session")?, row.get("seq")?)),
        )
    }

    /// The turns from `seq` on that were first said in this session.
    pub fn stored_turns(&self, session: &SessionId, seq: u64) -> Result<Vec<StoredTurn>> {
        let sql =
            format!("SELECT * FROM turns WHERE {REMEMBERED} AND seq >= ?2 AND NOT is_copy ORDER BY seq");
        self.all(&sql, params![session.as_str(), seq], read_stored_turn)
    }

    /// The session and row of a turn, by its row or by its record's id.
    pub fn find_turn(&self, id: Option<i64>, uuid: &str) -> Result<Option<(SessionId, i64)>> {
        let sql =
            "SELECT session, id FROM turns WHERE (id = ? OR uuid = ?) AND NOT is_copy ORDER BY part LIMIT 1";
        self.one(sql, params![id, uuid], |row| Ok((named(row, "session")?, row.get("id")?)))
    }

    /// The sessions that this one has copies from, each with the time of the first copy.
    pub fn inherited(&self, session: &SessionId) -> Result<Vec<(SessionId, Time)>> {
        self.all(
            "SELECT other.session, min(other.at) AS at FROM turns AS own JOIN turns AS other USING (uuid, part)
             WHERE own.session = ?1 AND other.session != ?1 AND NOT other.is_copy GROUP BY other.session",
            [session.as_str()],
            |row| Ok((named(row, "session")?, row.get("at")?)),
        )
    }

    /// With how many messages the session has.
    pub fn first_and_last_message(&self, session: &SessionId) -> Result<Option<(usize, [Turn; 2])>> {
        let messages = format!(
            "FROM turns WHERE {REMEMBERED} AND NOT is_copy AND kind IN ('prompt', 'rejection', 'answer', 'reply')"
        );
        let end = |order: &str| {
            self.one(
                &format!("SELECT * {messages} ORDER BY seq {order} LIMIT 1"),
                [session.as_str()],
                read_turn,
            )
        };
        let count = self.value(&format!("SELECT count(*) {messages}"), [session.as_str()])?;
        Ok(end("ASC")?.zip(end("DESC")?).map(|ends| (count, ends.into())))
    }

    pub fn last_turn(&self, session: &SessionId) -> Result<Option<Turn>> {
        self.one(
            "SELECT * FROM turns WHERE session = ? ORDER BY seq DESC LIMIT 1",
            [session.as_str()],
            read_turn,
        )
    }

    /// The session is stored as ended and not watched, so the worker leaves it alone.
    pub fn add_imported(&self, session: &Session) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO sessions (id, project_key, project, transcript, provider, attended, active_at, ended, watched, agent)
             VALUES (?, ?, ?, '', '', ?, ?, 1, 0, ?)",
            params![session.id.as_str(), session.project.key(), Json(&session.project), session.attended, session.active_at, name_of(session.agent)],
        )?;
        self.update_session(session)
    }

    /// By session id. `None` for a session that an import must leave alone.
    pub fn transcript_stamps(&self) -> Result<HashMap<String, Option<String>>> {
        let sql = "SELECT id, iif(watched OR opted_out, NULL, stamp) FROM sessions";
        Ok(self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// The transcripts of the project's latest sessions that are not watched, with their stamps.
    pub fn latest_transcripts(
        &self,
        project: &Project,
        count: usize,
    ) -> Result<Vec<(Agent, String, String)>> {
        let sql =
            "SELECT transcript, stamp, agent FROM sessions WHERE project_key = ? AND NOT watched AND NOT opted_out
                   ORDER BY active_at DESC LIMIT ?";
        self.all(sql, params![project.key(), count], |row| {
            Ok((named(row, "agent")?, row.get(0)?, row.get(1)?))
        })
    }

    /// Newest first, without those that opted out.
    pub fn latest_sessions(&self, project: &Project, count: usize) -> Result<Vec<Session>> {
        let sql = "SELECT * FROM sessions WHERE project_key = ? AND NOT opted_out AND stamp != '' ORDER BY active_at DESC LIMIT ?";
        self.all(sql, params![project.key(), count], read_session)
    }

    /// The sessions that have text, the one whose transcript changed last first.
    pub fn sessions_by_modification(&self, project: &Project) -> Result<Vec<SessionId>> {
        let sql = "SELECT id, stamp FROM sessions WHERE project_key = ? AND EXISTS (SELECT 1 FROM turns WHERE session = sessions.id)";
        let mut sessions =
            self.all(sql, [project.key()], |row| Ok((named(row, "id")?, row.get::<_, String>("stamp")?)))?;
        sessions.sort_by_cached_key(|(_, stamp)| std::cmp::Reverse(memcore::files::stamp_time(stamp)));
        Ok(sessions.into_iter().map(|(id, _)| id).collect())
    }

    /// Changes when a session of the project ends or is imported.
    pub fn ended_sessions_stamp(&self, project: &Project) -> Result<String> {
        self.value(
            "SELECT count(*) || ' ' || max(active_at) FROM sessions WHERE project_key = ? AND ended",
            [project.key()],
        )
    }

    /// Reads the session's own turns in order until `visit` returns `false`. Returns whether that was all.
    pub fn visit_turns(&self, session: &SessionId, mut visit: impl FnMut(Turn) -> bool) -> Result<bool> {
        self.noting_damage(|connection| {
            let mut statement = connection.prepare_cached(&format!(
                "SELECT * FROM turns WHERE {REMEMBERED} AND NOT is_copy ORDER BY seq"
            ))?;
            for turn in statement.query_map([session.as_str()], read_turn)? {
                if !visit(turn?) {
                    return Ok(false);
                }
            }
            Ok(true)
        })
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

    /// Each as its latest session saw it.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.all("SELECT project, max(active_at) FROM sessions GROUP BY project_key", [], |row| {
            json(row, "project")
        })
    }

    /// Oldest first.
    pub fn sessions_at_rest(&self, before: Time, count: u32) -> Result<Vec<SessionId>> {
        let sql =
            format!("SELECT id FROM sessions WHERE active_at < ? AND {AT_REST} ORDER BY active_at LIMIT ?");
        self.all(&sql, params![before, count], |row| named(row, "id"))
    }

    /// Oldest first.
    pub fn sessions_to_backfill(&self, project: &Project) -> Result<Vec<Session>> {
        let sql = "SELECT * FROM sessions WHERE project_key = ? AND old_seq > 0 AND NOT opted_out ORDER BY active_at";
        self.all(sql, [project.key()], read_session)
    }

    /// The cursor stays, so the text is not imported again. Returns whether there was any.
    pub fn drop_turns(&self, session: &SessionId) -> Result<bool> {
        Ok(self.execute("DELETE FROM turns WHERE session = ?", [session.as_str()])? > 0)
    }

    pub fn used_bytes(&self) -> Result<u64> {
        let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        self.value(sql, [])
    }

    pub fn sessions_with_text(&self) -> Result<usize> {
        self.value(
            "SELECT count(*) FROM sessions WHERE EXISTS (SELECT 1 FROM turns WHERE session = sessions.id)",
            [],
        )
    }
}

fn read_stored_turn(row: &Row) -> rusqlite::Result<StoredTurn> {
    Ok(StoredTurn { id: row.get("id")?, turn: read_turn(row)? })
}
