//! Lists sessions for an import, a backfill, the brief and the limits on stored conversations.

use std::collections::HashMap;
use std::ops::Range;

use memagents::Agent;
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};

use super::columns::{Json, json, name_of, named, variant};
use super::sessions::read_session;
use super::{Session, Store};
use crate::Result;

const HAS_TURNS: &str = "EXISTS (SELECT 1 FROM turns WHERE session = sessions.id)";

impl Store {
    /// Stores a session as ended and not watched, so that the worker leaves it alone.
    pub fn add_imported(&self, session: &Session) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO sessions (id, project_key, project, transcript, provider, attended, active_at, ended, watched, agent)
             VALUES (?, ?, ?, '', '', ?, ?, 1, 0, ?)",
            params![session.id.as_str(), session.project.key(), Json(&session.project), session.attended, session.active_at, name_of(session.agent)],
        )?;
        self.update_session(session)
    }

    /// Returns each session's stamp by its id, or `None` for one that an import must leave alone.
    pub fn transcript_stamps(&self) -> Result<HashMap<String, Option<String>>> {
        let sql = "SELECT id, iif(watched OR opted_out, NULL, stamp) FROM sessions";
        Ok(self.all(sql, [], |row| row.try_into())?.into_iter().collect())
    }

    /// Lists the transcripts of the project's latest sessions that are not watched, with their stamps.
    pub fn latest_transcripts(
        &self,
        project: &Project,
        count: usize,
    ) -> Result<Vec<(Agent, String, String)>> {
        let sql =
            "SELECT transcript, stamp, agent FROM sessions WHERE project_key = ? AND NOT watched AND NOT opted_out
                   ORDER BY active_at DESC LIMIT ?";
        self.all(sql, params![project.key(), count], |row| {
            Ok((variant(row, "agent")?, row.get(0)?, row.get(1)?))
        })
    }

    /// Lists the project's sessions that did not opt out, newest first.
    pub fn latest_sessions(&self, project: &Project, count: usize) -> Result<Vec<Session>> {
        let sql = "SELECT * FROM sessions WHERE project_key = ? AND NOT opted_out AND stamp != '' ORDER BY active_at DESC LIMIT ?";
        self.all(sql, params![project.key(), count], read_session)
    }

    /// Lists the sessions of these projects or of all that began before the period's end and went on into it. The one
    /// with the latest turn comes first. `active_at` would not do, since opening a session changes it.
    pub fn sessions_spanning(
        &self,
        projects: Option<&[Project]>,
        period: &Range<Time>,
    ) -> Result<Vec<SessionId>> {
        let time = "SELECT at FROM turns WHERE session = sessions.id AND kind != 'title' ORDER BY seq";
        let sql = format!(
            "SELECT id, ({time} LIMIT 1) AS first, ({time} DESC LIMIT 1) AS last FROM sessions
             WHERE (?1 IS NULL OR project_key IN (SELECT value FROM json_each(?1))) AND NOT opted_out AND last IS NOT NULL ORDER BY last DESC, id"
        );
        let read =
            |row: &Row| Ok((named(row, "id")?, row.get::<_, Time>("first")?, row.get::<_, Time>("last")?));
        let keys = projects.map(|projects| Json(Vec::from_iter(projects.iter().map(Project::key))));
        let sessions = self.all(&sql, [keys], read)?.into_iter();
        Ok(sessions
            .filter(|(_, first, last)| *first < period.end && *last >= period.start)
            .map(|(id, ..)| id)
            .collect())
    }

    /// Lists the project's sessions that have turns, by when their transcripts changed, newest first.
    pub fn sessions_by_modification(&self, project: &Project) -> Result<Vec<SessionId>> {
        let sql = format!("SELECT id, stamp FROM sessions WHERE project_key = ? AND {HAS_TURNS}");
        let mut sessions =
            self.all(&sql, [project.key()], |row| Ok((named(row, "id")?, row.get::<_, String>("stamp")?)))?;
        sessions.sort_by_cached_key(|(_, stamp)| std::cmp::Reverse(memcore::files::stamp_time(stamp)));
        Ok(sessions.into_iter().map(|(id, _)| id).collect())
    }

    /// Returns a value that changes when a session of the project ends or is imported.
    pub fn ended_sessions_stamp(&self, project: &Project) -> Result<String> {
        self.value(
            "SELECT count(*) || ' ' || max(active_at) FROM sessions WHERE project_key = ? AND ended",
            [project.key()],
        )
    }

    /// Lists the projects that had a session most recently.
    pub fn latest_projects(&self, count: usize) -> Result<Vec<Project>> {
        let sql = "SELECT project, max(active_at) FROM sessions GROUP BY project_key ORDER BY 2 DESC LIMIT ?";
        self.all(sql, [count], |row| json(row, "project"))
    }

    /// Lists the projects that have sessions, each as its latest session saw it.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.all("SELECT project, max(active_at) FROM sessions GROUP BY project_key", [], |row| {
            json(row, "project")
        })
    }

    /// Lists the sessions from before this time that have turns and no work waiting, oldest first.
    pub fn idle_sessions(&self, before: Time) -> Result<Vec<SessionId>> {
        let is_idle = "NOT watched AND id NOT IN (SELECT session FROM jobs)";
        let sql = format!(
            "SELECT id FROM sessions WHERE active_at < ? AND {is_idle} AND {HAS_TURNS} ORDER BY active_at"
        );
        self.all(&sql, [before], |row| named(row, "id"))
    }

    /// Lists the project's sessions that have turns for a backfill, oldest first.
    pub fn sessions_to_backfill(&self, project: &Project) -> Result<Vec<Session>> {
        let sql = "SELECT * FROM sessions WHERE project_key = ? AND old_seq > 0 AND NOT opted_out ORDER BY active_at";
        self.all(sql, [project.key()], read_session)
    }

    /// Counts the project's sessions that have turns which are not forgotten.
    pub fn searchable_sessions(&self, project: &Project) -> Result<usize> {
        let sql = "SELECT count(*) FROM sessions WHERE project_key = ? AND EXISTS
                   (SELECT 1 FROM turns WHERE session = sessions.id AND id NOT IN (SELECT id FROM forgotten_turns))";
        self.value(sql, [project.key()])
    }

    pub fn sessions_with_text(&self) -> Result<usize> {
        self.value(&format!("SELECT count(*) FROM sessions WHERE {HAS_TURNS}"), [])
    }
}
