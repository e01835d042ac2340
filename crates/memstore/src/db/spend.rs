//! Records model calls, and the pauses after those that failed.

use chrono::TimeDelta;
use memcore::{Time, local_date};
use rusqlite::{Row, params};
use serde::Serialize;

use super::Store;
use super::columns::name_of;
use crate::Result;

const KEEP_CALLS: TimeDelta = TimeDelta::days(400);

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Usage {
    pub calls: u32,
    pub usd: f64,
    pub bytes_sent: u64,
}

pub struct DayUsage {
    pub all: Usage,
    pub besides_notes: Usage,
    pub unattended: Usage,
}

pub struct Pause {
    pub failures: u32,
    pub failed_at: Time,
    /// Set when the provider has said how long to wait.
    pub until: Option<Time>,
    pub reason: String,
}

impl Store {
    pub fn usage(&self, now: Time) -> Result<DayUsage> {
        self.usage_on(local_date(now))
    }

    pub fn usage_on(&self, day: chrono::NaiveDate) -> Result<DayUsage> {
        let sum = |condition: &str| -> Result<Usage> {
            let sql = format!(
                "SELECT count(*), total(usd), coalesce(sum(bytes), 0) FROM calls WHERE day = ? AND {condition}"
            );
            let usage = self.one(&sql, [day.to_string()], |row| {
                Ok(Usage { calls: row.get(0)?, usd: row.get(1)?, bytes_sent: row.get(2)? })
            })?;
            Ok(usage.unwrap_or_default())
        };
        Ok(DayUsage {
            all: sum("true")?,
            besides_notes: sum("task != 'session_notes'")?,
            unattended: sum("NOT attended")?,
        })
    }

    /// Records a call before it is made, so that one cut short by a crash still counts.
    pub fn start_call(&self, task: impl Serialize, attended: bool, bytes: usize, now: Time) -> Result<i64> {
        self.execute("DELETE FROM calls WHERE day < ?", [day(now - KEEP_CALLS)])?;
        let sql = "INSERT INTO calls (day, task, attended, bytes) VALUES (?, ?, ?, ?) RETURNING id";
        self.value(sql, params![day(now), name_of(task), attended, bytes])
    }

    pub fn finish_call(&self, id: i64, usd: f64) -> Result<()> {
        self.execute("UPDATE calls SET usd = ? WHERE id = ?", params![usd, id]).map(drop)
    }

    pub fn cancel_call(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM calls WHERE id = ?", [id]).map(drop)
    }

    pub fn pause(&self, provider: &str) -> Result<Option<Pause>> {
        let read = |row: &Row| {
            let (failures, failed_at, reason, until) = row.try_into()?;
            Ok(Pause { failures, failed_at, reason, until })
        };
        self.one("SELECT failures, failed_at, reason, until FROM pauses WHERE provider = ?", [provider], read)
    }

    /// Counts a failure, and returns how many calls in a row have now failed.
    pub fn extend_pause(&self, provider: &str, reason: &str, now: Time, until: Option<Time>) -> Result<u32> {
        self.value(
            "INSERT INTO pauses VALUES (?1, 1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET failures = failures + 1, failed_at = ?2, reason = ?3, until = ?4
             RETURNING failures",
            params![provider, now, reason, until],
        )
    }

    /// Ends the pause, and returns whether there was one.
    pub fn end_pause(&self, provider: &str) -> Result<bool> {
        Ok(self.execute("DELETE FROM pauses WHERE provider = ?", [provider])? > 0)
    }
}

fn day(time: Time) -> String {
    local_date(time).to_string()
}
