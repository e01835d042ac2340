//! Puts a sound database in the place of a damaged one, which is kept. The caller holds the opening lock.
//!
//! The new file is finished under another name first, so a crash at any step only has the next run go on.

use std::path::{Path, PathBuf};

use memcore::notice::Subject;
use memcore::{Layout, Time, files};
use rusqlite::{Connection, OpenFlags};

use super::salvage::{self, NewerRows};
use super::{Store, lock_opening, read_only};
use crate::{Error, Result};

const REQUEST: &str = "suspect";
const UNFINISHED: &str = "rescuing";
const FINISHED: &str = "rescued";
/// The database comes last, so that its log is never left beside another one.
const PARTS: [&str; 4] = ["-journal", "-wal", "-shm", ""];

/// What SQLite finds wrong with `state.db`. Ask before `Context::open`, which replaces an unreadable file.
pub fn database_damage(layout: &Layout) -> Option<String> {
    let database = layout.database();
    if !database.exists() {
        return None;
    }
    let check =
        |connection: &Connection| connection.pragma_query_value(None, "quick_check", |row| row.get(0));
    let checked = if matches!(lock_opening(layout), Err(Error::ReadOnly)) {
        let (connection, _read_only) = read_only::connect(layout).ok()?;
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
    let _ = request(&database);
    Some(verdict)
}

/// Replaces the database if anything in it cannot be read, for a user who knows that no newer memcore wrote it.
pub fn rescue_database(layout: &Layout, now: Time) -> Result<()> {
    let _opening = lock_opening(layout)?;
    resume(layout, now)?;
    let database = layout.database();
    if database.exists() && !salvage::is_sound(&database, NewerRows::Drop) {
        replace(layout, now, NewerRows::Drop)?;
    }
    Ok(())
}

pub(super) fn request(database: &Path) -> Result<()> {
    Ok(files::open_private(&database.with_extension(REQUEST)).map(drop)?)
}

pub(super) fn is_requested(database: &Path) -> bool {
    database.with_extension(REQUEST).exists()
}

/// Does what an earlier process asked for, or began.
pub(super) fn resume(layout: &Layout, now: Time) -> Result<()> {
    let database = layout.database();
    if database.with_extension(FINISHED).exists() {
        swap(layout, now)
    } else if !is_requested(&database) {
        Ok(())
    } else if !database.exists() || salvage::is_sound(&database, NewerRows::Keep) {
        // Otherwise a fault of our own would leave a copy of the database at every run.
        Ok(files::remove_if_present(&database.with_extension(REQUEST))?)
    } else {
        replace(layout, now, NewerRows::Keep)
    }
}

pub(super) fn replace(layout: &Layout, now: Time, newer: NewerRows) -> Result<()> {
    let database = layout.database();
    let unfinished = database.with_extension(UNFINISHED);
    PARTS.iter().try_for_each(|ending| files::remove_if_present(&part(&unfinished, ending)))?;
    let modified = |ending: &&str| {
        part(&database, ending).metadata().ok().filter(|file| file.len() > 0)?.modified().ok()
    };
    let last_written = ["", "-wal"].iter().filter_map(modified).max().map_or(now, Time::from).min(now);
    let store = Store::connect(&unfinished)?;
    let damaged = Connection::open_with_flags(&database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    salvage::copy(&damaged, &database, &store, last_written, newer)?;
    drop(damaged);
    // Closing would do this too, but says nothing when it fails.
    store.connection.execute_batch("PRAGMA journal_mode = DELETE")?;
    drop(store);
    fs_err::rename(unfinished, database.with_extension(FINISHED))?;
    swap(layout, now)
}

fn swap(layout: &Layout, now: Time) -> Result<()> {
    let database = layout.database();
    if database.exists() {
        let time = now.format("%Y%m%d-%H%M%S");
        let mut names = (1..).map(|number| database.with_extension(format!("damaged-{time}-{number}.db")));
        let kept = names.find(|name| !name.exists()).unwrap_or_default();
        let message = format!(
            "memcore's state.db was damaged and is kept as {}. What could be read of it was carried over. \
             Your memory files are not affected.",
            kept.display()
        );
        memcore::log::write(layout, now, &message);
        Subject::general("database").post(layout, &message)?;
        for ending in PARTS {
            files::if_present(fs_err::rename(part(&database, ending), part(&kept, ending)))?;
        }
    }
    files::remove_if_present(&database.with_extension(REQUEST))?;
    Ok(fs_err::rename(database.with_extension(FINISHED), database)?)
}

pub(super) fn part(database: &Path, ending: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(ending);
    path.into()
}
