//! Reads the stored turns of conversations. Forgotten turns are left out, unless a function says otherwise.

use std::path::PathBuf;

use memcore::transcript::Turn;
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};

use super::columns::{named, variant};
use super::{Span, Store};
use crate::Result;

/// Selects the turns of session `?1` that are not forgotten. Its titles are no part of the conversation.
pub(super) const VISIBLE: &str = "FROM turns WHERE session = ?1 AND kind != 'title'
    AND id NOT IN (SELECT id FROM forgotten_turns WHERE session = ?1)";

pub struct StoredTurn {
    pub id: i64,
    pub turn: Turn,
}

impl Store {
    /// Returns all of a session's turns, with those that a fork inherited.
    pub fn turns(&self, session: &SessionId) -> Result<Vec<Turn>> {
        self.all(&format!("SELECT * {VISIBLE} ORDER BY seq"), [session.as_str()], read_turn)
    }

    /// Returns every stored text of a session, with its titles.
    pub fn turns_with_forgotten(&self, session: &SessionId) -> Result<Vec<Turn>> {
        self.all("SELECT * FROM turns WHERE session = ? ORDER BY seq", [session.as_str()], read_turn)
    }

    /// Returns the turns in the span that were first said in this session.
    pub fn own_turns(&self, session: &SessionId, span: Span) -> Result<Vec<Turn>> {
        let sql = format!("SELECT * {VISIBLE} AND seq BETWEEN ?2 AND ?3 AND NOT is_copy ORDER BY seq");
        self.all(&sql, params![session.as_str(), span.first, span.last], read_turn)
    }

    /// Returns the session's own tool calls, and between them its prompts without their text.
    pub fn calls_and_prompts(&self, session: &SessionId) -> Result<Vec<Turn>> {
        let columns =
            "seq, line, uuid, part, at, kind, author, iif(kind = 'prompt', '', text) AS text, detail";
        let kinds = "kind NOT IN ('reply', 'answer', 'rejection', 'plan', 'task')";
        let sql = format!("SELECT {columns} {VISIBLE} AND NOT is_copy AND {kinds} ORDER BY seq");
        self.all(&sql, [session.as_str()], read_turn)
    }

    /// Returns the turns from `seq` on that were first said in this session, each with its row id.
    pub fn stored_turns(&self, session: &SessionId, seq: u64) -> Result<Vec<StoredTurn>> {
        let sql = format!("SELECT * {VISIBLE} AND seq >= ?2 AND NOT is_copy ORDER BY seq");
        self.all(&sql, params![session.as_str(), seq], |row| {
            Ok(StoredTurn { id: row.get("id")?, turn: read_turn(row)? })
        })
    }

