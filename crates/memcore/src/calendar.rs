//! Times are kept in UTC, but a day is the user's.

use chrono::{Local, NaiveDate, NaiveDateTime};

use crate::Time;

pub fn local_date(time: Time) -> NaiveDate {
    time.with_timezone(&Local).date_naive()
}

/// A reading that summer time repeats is taken the first time, and one that it skips as UTC.
pub fn from_local(reading: NaiveDateTime) -> Time {
    reading.and_local_timezone(Local).earliest().map_or(reading.and_utc(), |time| time.to_utc())
}
