//! Gives every test home a time zone in which the test starts at noon, so that no test meets midnight.
//!
//! Shifting the clock would not do, because the times of files would not shift with it. A program on Windows
//! cannot have a time zone of its own, so there a home has the system's.

use std::sync::LazyLock;

use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveDateTime, Timelike, Utc};

static ZONE: LazyLock<FixedOffset> = LazyLock::new(|| zone_with_noon_at(Utc::now()));

/// Returns today's date in a test home.
pub fn today() -> NaiveDate {
    if cfg!(windows) { Local::now().date_naive() } else { Utc::now().with_timezone(&*ZONE).date_naive() }
}

/// Returns the time at which a clock in a test home shows `reading`, such as `2026-03-04 09:30`.
pub fn local_time(reading: &str) -> DateTime<Utc> {
    let reading = NaiveDateTime::parse_from_str(reading, "%Y-%m-%d %H:%M").unwrap();
    if cfg!(windows) {
        reading.and_local_timezone(Local).unwrap().to_utc()
    } else {
        reading.and_local_timezone(*ZONE).unwrap().to_utc()
    }
}

/// Returns the value of `TZ` for a test home. POSIX counts the offset westward.
pub(crate) fn tz_variable() -> String {
    format!("NOON{}", FixedOffset::east_opt(ZONE.utc_minus_local()).unwrap())
}

fn zone_with_noon_at(time: DateTime<Utc>) -> FixedOffset {
    let minutes_since_midnight = (time.num_seconds_from_midnight() / 60) as i32;
    FixedOffset::east_opt((12 * 60 - minutes_since_midnight) * 60).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_noon_at_either_end_of_a_year() {
        for (time, local) in [
            ("2026-12-31T23:59:58Z", "2026-12-31 12:00:58 -11:59"),
            ("2027-01-01T00:00:00Z", "2027-01-01 12:00:00 +12:00"),
        ] {
            let time: DateTime<Utc> = time.parse().unwrap();
            assert_eq!(time.with_timezone(&zone_with_noon_at(time)).to_string(), local);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_program_in_a_home_has_that_zone() {
        let home = crate::Home::new();
        let printed = crate::run(home.program("/bin/date".as_ref()).arg("+%F %H %z")).ok();
        assert_eq!(printed, format!("{} 12 {}\n", today(), ZONE.to_string().replace(':', "")));
    }
}
