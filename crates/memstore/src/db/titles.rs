//! Stores the names of sessions. They are rows of `turns`, so they are forgotten, purged and dropped with the rest.

use memcore::transcript::Turn;
use memcore::{SessionId, text};
use rusqlite::params;

use super::Store;
use super::columns::name_of;
use super::conversations::read_turn;
use crate::Result;

impl Store {
    /// Stores a title, unless it was erased, it is for another session, or this one has no turns.
    ///
    /// It may repeat anything that was said, so it gets the time of the first turn and is forgotten with that.
    /// The client's own is left out if the session has private or purged text, which it may put in other words.
    /// The client writes a title again and again, so its id comes from its text.
    pub fn add_title(&self, session: &SessionId, title: &Turn) -> Result<()> {
        let author = name_of(title.author);
        let id = text::fingerprint(format!("{session} {author} {}", title.text));
        self.execute(
            "INSERT INTO turns (session, seq, line, uuid, part, at, kind, text, detail, author, is_copy)
             SELECT ?1, ?2, ?3, ?4, 0, at, 'title', ?5, '', ?6, 0 FROM turns
             WHERE session = ?1 AND NOT EXISTS (SELECT 1 FROM erased_records WHERE uuid = ?4)
                 AND (?7 = '' OR EXISTS (SELECT 1 FROM turns WHERE uuid = ?7 AND session = ?1))
                 AND (?6 != 'machine' OR NOT EXISTS (SELECT 1 FROM turns WHERE session = ?1
                     AND (instr(text, '[private]') OR uuid IN erased_records)))
             ORDER BY seq LIMIT 1
             ON CONFLICT DO UPDATE SET line = ?3",
            params![session.as_str(), title.seq, title.line, id, title.text, author, title.detail],
        )?;
        Ok(())
    }

    /// Erases the titles that the client wrote for a session.
    pub fn erase_client_titles(&self, session: &SessionId) -> Result<()> {
        self.erase_turns_where("session = ? AND kind = 'title' AND author = 'machine'", &session.as_str())
    }

    /// Returns the session's titles that are not forgotten. The one that was written last comes last.
    pub fn titles(&self, session: &SessionId) -> Result<Vec<Turn>> {
        let sql = "SELECT * FROM turns WHERE session = ?1 AND kind = 'title'
                   AND id NOT IN (SELECT id FROM forgotten_turns WHERE session = ?1) ORDER BY line, id";
        self.all(sql, [session.as_str()], read_turn)
    }
}
