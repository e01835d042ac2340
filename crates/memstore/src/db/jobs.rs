//! Stores the queue. A job's row exists until its work is done.

use std::collections::BTreeMap;
use std::fmt;

use memcore::memory::Scope;
use memcore::{Project, SessionId, Time};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{Json, json, named};
use super::{Session, Store};
use crate::Result;

/// The ids given to jobs and changes so far, and the jobs in the queue.
pub type WorkCounts = (i64, i64);

/// A range of turns by their `seq`, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub first: u64,
    pub last: u64,
    /// For one turn that is larger than a chunk: the characters of it that this span takes.
    pub slice: Option<(usize, usize)>,
}

impl Span {
    pub fn after(seq: u64) -> Self {
        Self { first: seq + 1, last: i64::MAX.unsigned_abs(), slice: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    SessionNotes,
    Learn(Span),
    CleanUp(Scope),
    Maintain(MaintenanceTask),
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: i64,
    pub work: JobKind,
    /// The session whose text this is, or whose activity made a clean-up due.
    pub session: SessionId,
    pub project: Project,
    pub provider: String,
    pub attended: bool,
    /// Whether the text is from before memcore followed the session.
    pub backfill: bool,
    pub attempts: u32,
    pub failed_at: Option<Time>,
    pub error: Option<String>,
    pub condensed: Option<BTreeMap<String, String>>,
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.work {
            JobKind::SessionNotes => write!(formatter, "session memory of {}", self.session.short()),
            JobKind::Learn(_) => write!(formatter, "learning from session {}", self.session.short()),
            JobKind::CleanUp(scope) => write!(formatter, "clean-up of {} memory", scope.name()),
            JobKind::Maintain(task) => formatter.write_str(task.name()),
        }?;
        write!(formatter, " in {}", self.project.name())
    }
}

impl Store {
    /// Queuing the same work again changes nothing, so new input never resets a back-off.
    pub fn queue(&self, session: &Session, work: JobKind) -> Result<()> {
        let backfill = matches!(work, JobKind::Learn(span) if span.last <= session.old_seq);
        let sql = "INSERT OR IGNORE INTO jobs (work, session, project, provider, attended, backfill)
                   VALUES (?, ?, ?, ?, ?, ?)";
        let Session { id, project, provider, attended, .. } = session;
        self.execute(sql, params![Json(work), id.as_str(), Json(project), provider, attended, backfill])?;
        Ok(())
    }

    /// Lists the jobs in the order in which they should run.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let mut jobs = self.all("SELECT * FROM jobs ORDER BY id", [], read_job)?;
        jobs.sort_by_key(|job| match job.work {
            JobKind::SessionNotes => 0,
            JobKind::Learn(_) if job.backfill => 3,
            JobKind::Learn(_) if job.attended => 1,
            JobKind::Learn(_) => 2,
            JobKind::CleanUp(_) => 4,
            JobKind::Maintain(_) => 5,
        });
        Ok(jobs)
    }

    pub fn job(&self, id: i64) -> Result<Option<Job>> {
        self.one("SELECT * FROM jobs WHERE id = ?", [id], read_job)
    }

    /// Returns a value that changes when any process queues or finishes a job, or changes memory.
    pub fn work_done(&self) -> Result<WorkCounts> {
        let sql = "SELECT (SELECT sum(seq) FROM sqlite_sequence WHERE name IN ('jobs', 'changes')), count(*) FROM jobs";
        let counts =
            self.one(sql, [], |row| Ok((row.get::<_, Option<i64>>(0)?.unwrap_or(0), row.get(1)?)))?;
        Ok(counts.unwrap_or_default())
    }

    pub fn finish_job(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM jobs WHERE id = ?", [id]).map(drop)
    }

    pub fn drop_jobs(&self, session: &SessionId) -> Result<()> {
        self.execute("DELETE FROM jobs WHERE session = ?", [session.as_str()]).map(drop)
    }

    pub fn record_failure(&self, id: i64, attempts: u32, error: &str, now: Time) -> Result<()> {
        let sql = "UPDATE jobs SET attempts = ?, failed_at = ?, error = ? WHERE id = ?";
        self.execute(sql, params![attempts, now, error, id]).map(drop)
    }

    /// Records a failure that was the provider's, and so does not count as an attempt.
    pub fn record_provider_failure(&self, id: i64, now: Time) -> Result<()> {
        self.execute("UPDATE jobs SET failed_at = ? WHERE id = ?", params![now, id]).map(drop)
    }

    pub fn keep_condensed(&self, id: i64, replies: &BTreeMap<String, String>) -> Result<()> {
        self.execute("UPDATE jobs SET condensed = ? WHERE id = ?", params![Json(replies), id]).map(drop)
    }

    pub fn drop_condensed(&self) -> Result<()> {
        self.execute("UPDATE jobs SET condensed = NULL", []).map(drop)
    }
}

pub(super) fn read_job(row: &Row) -> rusqlite::Result<Job> {
    Ok(Job {
        id: row.get("id")?,
        work: json(row, "work")?,
        session: named(row, "session")?,
        project: json(row, "project")?,
        provider: row.get("provider")?,
        attended: row.get("attended")?,
        backfill: row.get("backfill")?,
        attempts: row.get("attempts")?,
        failed_at: row.get("failed_at")?,
        error: row.get("error")?,
        condensed: row.get::<_, Option<Json<_>>>("condensed")?.map(|Json(replies)| replies),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaintenanceTask {
    ProjectReview,
    UserProfile,
    Skills,
}

impl MaintenanceTask {
    pub const ALL: [Self; 3] = [Self::ProjectReview, Self::UserProfile, Self::Skills];

    pub fn name(self) -> &'static str {
        ["project review", "user profile", "skill distillation"][self as usize]
    }
}
