//! Stores and changes the redacted turns of conversations.

use memcore::transcript::Turn;
use memcore::{SessionId, Time};
use rusqlite::params;

use super::columns::{name_of, named};
use super::{Property, Store};
use crate::Result;

/// Nothing said before this time is read from a transcript, since the list of what was forgotten is damaged.
pub(super) const CLOSED_BEFORE: Property<Time> = Property::new("closed before");

impl Store {
    /// Stores a turn unless it was erased. One that is stored already only gets its new line number.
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

    /// Stores another kind, author or text for a turn.
    pub fn update_turn(&self, session: &SessionId, turn: &Turn) -> Result<()> {
        let Turn { uuid, part, kind, author, text, detail, .. } = turn;
        let sql = "UPDATE turns SET kind = ?, author = ?, text = ?, detail = ? WHERE uuid = ? AND part = ? AND session = ?";
        self.execute(sql, params![name_of(kind), name_of(author), text, detail, uuid, part, session.as_str()])
            .map(drop)
    }

    pub fn rewind(&self, session: &SessionId, from_seq: u64) -> Result<()> {
        self.execute("DELETE FROM turns WHERE session = ? AND seq >= ?", params![session.as_str(), from_seq])
            .map(drop)
    }

    /// Deletes a session's turns, and returns whether it had any. Its cursor keeps them from being read again.
    pub fn drop_turns(&self, session: &SessionId) -> Result<bool> {
        Ok(self.execute("DELETE FROM turns WHERE session = ?", [session.as_str()])? > 0)
    }

    /// Resets the line numbers, which mean nothing once a transcript is read again from its start.
    pub fn clear_line_numbers(&self, session: &SessionId) -> Result<()> {
        self.execute("UPDATE turns SET line = 0 WHERE session = ?", [session.as_str()]).map(drop)
    }

    /// Tells whether any session has turns that an older version stored.
    pub fn has_rereads(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM rereads)", [])
    }

    /// Takes some of those sessions off the list. Returns each with whether it lacks only its titles.
    pub fn take_rereads(&self, count: u32) -> Result<Vec<(SessionId, bool)>> {
        let sql = "DELETE FROM rereads WHERE session IN (SELECT session FROM rereads LIMIT ?) RETURNING *";
        self.all(sql, [count], |row| Ok((named(row, "session")?, row.get("titles_only")?)))
    }
}
