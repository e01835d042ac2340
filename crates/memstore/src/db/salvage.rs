//! Copies the rows that can still be read from a damaged database.

use std::collections::BTreeSet;
use std::path::Path;

use memcore::Time;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, params_from_iter};

use super::columns::json;
use super::store::{MIGRATIONS, schema_version};
use super::{Record, Store, WriteSet, changes, jobs, sessions, turns};
use crate::error::is_newer;
use crate::{Error, Result};

/// These say what was forgotten, purged or opted out.
const PRIVACY_TABLES: [&str; 3] = ["sessions", "forgettings", "erased_records"];
const TABLES: &str =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'revisions')";

/// What becomes of rows that look as if a newer memcore wrote them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NewerRows {
    Keep,
    Drop,
}

pub(super) fn is_sound(path: &Path, newer: NewerRows) -> bool {
    let check = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        // Our readers fit only the current schema. An older one is judged again after its migration.
        let is_current = schema_version(&connection, path)? == MIGRATIONS.len();
        let mut is_sound = verdict == "ok";
        for table in connection.prepare(TABLES)?.query_map([], |row| row.get::<_, String>(0))? {
            let table = table?;
            let is_intact = |row: &Row| Ok(!is_current || !is_damaged(&table, row, newer));
            is_sound = is_sound && read_rows(&connection, &table, "", is_intact)?;
        }
        Ok::<_, Error>(is_sound)
    };
    check().unwrap_or(false)
}

/// Fills an empty store from the damaged database. The rows are copied into the schema that they were written
/// for and then migrated, as they would have been without the damage.
pub(super) fn copy(
    damaged: &Connection,
    from: &Path,
    store: &Store,
    last_written: Time,
    newer: NewerRows,
) -> Result<()> {
    // This lets SQLite read a file that is shorter than its header says.
    let _ = damaged.execute_batch("PRAGMA writable_schema = ON");
    let version = match schema_version(damaged, from) {
        Err(newer @ Error::NewerDatabase(_)) => return Err(newer),
        Ok(0) | Err(_) => MIGRATIONS.len(),
        Ok(version) => version,
    };
    store.transaction(|| {
        store.migrate(version)?;
        let mut incomplete = store.copy_tables(damaged)?;
        store.migrate(MIGRATIONS.len())?;
        incomplete.extend(store.drop_damaged_rows(newer)?);
        store.keep_possibly_forgotten_out(&incomplete, last_written)
    })
}

impl Store {
    /// Returns the tables that lost rows.
    fn copy_tables(&self, damaged: &Connection) -> Result<BTreeSet<String>> {
        let mut incomplete = BTreeSet::new();
        for table in self.all(TABLES, [], |row| row.get::<_, String>(0))? {
            if !read_rows(damaged, &table, "", |row| self.copy_row(&table, row))? {
                // A scan stops at a damaged page, so come at that from the other end too.
                read_rows(damaged, &table, "ORDER BY rowid DESC", |row| self.copy_row(&table, row))?;
                incomplete.insert(table);
            }
        }
        Ok(incomplete)
    }

    /// Returns the tables that lost rows.
    fn drop_damaged_rows(&self, newer: NewerRows) -> Result<BTreeSet<String>> {
        let mut incomplete = BTreeSet::new();
        let with_row_ids = format!("{TABLES} AND name IN (SELECT name FROM pragma_table_list WHERE NOT wr)");
        for table in self.all(&with_row_ids, [], |row| row.get::<_, String>(0))? {
            let id_if_damaged =
                |row: &Row| is_damaged(&table, row, newer).then(|| row.get("row_id")).transpose();
            let ids: Vec<Option<i64>> =
                self.all(&format!("SELECT *, rowid AS row_id FROM {table}"), [], id_if_damaged)?;
            for id in ids.into_iter().flatten() {
                self.execute(&format!("DELETE FROM {table} WHERE rowid = ?"), [id])?;
                incomplete.insert(table.clone());
            }
        }
        Ok(incomplete)
    }

    /// Where it is no longer known what the user wanted kept out, all that the damaged database may have
    /// known of stays out.
    fn keep_possibly_forgotten_out(&self, incomplete: &BTreeSet<String>, last_written: Time) -> Result<()> {
        if incomplete.iter().any(|table| PRIVACY_TABLES.contains(&table.as_str())) {
            self.set_property(None, &turns::CLOSED_BEFORE, last_written)?;
        }
        let may_be_forgotten = incomplete.contains("forgettings");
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
    fn copy_row(&self, table: &str, row: &Row) -> Result<bool> {
        let values: Vec<_> = values(row).collect();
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
            Ok(Some(row)) => is_whole &= is_unicode(row) && take(row)?,
            Ok(None) => return Ok(is_whole),
            Err(_) => return Ok(false),
        }
    }
}

fn is_unicode(row: &Row) -> bool {
    values(row).all(|value| !matches!(value, ValueRef::Text(text) if str::from_utf8(text).is_err()))
}

/// SQLite has no checksums, so damage inside a value shows only when the value is decoded.
fn is_damaged(table: &str, row: &Row, newer: NewerRows) -> bool {
    decode(table, row).is_err_and(|error| newer == NewerRows::Drop || !is_newer(&error))
}

fn decode(table: &str, row: &Row) -> rusqlite::Result<()> {
    match table {
        "sessions" => sessions::read_session(row).and(json::<Vec<String>>(row, "blockers")).map(drop),
        "turns" => super::conversations::read_turn(row).map(drop),
        "jobs" => jobs::read_job(row).map(drop),
        "changes" => changes::read_change(row).and(json::<WriteSet>(row, "effects")).map(drop),
        "entries" => json::<Record>(row, "record").map(drop),
        "proposals" => json::<super::Proposal>(row, "proposal").map(drop),
        "properties" => json::<serde::de::IgnoredAny>(row, "value").map(drop),
        "identities" => super::identities::read_place(row).map(drop),
        "sync_states" => json::<serde::de::IgnoredAny>(row, "state").map(drop),
        "pauses" => row.get::<_, Time>("failed_at").map(drop),
        "shared_projects" => super::sharing::read_shared_project(row).map(drop),
        "pushes" => json::<super::Push>(row, "push").map(drop),
        _ => Ok(()),
    }
}

fn values<'a>(row: &'a Row) -> impl Iterator<Item = ValueRef<'a>> {
    (0..).map_while(|column: usize| row.get_ref(column).ok())
}
