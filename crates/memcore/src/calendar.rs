//! Converts between UTC, in which times are stored, and the user's local time.

use chrono::{Local, NaiveDate, NaiveDateTime};

use crate::Time;

pub fn local_date(time: Time) -> NaiveDate {
    time.with_timezone(&Local).date_naive()
}

/// Converts a local time. If summer time repeats it, the first is taken. If it skips it, it counts as UTC.
pub fn from_local(reading: NaiveDateTime) -> Time {
    reading.and_local_timezone(Local).earliest().map_or(reading.and_utc(), |time| time.to_utc())
}
