//! Stores sessions and their cursors.

use std::path::PathBuf;

use memagents::spool::{Event, Marker};
use memagents::{Agent, Progress};
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};

use super::Store;

use super::columns::{Json, json, name_of, named, newer_value, variant};
use crate::Result;

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub agent: Agent,
    pub project: Project,
    pub transcript: PathBuf,
    pub provider: String,
    pub attended: bool,
    pub active_at: Time,
    pub ended: bool,
    /// Whether the worker still looks at the transcript on each pass.
    pub watched: bool,
    pub opted_out: bool,
    pub learning_due: bool,
    pub notes_due: bool,
    pub stamp: String,
    pub progress: Progress,
    pub queued_seq: u64,
    /// Whether it was found on disk, and never reported by a hook.
    pub imported: bool,
    /// Turns up to here are learnt from only by a backfill.
    pub old_seq: u64,
}

impl Session {
    /// Makes a session that was found on disk, and of which nothing has been read yet.
    pub fn found(id: SessionId, agent: Agent, project: Project, attended: bool) -> Self {
        Self {
            id,
            agent,
            project,
            attended,
            transcript: PathBuf::new(),
            provider: String::new(),
            active_at: Time::default(),
            ended: true,
            watched: false,
            opted_out: false,
            learning_due: false,
            notes_due: false,
            stamp: String::new(),
            progress: Progress::default(),
            queued_seq: 0,
            imported: true,
            old_seq: 0,
        }
    }

    /// Returns the end of another agent's backlog, which no model may read unless the user asks for it.
    pub fn set_aside_until(&self) -> Option<u64> {
        self.agent.as_other().map(|_| self.old_seq)
    }

    /// Returns the session without its cursor, and no longer watched.
    pub(crate) fn unread(self) -> Self {
        Self { watched: false, stamp: String::new(), progress: Progress::default(), ..self }
    }
}

impl Store {
    /// A session keeps the project that it started in, as it does in the client. An account that a command
    /// assumes does not replace one that is known.
    pub fn register(&self, marker: &Marker) -> Result<()> {
        let ended = matches!(marker.event, Event::Ended | Event::CleanUpDue);
        let compacting = marker.event == Event::Compacting;
        self.execute(
            "INSERT INTO sessions (id, project_key, project, transcript, provider, attended, active_at, ended,
                 opted_out, learning_due, notes_due, agent)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
             ON CONFLICT DO UPDATE SET transcript = ?4, attended = ?6, active_at = ?7, ended = ?8,
                 provider = iif(provider != '' AND ?5 LIKE '%:assumed', provider, ?5),
                 watched = 1, opted_out = opted_out OR ?9, learning_due = learning_due OR ?10,
                 notes_due = notes_due OR ?11",
            params![
                marker.session.as_str(),
                marker.project.key(),
                Json(&marker.project),
                marker.transcript.to_string_lossy(),
                marker.account,
                marker.attended,
                marker.at,
                ended,
                marker.opted_out,
                ended || compacting,
                compacting,
                name_of(marker.agent),
            ],
        )?;
        Ok(())
    }

    pub fn session(&self, id: &SessionId) -> Result<Option<Session>> {
        self.one("SELECT * FROM sessions WHERE id = ?", [id.as_str()], read_session)
    }

    pub fn project_root(&self, id: &SessionId) -> Result<Option<PathBuf>> {
        self.one("SELECT project ->> 'root' AS root FROM sessions WHERE id = ?", [id.as_str()], |row| {
            named(row, "root")
        })
    }

    /// Moves a session to the project that a hook has reported, since an import could only guess it.
    pub fn follow(&self, id: &SessionId, project: &Project) -> Result<()> {
        let moved = "INSERT OR REPLACE INTO revisions (session) SELECT id FROM sessions WHERE id = ? AND project_key != ?";
        self.execute(moved, [id.as_str(), &project.key()])?;
        let sql = "UPDATE sessions SET project_key = ?, project = ? WHERE id = ?";
        self.execute(sql, params![project.key(), Json(project), id.as_str()]).map(drop)
    }

    pub fn watched_sessions(&self) -> Result<Vec<Session>> {
        self.all("SELECT * FROM sessions WHERE watched ORDER BY active_at", [], read_session)
    }

    /// Lists the sessions of one project or of all. The most recently active comes last.
    pub fn session_ids(&self, project: Option<&Project>) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE ?1 IS NULL OR project_key = ?1 ORDER BY active_at";
        self.all(sql, [project.map(Project::key)], |row| named(row, "id"))
    }

    pub fn update_session(&self, session: &Session) -> Result<()> {
        self.execute(
            "UPDATE sessions SET transcript = ?, active_at = ?, watched = ?, opted_out = ?, learning_due = ?,
                 notes_due = ?, stamp = ?, progress = ?, damaged_lines = ?, queued_seq = ?, imported = ?,
                 old_seq = ? WHERE id = ?",
            params![
                session.transcript.to_string_lossy(),
                session.active_at,
                session.watched,
                session.opted_out,
                session.learning_due,
                session.notes_due,
                session.stamp,
                Json(&session.progress.cursor),
                session.progress.damaged_lines,
                session.queued_seq,
                session.imported,
                session.old_seq,
                session.id.as_str(),
            ],
        )?;
        Ok(())
    }

    pub fn set_left_off(&self, session: &SessionId, left_off: &str, blockers: &[String]) -> Result<()> {
        let sql = "UPDATE sessions SET left_off = ?, blockers = ? WHERE id = ?";
        self.execute(sql, params![left_off, Json(blockers), session.as_str()]).map(drop)
    }

    pub fn left_off(&self, session: &SessionId) -> Result<(String, Vec<String>)> {
        let read = |row: &Row| Ok((row.get("left_off")?, json(row, "blockers")?));
        let sql = "SELECT left_off, blockers FROM sessions WHERE id = ?";
        Ok(self.one(sql, [session.as_str()], read)?.unwrap_or_default())
    }

    pub fn damaged_lines(&self, project: &Project) -> Result<u64> {
        self.value("SELECT sum(damaged_lines) FROM sessions WHERE project_key = ?", [project.key()])
    }
}

pub(super) fn read_session(row: &Row) -> rusqlite::Result<Session> {
    let agent: Agent = variant(row, "agent")?;
    Ok(Session {
        id: named(row, "id")?,
        agent,
        project: json(row, "project")?,
        transcript: named(row, "transcript")?,
        provider: row.get("provider")?,
        attended: row.get("attended")?,
        active_at: row.get("active_at")?,
        ended: row.get("ended")?,
        watched: row.get("watched")?,
        opted_out: row.get("opted_out")?,
        learning_due: row.get("learning_due")?,
        notes_due: row.get("notes_due")?,
        stamp: row.get("stamp")?,
        progress: agent.transcripts().progress(json(row, "progress")?).ok_or_else(newer_value)?,
        queued_seq: row.get("queued_seq")?,
        imported: row.get("imported")?,
        old_seq: row.get("old_seq")?,
    })
}
