//! `state.db`. All SQL lives here, one file for each group of tables.

mod changes;
mod history;
mod jobs;
mod ledger;
mod sessions;
mod spend;
mod turns;

use std::path::Path;
use std::time::Duration;

use memcore::files::{self, Lock};
use memcore::notice::Subject;
use memcore::{Layout, Time};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, Params, Row, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use changes::StoredChange;
pub(crate) use history::{Marks, StoredTurn};
pub use jobs::{Job, Span, Work};

pub(crate) use sessions::Session;
pub use spend::Usage;
pub(crate) use spend::{DayUsage, Pause};
pub(crate) use turns::Forgetting;

use crate::{Error, Result};

/// A released file is frozen: the schema moves forward by adding one.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/001_initial.sql")];
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Store {
    connection: Connection,
}

impl Store {
    pub fn open(layout: &Layout, now: Time) -> Result<Self> {
        // SQLite does not wait for others while it switches a new file to WAL.
        let _opening = Lock::wait(&layout.lock("open"))?;
        let path = layout.database();
        match Self::open_file(&path) {
            Err(Error::Database(error))
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
                ) =>
            {
                set_aside(layout, now)?;
                Self::open_file(&path)
            }
            opened => opened,
        }
    }

    fn open_file(path: &Path) -> Result<Self> {
        // SQLite gives its side files the mode of this one.
        drop(files::open_private(path)?);
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        let version: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let missing = MIGRATIONS.get(version..).ok_or_else(|| Error::NewerDatabase(path.to_owned()))?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000",
        )?;
        let store = Self { connection };
        for (migration, version) in missing.iter().zip(version + 1..) {
            store.atomically(|| {
                store.connection.execute_batch(migration)?;
                Ok(store.connection.pragma_update(None, "user_version", version)?)
            })?;
        }
        Ok(store)
    }

    /// Runs `work` in one transaction, or as part of the one that is open.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Runs `work` and then takes back all that it stored.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _rolled_back_on_drop =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        work()
    }

    /// Deleted text is overwritten in the database itself, but lingers in the write-ahead log, and in the
    /// search index until its next update sees this count.
    pub fn scrub(&self) -> Result<()> {
        self.set_counter(None, history::ERASURES, self.counter(None, history::ERASURES)? + 1)?;
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(parameters)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }

    fn one<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.pop())
    }

    fn value<T: FromSql + Default>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self.one(sql, parameters, |row| row.get::<_, Option<T>>(0))?.flatten().unwrap_or_default())
    }
}

fn set_aside(layout: &Layout, now: Time) -> Result<()> {
    let kept = format!("state.damaged-{}.db", now.format("%Y%m%d-%H%M%S"));
    for side in ["-wal", "-shm", ""] {
        let renamed = fs_err::rename(
            layout.data().join(format!("state.db{side}")),
            layout.data().join(format!("{kept}{side}")),
        );
        files::if_present(renamed)?;
    }
    let message =
        format!("memcore's state.db was damaged and is kept as {kept}. Your memory files are not affected.");
    memcore::log::write(layout, now, &message);
    Ok(Subject::general("database").post(layout, &message)?)
}

/// A column that holds a value as JSON.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0);
        json.map(ToSqlOutput::from).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Reads a text column as a type that serde makes from a string, such as an id or an enum.
fn named<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let name = serde_json::Value::String(row.get(column)?);
    serde_json::from_value(name).map_err(|error| FromSqlError::other(error).into())
}

fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
