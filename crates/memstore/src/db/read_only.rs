//! Reads `state.db` where nothing beside it can be written, as in Claude Code's Bash sandbox.

use std::path::Path;

use memcore::files::Lock;
use memcore::{Layout, Time};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::salvage::{self, NewerRows};
use super::{BUSY_TIMEOUT, MIGRATIONS, Store, rescue, schema_version};
use crate::{Error, Result};

/// Marks a store whose database cannot be changed.
#[derive(Default)]
pub(super) struct ReadOnly {
    /// Keeps other processes from opening a database that we read without SQLite's locks.
    _opening: Option<Lock>,
}

impl Store {
    /// A database that is missing, outdated or damaged is read through a private copy that is none of these.
    pub fn open_read_only(layout: &Layout, now: Time) -> Result<Self> {
        let path = layout.database();
        if path.exists() && !rescue::is_requested(&path) {
            let (connection, read_only) = connect(layout)?;
            match schema_version(&connection, &path) {
                Ok(version) if version == MIGRATIONS.len() => {
                    return Ok(Self::reading(connection, &path, read_only));
                }
                Ok(_) | Err(Error::DamagedDatabase(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let copy = Self::private_copy(layout, now)?;
        copy.connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(copy)
    }

    /// It can be written, and is gone when it is dropped.
    pub fn private_copy(layout: &Layout, now: Time) -> Result<Self> {
        let path = layout.database();
        // With no name, SQLite keeps a database in memory, and in a nameless file once it is large.
        let copy = Self::reading(Connection::open("")?, &path, ReadOnly::default());
        if path.exists() {
            let (original, _read_only) = connect(layout)?;
            salvage::copy(&original, &path, &copy, now, NewerRows::Keep)?;
        }
        copy.migrate(MIGRATIONS.len())?;
        Ok(copy)
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only.is_some()
    }

    fn reading(connection: Connection, path: &Path, read_only: ReadOnly) -> Self {
        Self { connection, path: path.to_owned(), inode: 0, read_only: Some(read_only) }
    }
}

/// SQLite can share the database with a writer only through side files, which it cannot make here. They are
/// missing only while no process has the database open, and then the opening lock keeps it that way.
pub(super) fn connect(layout: &Layout) -> Result<(Connection, ReadOnly)> {
    let opening = Lock::wait_shared(&layout.lock("open"))?;
    let path = layout.database();
    let has_log = || rescue::part(&path, "-wal").exists();
    if has_log() {
        let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // This takes the lock that keeps the side files there. The last writer may have just removed them.
        let first_read = connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
        let code = first_read.err().and_then(|error| error.sqlite_error_code());
        if has_log() || !matches!(code, Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)) {
            return Ok((connection, ReadOnly::default()));
        }
    }
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    Ok((connection, ReadOnly { _opening: Some(opening) }))
}
