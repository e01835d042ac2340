//! The redacted conversation, and what has been forgotten of it.

use memcore::transcript::Turn;
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{name_of, named};
use super::{Property, Span, Store};
use crate::Result;

/// Nothing said before this time is taken in from a transcript.
pub(super) const CLOSED_BEFORE: Property<Time> = Property::new("closed before");
pub(super) const REMEMBERED: &str =
    "session = ?1 AND id NOT IN (SELECT id FROM forgotten_turns WHERE session = ?1)";

/// One session, or with none all of a project up to a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forgetting {
    pub project_key: String,
    pub session: Option<SessionId>,
    pub up_to: Time,
    pub purged: bool,
}

impl Store {
    /// A turn that is stored already, as after a transcript was replaced, only learns its new line.
    pub fn add_turn(&self, session: &SessionId, turn: &Turn, now: Time) -> Result<()> {
        if self.property(None, &CLOSED_BEFORE)?.is_some_and(|time| turn.timestamp.unwrap_or(now) < time) {
            return Ok(());
        }
        self.execute(
            "INSERT INTO turns (session, seq, line, uuid, part, at, kind, text, detail, author, is_copy)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,
                 EXISTS (SELECT 1 FROM turns WHERE uuid = ?4 AND part = ?5 AND text = ?8)
             WHERE NOT EXISTS (SELECT 1 FROM erased_records WHERE uuid = ?4)
             ON CONFLICT DO UPDATE SET line = ?3",
            params![
                session.as_str(),
                turn.seq,
                turn.line,
                turn.uuid,
                turn.part,
                turn.timestamp.unwrap_or(now),
                name_of(turn.kind),
                turn.text,
                turn.detail,
                name_of(turn.author),
            ],
        )?;
        Ok(())
    }

    pub fn rewind(&self, session: &SessionId, from_seq: u64) -> Result<()> {
        self.execute("DELETE FROM turns WHERE session = ? AND seq >= ?", params![session.as_str(), from_seq])
            .map(drop)
    }

    /// For when a transcript is read again from its start, and old line numbers mean nothing.
    pub fn clear_line_numbers(&self, session: &SessionId) -> Result<()> {
        self.execute("UPDATE turns SET line = 0 WHERE session = ?", [session.as_str()]).map(drop)
    }

    /// All that the session holds, including what a fork inherited.
    pub fn turns(&self, session: &SessionId) -> Result<Vec<Turn>> {
        self.all(
            &format!("SELECT * FROM turns WHERE {REMEMBERED} ORDER BY seq"),
            [session.as_str()],
            read_turn,
        )
    }

    /// The turns in the span that were first said in this session.
    pub fn own_turns(&self, session: &SessionId, span: Span) -> Result<Vec<Turn>> {
        let sql = format!(
            "SELECT * FROM turns WHERE {REMEMBERED} AND seq BETWEEN ?2 AND ?3 AND NOT is_copy ORDER BY seq"
        );
        self.all(&sql, params![session.as_str(), span.first, span.last], read_turn)
    }

    /// Removes a session's text and every fork's copy of it, for good.
    pub fn erase_turns(&self, session: &SessionId) -> Result<()> {
        let sql =
            "INSERT OR IGNORE INTO erased_records SELECT uuid FROM turns WHERE session = ? AND NOT is_copy";
        self.execute(sql, [session.as_str()])?;
        let sql = "DELETE FROM turns WHERE session = ? OR (is_copy AND uuid IN erased_records)";
        self.execute(sql, [session.as_str()]).map(drop)
    }

    /// Forgotten ones too.
    pub fn all_turns(&self, session: &SessionId) -> Result<Vec<Turn>> {
        self.all("SELECT * FROM turns WHERE session = ? ORDER BY seq", [session.as_str()], read_turn)
    }

    pub fn correct_turn(&self, session: &SessionId, turn: &Turn) -> Result<()> {
        let Turn { uuid, part, author, text, detail, .. } = turn;
        let sql =
            "UPDATE turns SET author = ?, text = ?, detail = ? WHERE uuid = ? AND part = ? AND session = ?";
        self.execute(sql, params![name_of(author), text, detail, uuid, part, session.as_str()]).map(drop)
    }

