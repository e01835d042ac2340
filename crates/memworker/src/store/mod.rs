//! `state.db`. All SQL lives here, one file for each group of tables.

mod changes;
mod columns;
mod history;
mod jobs;
mod ledger;
mod rescue;
mod salvage;
mod sessions;
mod sharing;
mod spend;
mod turns;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memcore::files::{self, Lock};
use memcore::{Layout, Time};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};

pub(crate) use changes::StoredChange;
pub(crate) use history::{Marks, StoredTurn};
pub(crate) use jobs::{Job, Span, Work};
pub use rescue::database_damage;
pub(crate) use sessions::Session;
pub(crate) use spend::{DayUsage, Pause, Usage};
pub(crate) use turns::Forgetting;

use crate::{Error, Result};
use columns::{Json, json, name_of, named};

/// A released file is frozen: the schema moves forward by adding one.
const MIGRATIONS: [&str; 2] =
    [include_str!("../../migrations/001_initial.sql"), include_str!("../../migrations/002_sharing.sql")];
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    inode: u64,
}

impl Store {
    pub fn open(layout: &Layout, now: Time) -> Result<Self> {
        // SQLite does not wait for others while it switches a new file to WAL.
        let _opening = Lock::wait(&layout.lock("open"))?;
        let path = layout.database();
        rescue::resume(layout, now)?;
        match Self::open_file(&path) {
            Err(Error::DamagedDatabase(_)) => {
                rescue::replace(layout, now)?;
                Self::open_file(&path)
            }
            opened => opened,
        }
    }

    fn open_file(path: &Path) -> Result<Self> {
        // SQLite gives its side files the mode of this one.
        let inode = files::open_private(path)?.metadata()?.ino();
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        let version: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let missing = MIGRATIONS.get(version..).ok_or_else(|| Error::NewerDatabase(path.to_owned()))?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000",
        )?;
        let store = Self { connection, path: path.to_owned(), inode };
        for (migration, version) in missing.iter().zip(version + 1..) {
            store.atomically(|| {
                store.connection.execute_batch(migration)?;
                Ok(store.connection.pragma_update(None, "user_version", version)?)
            })?;
        }
        Ok(store)
    }

    /// Fails once any process has met damage. What is stored here from then on may never be read.
    pub fn ensure_sound(&self) -> Result<()> {
        let is_replaced = self.path.metadata().is_ok_and(|file| file.ino() != self.inode);
        if is_replaced || rescue::is_requested(&self.path) {
            return Err(Error::DamagedDatabase("an earlier query found that".into()));
        }
        Ok(())
    }

    /// Damage in the middle of the file shows only when a query gets there.
    fn noting_damage<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let result = query(&self.connection).map_err(Error::from);
        if matches!(result, Err(Error::DamagedDatabase(_))) {
            rescue::request(&self.path)?;
        }
        result
    }

    /// Runs `work` in one transaction, or as part of the one that is open.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = work()?;
        self.noting_damage(|_| transaction.commit())?;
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
        self.noting_damage(|connection| connection.prepare_cached(sql)?.execute(parameters))
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.noting_damage(|connection| {
            connection.prepare_cached(sql)?.query_map(parameters, read)?.collect()
        })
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
