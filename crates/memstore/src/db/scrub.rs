//! Gets deleted text out of the database's files.
//!
//! SQLite overwrites it in a new copy of the page. The old copy stays, in the database or in its
//! write-ahead log, until a checkpoint, and any reader can hold that back.

use std::time::Duration;

use super::store::BUSY_TIMEOUT;
use super::{Counter, Property, Store};
use crate::Result;

const SCRUB_DUE: Property<bool> = Property::new("scrub due");
/// Long enough for one of our own readers to finish.
const WAIT_FOR_READERS: Duration = Duration::from_secs(3);

impl Store {
    /// Overwrites deleted text. The search index drops its own copy when its next update sees the count of erasures.
    pub fn scrub(&self) -> Result<()> {
        self.increment(Counter::Erasures)?;
        self.set_property(None, &SCRUB_DUE, true)?;
        self.finish_scrub(true)
    }

    /// Tries again, if a reader has held the last scrub back.
    pub fn finish_scrub(&self, may_wait: bool) -> Result<()> {
        if self.is_scrubbed()? {
            return Ok(());
        }
        self.connection.busy_timeout(if may_wait { WAIT_FOR_READERS } else { Duration::ZERO })?;
        let was_blocked = self.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", []);
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        if was_blocked? { Ok(()) } else { self.set_property(None, &SCRUB_DUE, false).map(drop) }
    }

    pub fn is_scrubbed(&self) -> Result<bool> {
        Ok(self.property(None, &SCRUB_DUE)? != Some(true))
    }

    /// Returns the size of the database without its free pages.
    pub fn used_bytes(&self) -> Result<u64> {
        let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        self.value(sql, [])
    }
}
