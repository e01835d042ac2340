//! Turns dates into terms. An item is indexed under its day, month and year, and a query may name any of them.

use std::ops::Range;

use chrono::{Datelike, Days, Month, Months, NaiveDate, NaiveTime, TimeDelta, Weekday};
use memcore::{Time, from_local, local_date};

/// Returns the date terms under which an item from this time is indexed.
pub(crate) fn terms_of(time: Time) -> [String; 5] {
    let date = local_date(time);
    let (year, month, day) = (date.year(), date.month(), date.day());
    [term(year, month, day), term(year, month, 0), term(year, 0, 0), term(0, month, day), term(0, month, 0)]
}

/// Writes a date as a term. A part that is 0 stands for any year, month or day.
fn term(year: i32, month: u32, day: u32) -> String {
    format!("{year}-{month}-{day}")
}

pub(crate) struct NamedDate {
    pub span: Range<usize>,
    pub terms: Vec<String>,
}

/// Finds `2026-03-04`, `4 March 2026`, `March 4th`, `in May`, `2026`, `yesterday`, `last week` and the like.
pub(crate) fn named_in(query: &str, now: Time) -> Vec<NamedDate> {
    let query = query.to_ascii_lowercase();
    let words: Vec<&str> = query
        .split(|mark: char| !mark.is_ascii_alphanumeric() && mark != '-')
        .filter(|word| !word.is_empty())
        .collect();
    let offset = |word: &str| word.as_ptr().addr() - query.as_ptr().addr();
    let (mut found, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let follows_preposition = at > 0 && ["in", "during", "of", "last", "from"].contains(&words[at - 1]);
        let Some((length, terms)) =
            relative(&words[at..], now).or_else(|| absolute(&words[at..], follows_preposition))
        else {
            at += 1;
            continue;
        };
        let last = words[at + length - 1];
        found.push(NamedDate { span: offset(words[at])..offset(last) + last.len(), terms });
        at += length;
    }
    found
}

/// Parses a calendar date at the start of the words. Returns how many words it took, and its terms.
fn absolute(words: &[&str], follows_preposition: bool) -> Option<(usize, Vec<String>)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |word: &str| word.parse().ok().filter(|year| (1990..2100).contains(year));
    let month = |word: &str| word.parse::<Month>().ok().map(|month| month.number_from_month());
    let day = |word: &str| {
        let number =
            ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        number.parse().ok().filter(|day| (1..=31).contains(day))
    };
    let (length, year, month, day) = match (month(word(0)), day(word(0)), month(word(1)), day(word(1))) {
        (Some(month), _, _, Some(day)) | (_, Some(day), Some(month), _) => {
            year(word(2)).map_or((2, 0, month, day), |year| (3, year, month, day))
        }
        (Some(month), ..) if year(word(1)).is_some() => (2, year(word(1))?, month, 0),
        // By themselves `may`, `march` and `dec` are more often other words.
        (Some(month), ..) if follows_preposition || word(0).len() > 3 && word(0) != "march" => {
            (1, 0, month, 0)
        }
        _ => {
            let part = |at| word(0).split('-').nth(at).unwrap_or_default();
            (1, year(part(0))?, part(1).parse().unwrap_or(0), day(part(2)).unwrap_or(0))
        }
    };
    // People remember the month more surely than the day.
    let wider = (day != 0).then(|| term(year, month, 0));
    Some((length, [term(year, month, day)].into_iter().chain(wider).collect()))
}

fn relative(words: &[&str], now: Time) -> Option<(usize, Vec<String>)> {
    let today = local_date(now);
    let weekday = u64::from(today.weekday().num_days_from_monday());
    let (length, days_ago) = match words {
        ["today", ..] => (1, 0..=0),
        ["yesterday", ..] => (1, 1..=1),
        ["this", "week", ..] => (2, 0..=weekday),
        ["last", "week", ..] => (2, 1..=weekday + 7),
        [which @ ("this" | "last"), "month", ..] => {
            let date = if *which == "last" { today - Days::new(today.day().into()) } else { today };
            return Some((2, vec![term(date.year(), date.month(), 0)]));
        }
        [number, "days", "ago", ..] => {
            number.parse::<u16>().ok().map(|days| (3, days.into()..=days.into()))?
        }
        _ => return None,
    };
    let days = days_ago.map(|days| today - Days::new(days));
    Some((length, days.map(|date| term(date.year(), date.month(), date.day())).collect()))
}

/// A time as the user names it.
#[derive(Clone, Copy, Debug)]
pub struct When {
    pub start: Time,
    /// The start of the next day, month or year, in local time. `None` for a single moment, such as `10d`.
    pub end: Option<Time>,
}

