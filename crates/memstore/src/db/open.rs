//! Opens `state.db`: to write, to read in a read-only folder, or to check it.

use std::io::ErrorKind;
use std::path::Path;

use memcore::files::{self, Lock};
use memcore::{Layout, Time};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::rescue;
use super::salvage::{self, NewerRows};
use super::store::{BUSY_TIMEOUT, MIGRATIONS, ReadOnly, Store, schema_version, suspect_marker};
use crate::{Error, Result};

impl Store {
    /// Opens the database, after migrating or rescuing it if it needs that.
    pub fn open(layout: &Layout, now: Time) -> Result<Self> {
        let _opening = lock_opening(layout)?;
        let path = layout.database();
        rescue::resume(layout, now)?;
        match Self::open_file(&path) {
            Err(Error::DamagedDatabase(_)) => {
                rescue::replace(layout, now, NewerRows::Keep)?;
                Self::open_file(&path)
            }
            opened => opened,
        }
    }

    fn open_file(path: &Path) -> Result<Self> {
        let store = Self::connect(path)?;
        store.migrate(MIGRATIONS.len())?;
        Ok(store)
    }

    /// Opens the database where nothing beside it can be written, as in Claude Code's Bash sandbox.
    /// One that is missing, outdated or damaged is read through a private copy that is none of these.
    pub fn open_read_only(layout: &Layout, now: Time) -> Result<Self> {
        let path = layout.database();
        if path.exists() && !suspect_marker(&path).exists() {
            let (connection, read_only) = connect_read_only(layout)?;
            match schema_version(&connection, &path) {
                Ok(version) if version == MIGRATIONS.len() => {
                    return Ok(Self::read_only(connection, &path, read_only));
                }
                Ok(_) | Err(Error::DamagedDatabase(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let copy = Self::private_copy(layout, now)?;
        copy.connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(copy)
    }

    /// Makes a copy that can be written, and is gone when it is dropped.
    pub fn private_copy(layout: &Layout, now: Time) -> Result<Self> {
        let path = layout.database();
        // With no name, SQLite keeps a database in memory, and in a nameless file once it is large.
        let copy = Self::read_only(Connection::open("")?, &path, ReadOnly::default());
        if path.exists() {
            let (original, _read_only) = connect_read_only(layout)?;
            salvage::copy(&original, &path, &copy, now, NewerRows::Keep)?;
        }
        copy.migrate(MIGRATIONS.len())?;
        Ok(copy)
    }
}

/// SQLite can share the database with a writer only through side files, which it cannot make here. They are
/// missing only while no process has the database open, and then the opening lock keeps it that way.
fn connect_read_only(layout: &Layout) -> Result<(Connection, ReadOnly)> {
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

/// Returns what SQLite finds wrong with `state.db`. Ask before `Context::open`, which replaces an unreadable file.
pub fn database_damage(layout: &Layout) -> Option<String> {
    let database = layout.database();
    if !database.exists() {
        return None;
    }
    let check =
        |connection: &Connection| connection.pragma_query_value(None, "quick_check", |row| row.get(0));
    let checked = if matches!(lock_opening(layout), Err(Error::ReadOnly)) {
        let (connection, _read_only) = connect_read_only(layout).ok()?;
        check(&connection)
    } else {
        Connection::open_with_flags(&database, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|opened| check(&opened))
    };
    let verdict: String = checked.unwrap_or_else(|error| error.to_string());
    if verdict == "ok" {
        return None;
    }
    // This makes the next command check it too, and rescue it.
    let _ = files::open_private(&suspect_marker(&database));
    Some(verdict)
}

/// Replaces the database if anything in it cannot be read, for a user who knows that no newer memcore wrote it.
pub fn rescue_database(layout: &Layout, now: Time) -> Result<()> {
    let _opening = lock_opening(layout)?;
    rescue::resume(layout, now)?;
    let database = layout.database();
    if database.exists() && !salvage::is_sound(&database, NewerRows::Drop) {
        rescue::replace(layout, now, NewerRows::Drop)?;
    }
    Ok(())
}

/// SQLite does not wait for others while it switches a new file to WAL. As the first write of any command,
/// this is also where a read-only folder shows.
fn lock_opening(layout: &Layout) -> Result<Lock> {
    Lock::wait(&layout.lock("open")).map_err(|error| match error.kind() {
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => Error::ReadOnly,
        _ => error.into(),
    })
}
