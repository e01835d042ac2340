//! Copies the rows that can still be read from a damaged database.

use std::path::Path;

use memcore::Time;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, params_from_iter};

use super::{Store, changes, jobs, json, sessions, turns};
use crate::edit::{Effects, Record};
use crate::{Error, Result};

/// A counter: nothing said before this time, in milliseconds, is taken in from a transcript.
pub(super) const CLOSED_BEFORE: &str = "closed before";
/// These say what was forgotten, purged or opted out.
const PRIVACY_TABLES: [&str; 3] = ["sessions", "forgettings", "erased_records"];
const TABLES: &str =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'revisions')";

pub(super) fn is_sound(path: &Path) -> bool {
    let check = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        let mut is_sound = verdict == "ok";
        for table in connection.prepare(TABLES)?.query_map([], |row| row.get::<_, String>(0))? {
            is_sound = is_sound && read_rows(&connection, &table?, "", |_| Ok(true))?;
        }
        Ok::<_, Error>(is_sound)
    };
    check().unwrap_or(false)
}

impl Store {
    /// Fills this new database. Where it is no longer known what the user wanted kept out, all that the
    /// damaged one may have known of stays out.
    pub(super) fn salvage(&self, damaged: &Path, last_written: Time) -> Result<()> {
        let damaged = Connection::open_with_flags(damaged, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // This lets SQLite read a file that is shorter than its header says.
        let _ = damaged.execute_batch("PRAGMA writable_schema = ON");
        let mut incomplete = Vec::new();
        for table in self.all(TABLES, [], |row| row.get::<_, String>(0))? {
            if !read_rows(&damaged, &table, "", |row| self.copy(&table, row))? {
                // A scan stops at a damaged page, so come at that from the other end too.
                read_rows(&damaged, &table, "ORDER BY rowid DESC", |row| self.copy(&table, row))?;
                incomplete.push(table);
            }
        }
        if incomplete.iter().any(|table| PRIVACY_TABLES.contains(&table.as_str())) {
            self.set_counter(None, CLOSED_BEFORE, last_written.timestamp_millis())?;
        }
        let may_be_forgotten = incomplete.iter().any(|table| table == "forgettings");
        self.execute(
            "DELETE FROM turns WHERE ? OR session NOT IN (SELECT id FROM sessions)",
            [may_be_forgotten],
        )?;
        // This table has no key, so both scans may have brought a row.
        let sql =
            "DELETE FROM forgettings WHERE rowid NOT IN (SELECT min(rowid) FROM forgettings GROUP BY change)";
        self.execute(sql, []).map(drop)
    }

    /// Returns whether the row fits the table. A row that is there already stays, and so the new database
    /// keeps its own identity, which has the index built again.
    fn copy(&self, table: &str, row: &Row) -> Result<bool> {
        let values: Vec<_> = values(row).map(ToSqlOutput::Borrowed).collect();
        let sql = format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; values.len()].join(", "));
        let Ok(mut insert) = self.connection.prepare_cached(&sql) else { return Ok(false) };
        match insert.execute(params_from_iter(values)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => Ok(false),
            inserted => Ok(inserted.map(|_| true)?),
        }
    }
}

/// Returns whether every row was read and taken.
fn read_rows(
    connection: &Connection,
    table: &str,
    order: &str,
    take: impl Fn(&Row) -> Result<bool>,
) -> Result<bool> {
    let Ok(mut select) = connection.prepare(&format!("SELECT * FROM {table} {order}")) else {
        return Ok(false);
    };
    let (mut rows, mut is_whole) = (select.raw_query(), true);
    loop {
        match rows.next() {
            Ok(Some(row)) => is_whole &= decodes(table, row) && take(row)?,
            Ok(None) => return Ok(is_whole),
            Err(_) => return Ok(false),
        }
    }
}

/// SQLite has no checksums, so damage inside a value shows only here.
fn decodes(table: &str, row: &Row) -> bool {
    values(row).all(|value| !matches!(value, ValueRef::Text(text) if str::from_utf8(text).is_err()))
        && match table {
            "sessions" => sessions::read_session(row).is_ok() && json::<Vec<String>>(row, "blockers").is_ok(),
            "turns" => turns::read_turn(row).is_ok(),
            "jobs" => jobs::read_job(row).is_ok(),
            "changes" => changes::read_change(row).is_ok() && json::<Effects>(row, "effects").is_ok(),
            "entries" => json::<Record>(row, "record").is_ok(),
            "pauses" => row.get::<_, Time>("failed_at").is_ok(),
            "shared_projects" => super::sharing::read_shared_project(row).is_ok(),
            "pushes" => json::<crate::sharing::Push>(row, "push").is_ok(),
            _ => true,
        }
}

fn values<'a>(row: &'a Row) -> impl Iterator<Item = ValueRef<'a>> {
    (0..).map_while(|column: usize| row.get_ref(column).ok())
}