impl When {
    /// Reads `2026-03-04`, `2026-03`, an ISO time, `today`, `yesterday`, `monday`, `last-week`, `last-3-months` or `10d`.
    pub fn parse(text: &str, now: Time) -> Option<Self> {
        let text = text.trim().to_lowercase().replace([' ', '_'], "-");
        let midnight = |date: NaiveDate| from_local(date.and_time(NaiveTime::MIN));
        match days_of(&text, local_date(now)) {
            Some(days) => Some(Self { start: midnight(days.start), end: Some(midnight(days.end)) }),
            None => moment_of(&text, now).map(|start| Self { start, end: None }),
        }
    }
}

fn days_of(text: &str, today: NaiveDate) -> Option<Range<NaiveDate>> {
    let date = |rest| format!("{text}{rest}").parse::<NaiveDate>().ok().filter(|date| date.year() >= 1000);
    let days_ago = text.strip_suffix("-days-ago").and_then(|days| days.parse::<u16>().ok());
    let day = match (text, text.parse::<Weekday>()) {
        ("this-week", _) => return Some(today.week(Weekday::Mon).checked_first_day()?..today.succ_opt()?),
        ("this-month", _) => return Some(today.with_day(1)?..today.succ_opt()?),
        _ if days_ago.is_some() => today.checked_sub_days(Days::new(days_ago?.into())),
        ("today", _) => Some(today),
        ("yesterday", _) => today.pred_opt(),
        (_, Ok(weekday)) => today.checked_sub_days(Days::new(today.weekday().days_since(weekday).into())),
        _ => date(""),
    };
    let months =
        |rest, count| date(rest).and_then(|first| Some(first..first.checked_add_months(Months::new(count))?));
    day.and_then(|day| Some(day..day.succ_opt()?))
        .or_else(|| months("-01", 1))
        .or_else(|| months("-01-01", 12))
}

fn moment_of(text: &str, now: Time) -> Option<Time> {
    let span = text.trim_start_matches("last-").trim_end_matches("-ago");
    let unit = span.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let count = if unit == span { Some(1) } else { span[..span.len() - unit.len()].parse::<u16>().ok() };
    let hours = match unit.trim_start_matches('-').trim_end_matches('s') {
        "h" | "hour" => 1,
        "d" | "day" => 24,
        "w" | "week" => 7 * 24,
        "month" => 30 * 24,
        "y" | "year" => 365 * 24,
        _ => return text.to_uppercase().parse().ok(),
    };
    now.checked_sub_signed(TimeDelta::hours(hours * i64::from(count?)))
}

#[cfg(test)]
mod tests {
    use chrono::Local;

    use super::*;

    fn noon() -> Time {
        NaiveDate::from_ymd_opt(2026, 3, 4)
            .unwrap()
            .and_hms_opt(12, 0, 0)
            .unwrap()
            .and_local_timezone(Local)
            .unwrap()
            .to_utc()
    }

    #[test]
    fn dates_are_found_as_people_write_them() {
        let cases = [
            ("on 2025-05-07?", "2025-5-7 2025-5-0"),
            ("7th May, 2025", "2025-5-7 2025-5-0"),
            ("May 7", "0-5-7 0-5-0"),
            ("in May, or Oct 2024", "0-5-0 2024-10-0"),
            ("yesterday and last month", "2026-3-3 2026-2-0"),
            ("we may use port 8080", ""),
        ];
        for (query, terms) in cases {
            let found: Vec<String> =
                named_in(query, noon()).into_iter().flat_map(|date| date.terms).collect();
            assert_eq!(found.join(" "), terms, "{query}");
        }
    }

    #[test]
    fn since_takes_dates_and_spans() {
        let hours_ago = |text| When::parse(text, noon()).map(|when| (noon() - when.start).num_hours());
        let texts = ["2026-03-03", "today", "last-week", "Last 3 months", "2d", "30", "soon"];
        assert_eq!(texts.map(hours_ago), [Some(36), Some(12), Some(168), Some(2160), Some(48), None, None]);
    }

    #[test]
    fn a_day_a_month_or_a_year_ends_where_the_next_begins() {
        let end =
            |text| When::parse(text, noon()).unwrap().end.map(|end| end.with_timezone(&Local).naive_local());
        let cases = [
            ("2026-02-28", "2026-03-01"),
            ("2025-12", "2026-01-01"),
            ("2025", "2026-01-01"),
            ("yesterday", "2026-03-04"),
            ("Wednesday", "2026-03-05"),
            ("thursday", "2026-02-27"),
        ];
        for (text, next) in cases {
            assert_eq!(end(text), format!("{next}T00:00:00").parse().ok(), "{text}");
        }
        assert_eq!([end("10d"), end("2026-03-04T10:00:00Z")], [None, None]);
    }
}
