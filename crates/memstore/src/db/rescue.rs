//! Puts a sound database in the place of a damaged one, which is kept. The caller holds the opening lock.
//!
//! The new file is finished under another name first, so a crash at any step only has the next run go on. So does
//! a process that still has the damaged file open on Windows, where it cannot be renamed until that one lets go.

use std::path::{Path, PathBuf};

use memcore::notice::Subject;
use memcore::{Layout, Time, files};
use rusqlite::{Connection, OpenFlags};

use super::salvage::{self, NewerRows};
use super::store::{Store, suspect_marker};
use crate::Result;

const UNFINISHED: &str = "rescuing";
const FINISHED: &str = "rescued";
/// The database comes last, so that its log is never left beside another one.
const PARTS: [&str; 4] = ["-journal", "-wal", "-shm", ""];

/// Does what an earlier process asked for, or began.
pub(super) fn resume(layout: &Layout, now: Time) -> Result<()> {
    let database = layout.database();
    if database.with_extension(FINISHED).exists() {
        swap(layout, now)
    } else if !suspect_marker(&database).exists() {
        Ok(())
    } else if !database.exists() || salvage::is_sound(&database, NewerRows::Keep) {
        // Otherwise a fault of our own would leave a copy of the database at every run.
        Ok(files::remove_if_present(&suspect_marker(&database))?)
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
    files::rename(&unfinished, &database.with_extension(FINISHED))?;
    swap(layout, now)
}

fn swap(layout: &Layout, now: Time) -> Result<()> {
    let database = layout.database();
    if database.exists() {
        let time = now.format("%Y%m%d-%H%M%S");
        let mut names = (1..).map(|number| database.with_extension(format!("damaged-{time}-{number}.db")));
        let kept = names.find(|name| !name.exists()).unwrap_or_default();
        let message = format!(
            "memcore's state.db was damaged and is kept as {}. Everything that could be read was copied to a new one. \
             Your memory files are not affected.",
            kept.display()
        );
        memcore::log::write(layout, now, &message);
        Subject::general("database").post(layout, &message)?;
        for ending in PARTS {
            files::if_present(files::rename(&part(&database, ending), &part(&kept, ending)))?;
        }
    }
    files::remove_if_present(&suspect_marker(&database))?;
    Ok(files::rename(&database.with_extension(FINISHED), &database)?)
}

pub(super) fn part(database: &Path, ending: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(ending);
    path.into()
}
