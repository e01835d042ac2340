//! Holds the connection to `state.db`, and runs queries and transactions on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use memcore::files::{self, Lock};
use memcore::platform;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};

use crate::{Error, Result};

/// A released file is frozen: the schema moves forward by adding one.
pub(super) const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/001_initial.sql"),
    include_str!("../../migrations/002_sharing.sql"),
    include_str!("../../migrations/003_trust.sql"),
    include_str!("../../migrations/004_properties_and_agents.sql"),
    include_str!("../../migrations/005_titles.sql"),
    include_str!("../../migrations/006_identities_and_sync.sql"),
    include_str!("../../migrations/007_proposals.sql"),
];
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Store {
    pub(super) connection: Connection,
    path: PathBuf,
    file_number: u64,
    read_only: Option<ReadOnly>,
}

/// Marks a store whose database cannot be changed.
#[derive(Default)]
pub(super) struct ReadOnly {
    /// Keeps other processes from opening a database that we read without SQLite's locks.
    pub _opening: Option<Lock>,
}

impl Store {
    pub(super) fn connect(path: &Path) -> Result<Self> {
        path.parent().map(files::create_folder).transpose()?;
        let connection = Connection::open(path)?;
        if fs_err::metadata(path)?.len() == 0 {
            // SQLite gives its side files the mode of this one.
            platform::make_private(path)?;
        }
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        schema_version(&connection, path)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000",
        )?;
        Ok(Self {
            connection,
            path: path.to_owned(),
            file_number: platform::file_number_at(path)?,
            read_only: None,
        })
    }

    pub(super) fn migrate(&self, to_version: usize) -> Result<()> {
        let from_version = schema_version(&self.connection, &self.path)?;
        for (version, migration) in MIGRATIONS[..to_version].iter().enumerate().skip(from_version) {
            self.transaction(|| {
                self.connection.execute_batch(migration)?;
                Ok(self.connection.pragma_update(None, "user_version", version + 1)?)
            })?;
        }
        Ok(())
    }

    /// Wraps a connection that may not change the database itself.
    pub(super) fn read_only(connection: Connection, path: &Path, read_only: ReadOnly) -> Self {
        Self { connection, path: path.to_owned(), file_number: 0, read_only: Some(read_only) }
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only.is_some()
    }

    /// Fails once any process has met damage. What is stored here from then on may never be read.
    pub fn ensure_sound(&self) -> Result<()> {
        let is_replaced = platform::file_number_at(&self.path).is_ok_and(|number| number != self.file_number);
        if !self.is_read_only() && (is_replaced || suspect_marker(&self.path).exists()) {
            return Err(Error::DamagedDatabase("an earlier query found that".into()));
        }
        Ok(())
    }

    /// Damage in the middle of the file shows only when a query gets there.
    pub(super) fn noting_damage<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let result = query(&self.connection).map_err(Error::from);
        if matches!(result, Err(Error::DamagedDatabase(_))) && !self.is_read_only() {
            files::open_private(&suspect_marker(&self.path))?;
        }
        result
    }

    /// Runs `work` in one transaction, or as part of the one that is open.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction_with(work)
    }

    /// Works like `transaction`, for work with an error type of its own.
    pub fn transaction_with<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = self.begin()?;
        let result = work()?;
        self.noting_damage(|_| transaction.commit())?;
        Ok(result)
    }

    /// Runs `work` and then takes back all that it stored.
    pub fn dry_run<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let _rolled_back_on_drop = self.begin()?;
        work()
    }

    fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?)
    }

    pub(super) fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        self.noting_damage(|connection| connection.prepare_cached(sql)?.execute(parameters))
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.noting_damage(|connection| {
            connection.prepare_cached(sql)?.query_map(parameters, read)?.collect()
        })
    }

    pub(super) fn one<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.pop())
    }

    pub(super) fn value<T: FromSql + Default>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self.one(sql, parameters, |row| row.get::<_, Option<T>>(0))?.flatten().unwrap_or_default())
    }
}

/// Returns the file whose presence asks the next process to check the database, and rescue it if need be.
pub(super) fn suspect_marker(database: &Path) -> PathBuf {
    database.with_extension("suspect")
}

/// Refuses a version that this memcore does not know.
pub(super) fn schema_version(connection: &Connection, path: &Path) -> Result<usize> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > MIGRATIONS.len() { Err(Error::NewerDatabase(path.to_owned())) } else { Ok(version) }
}

#[cfg(test)]
mod tests {
    use chrono::{Datelike, NaiveDate};
    use memcore::Time;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_values_that_version_3_kept_as_counters_become_properties() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::connect(&folder.path().join("state.db")).unwrap();
        store.migrate(3).unwrap();
        let time: Time = "2026-03-04T23:59:58.123Z".parse().unwrap();
        let day = NaiveDate::from_ymd_opt(2026, 3, 4).unwrap().num_days_from_ce().into();
        let cases = [
            ("", "history introduced", 1, json!(true)),
            ("", "scrub due", 0, json!(false)),
            ("", "told of account x", 1, json!(true)),
            ("", "history upkeep day", day, json!("2026-03-04")),
            ("", "cap notice day", -1, json!(null)),
            ("", "closed before", time.timestamp_millis(), json!("2026-03-04T23:59:58.123Z")),
            ("", "folder -my input", i64::MAX, json!(i64::MAX)),
            ("shop", "user profile ran at", time.timestamp(), json!("2026-03-04T23:59:58Z")),
            ("shop", "user profile input", 0xabc, json!("000000000000abc")),
            ("shop", "told up to change", 7, json!(7)),
        ];
        let counters = [("", "erasures", 2), ("shop", "refused: pinned entry", 3)];
        for row in cases.iter().map(|(key, name, value, _)| (*key, *name, *value)).chain(counters) {
            store.execute("INSERT INTO counters VALUES (?, ?, ?)", row).unwrap();
        }
        store.migrate(4).unwrap();
        for (key, name, _, expected) in cases {
            let sql = "SELECT value FROM properties WHERE project_key = ? AND name = ?";
            assert_eq!(
                store
                    .one(sql, [key, name], |row| super::super::columns::json::<Value>(row, "value"))
                    .unwrap(),
                Some(expected),
                "{name}"
            );
        }
        let left = store.all("SELECT name FROM counters ORDER BY name", [], |row| row.get::<_, String>(0));
        assert_eq!(left.unwrap(), counters.map(|(_, name, _)| name));
    }

    /// Before 3.51.3, a checkpoint beside a write in another process could corrupt the database.
    #[test]
    fn the_bundled_sqlite_has_the_wal_reset_fix() {
        let version = rusqlite::version_number();
        assert!(version >= 3_051_003, "{}", rusqlite::version());
    }
}
