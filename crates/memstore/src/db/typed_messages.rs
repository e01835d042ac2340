//! Reads what the user typed across a project's sessions.

use memcore::transcript::Turn;
use memcore::{Project, SessionId, Time};
use rusqlite::params;

use super::Store;
use super::columns::named;
use super::conversations::{VISIBLE, read_turn};
use crate::Result;

/// A longer message is a log or a document, and slow to read.
const MAX_MESSAGE_BYTES: usize = 100_000;

impl Store {
    /// Lists the project's attended sessions that had started by this time, newest first, each with its account.
    pub fn sessions_started_by(
        &self,
        project: &Project,
        time: Time,
        count: usize,
    ) -> Result<Vec<(SessionId, String)>> {
        self.all(
            "SELECT id, provider, (SELECT at FROM turns WHERE session = sessions.id ORDER BY seq LIMIT 1) AS started
             FROM sessions WHERE project_key = ? AND attended AND NOT opted_out AND started <= ?
             ORDER BY started DESC, id LIMIT ?",
            params![project.key(), time, count],
            |row| Ok((named(row, "id")?, row.get("provider")?)),
        )
    }

    /// Returns the messages that the user had typed in a session by this time, newest first. Forgotten ones and
    /// a fork's copies are left out.
    pub fn typed_messages(&self, session: &SessionId, time: Time, count: usize) -> Result<Vec<Turn>> {
        let sql = format!(
            "SELECT * {VISIBLE} AND kind IN ('prompt', 'rejection', 'answer') AND author = 'typed' AND NOT is_copy
             AND at <= ?2 AND octet_length(text) <= ?3 ORDER BY seq DESC LIMIT ?4"
        );
        self.all(&sql, params![session.as_str(), time, MAX_MESSAGE_BYTES, count], read_turn)
    }
}