    /// Reads the session's own turns in order until `visit` returns `false`. Returns whether that was all.
    pub fn visit_turns(&self, session: &SessionId, mut visit: impl FnMut(Turn) -> bool) -> Result<bool> {
        self.noting_damage(|connection| {
            let mut statement =
                connection.prepare_cached(&format!("SELECT * {VISIBLE} AND NOT is_copy ORDER BY seq"))?;
            for turn in statement.query_map([session.as_str()], read_turn)? {
                if !visit(turn?) {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// Returns the first prompts and uses of skills that are the session's own.
    pub fn first_requests(&self, session: &SessionId, count: usize) -> Result<Vec<Turn>> {
        let sql = format!(
            "SELECT * {VISIBLE} AND NOT is_copy AND kind IN ('prompt', 'skill') ORDER BY seq LIMIT ?2"
        );
        self.all(&sql, params![session.as_str(), count], read_turn)
    }

    /// Returns the session's own last prompts, replies and plans, newest first.
    pub fn last_messages(&self, session: &SessionId, count: usize) -> Result<Vec<Turn>> {
        let kinds = "kind IN ('prompt', 'reply', 'plan')";
        let sql = format!("SELECT * {VISIBLE} AND NOT is_copy AND {kinds} ORDER BY seq DESC LIMIT ?2");
        self.all(&sql, params![session.as_str(), count], read_turn)
    }

    /// Returns how many messages the session has, and the first and the last of them.
    pub fn first_and_last_message(&self, session: &SessionId) -> Result<Option<(usize, [Turn; 2])>> {
        let messages =
            format!("{VISIBLE} AND NOT is_copy AND kind IN ('prompt', 'rejection', 'answer', 'reply')");
        let id = [session.as_str()];
        let end =
            |order| self.one(&format!("SELECT * {messages} ORDER BY seq {order} LIMIT 1"), id, read_turn);
        let count = self.value(&format!("SELECT count(*) {messages}"), id)?;
        Ok(end("ASC")?.zip(end("DESC")?).map(|ends| (count, ends.into())))
    }

    /// Returns the time of each of the session's own turns, in order, with its path if it is an edit.
    pub fn times_and_edits(&self, session: &SessionId) -> Result<Vec<(Time, Option<String>)>> {
        let sql = format!("SELECT at, iif(kind = 'edit', text, NULL) {VISIBLE} AND NOT is_copy ORDER BY seq");
        self.all(&sql, [session.as_str()], |row| row.try_into())
    }

    /// Lists each path that the session itself edited, once.
    pub fn edited_paths(&self, session: &SessionId) -> Result<Vec<PathBuf>> {
        let sql = format!("SELECT DISTINCT text {VISIBLE} AND kind = 'edit' AND NOT is_copy");
        self.all(&sql, [session.as_str()], |row| named(row, "text"))
    }

    /// Returns the session's last turn, even if it is forgotten.
    pub fn last_turn(&self, session: &SessionId) -> Result<Option<Turn>> {
        let sql = "SELECT * FROM turns WHERE session = ? AND kind != 'title' ORDER BY seq DESC LIMIT 1";
        self.one(sql, [session.as_str()], read_turn)
    }

    /// Finds the session and the row of a turn, by its row or its record's id, even if it is forgotten.
    pub fn find_turn(&self, id: Option<i64>, uuid: &str) -> Result<Option<(SessionId, i64)>> {
        let sql =
            "SELECT session, id FROM turns WHERE (id = ? OR uuid = ?) AND NOT is_copy ORDER BY part LIMIT 1";
        self.one(sql, params![id, uuid], |row| Ok((named(row, "session")?, row.get("id")?)))
    }

    /// Lists the sessions that this one has copies from, each with the time of the first copy.
    pub fn inherited(&self, session: &SessionId) -> Result<Vec<(SessionId, Time)>> {
        self.all(
            "SELECT other.session, min(other.at) AS at FROM turns AS own JOIN turns AS other USING (uuid, part)
             WHERE own.session = ?1 AND other.session != ?1 AND NOT other.is_copy GROUP BY other.session",
            [session.as_str()],
            |row| Ok((named(row, "session")?, row.get("at")?)),
        )
    }

    /// Tells whether the session has prompts, and a machine wrote every one.
    pub fn has_only_machine_prompts(&self, session: &SessionId) -> Result<bool> {
        let prompt = "SELECT 1 FROM turns WHERE session = ?1 AND kind = 'prompt'";
        self.value(
            &format!("SELECT NOT EXISTS ({prompt} AND author != 'machine') AND EXISTS ({prompt})"),
            [session.as_str()],
        )
    }

    /// Counts, for each memory file, the project's sessions in which Claude opened it, forgotten ones too.
    pub fn memory_reads(&self, project: &Project) -> Result<Vec<(String, u32)>> {
        self.all(
            "SELECT text, count(DISTINCT session) FROM turns JOIN sessions ON sessions.id = session
             WHERE project_key = ? AND kind = 'memory_read' AND NOT is_copy GROUP BY text",
            [project.key()],
            |row| row.try_into(),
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
        kind: variant(row, "kind")?,
        author: variant(row, "author")?,
        text: row.get("text")?,
        detail: row.get("detail")?,
    })
}