    pub fn has_rereads(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM rereads)", [])
    }

    /// Some of the sessions whose turns an older version stored.
    pub fn take_rereads(&self, count: u32) -> Result<Vec<SessionId>> {
        let sql =
            "DELETE FROM rereads WHERE session IN (SELECT session FROM rereads LIMIT ?) RETURNING session";
        self.all(sql, [count], |row| named(row, "session"))
    }

    /// When an entry of any project was last purged.
    pub fn last_purge(&self) -> Result<Option<Time>> {
        let sql = "SELECT max(record ->> 'left_at') FROM entries WHERE record ->> 'state' = 'purged'";
        Ok(self.one(sql, [], |row| row.get(0))?.flatten())
    }

    /// Whether the session has prompts, and a machine wrote every one.
    pub fn has_only_machine_prompts(&self, session: &SessionId) -> Result<bool> {
        let prompt = "SELECT 1 FROM turns WHERE session = ?1 AND kind = 'prompt'";
        self.value(
            &format!("SELECT NOT EXISTS ({prompt} AND author != 'machine') AND EXISTS ({prompt})"),
            [session.as_str()],
        )
    }

    /// Offers each of a session's turns to `rewrite`, which returns whether it changed it.
    pub fn rewrite_turns(&self, session: &SessionId, rewrite: impl Fn(&mut Turn) -> bool) -> Result<bool> {
        let mut changed = false;
        for mut turn in self.all_turns(session)? {
            if rewrite(&mut turn) {
                self.correct_turn(session, &turn)?;
                self.execute("INSERT OR IGNORE INTO erased_records VALUES (?)", [&turn.uuid])?;
                changed = true;
            }
        }
        Ok(changed)
    }

    pub fn add_forgetting(&self, change: i64, forgetting: &Forgetting) -> Result<()> {
        let Forgetting { project_key, session, up_to, purged } = forgetting;
        let session = session.as_ref().map(SessionId::as_str);
        self.execute(
            "INSERT INTO forgettings VALUES (?, ?, ?, ?, ?)",
            params![change, project_key, session, up_to, purged],
        )?;
        self.drop_purged_turns()
    }

    /// Changes whenever a session or project is forgotten or brought back, or a session opts out.
    pub fn forgetting_count(&self) -> Result<i64> {
        Ok(self.value::<i64>("SELECT sum(change) FROM forgettings", [])? + self.marks()?.erasures)
    }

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

    pub fn remove_forgetting(&self, change: i64) -> Result<()> {
        self.execute("DELETE FROM forgettings WHERE change = ? AND NOT purged", [change]).map(drop)
    }

    pub fn drop_purged_turns(&self) -> Result<()> {
        if !self.value::<bool>("SELECT EXISTS (SELECT 1 FROM forgettings WHERE purged)", [])? {
            return Ok(());
        }
        let purged = "SELECT id FROM forgotten_turns WHERE purged";
        let own_records = format!("SELECT uuid FROM turns WHERE id IN ({purged}) AND NOT is_copy");
        self.execute(&format!("INSERT OR IGNORE INTO erased_records {own_records}"), [])?;
        if self.execute(&format!("DELETE FROM turns WHERE id IN ({purged})"), [])? > 0 {
            self.execute("DELETE FROM turns WHERE is_copy AND uuid IN erased_records", [])?;
        }
        Ok(())
    }

    /// The memory files that Claude opened in this project, with the number of sessions that did.
    pub fn memory_reads(&self, project: &Project) -> Result<Vec<(String, u32)>> {
        self.all(
            "SELECT text, count(DISTINCT session) FROM turns JOIN sessions ON sessions.id = session
             WHERE project_key = ? AND kind = 'memory_read' AND NOT is_copy GROUP BY text",
            [project.key()],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }
}

pub(super) fn read_turn(row: &Row) -> rusqlite::Result<Turn> {
    Ok(Turn {
        seq: row.get("seq")?,
        line: row.get("line")?,
        uuid: row.get("uuid")?,
        part: row.get("part")?,
        timestamp: row.get("at")?,
        kind: named(row, "kind")?,
        author: named(row, "author")?,
        text: row.get("text")?,
        detail: row.get("detail")?,
    })
}
