//! Counts the tokens that hooks put into sessions: one appended line for each, in a file for each month.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use chrono::{Months, NaiveDate};

use crate::{Layout, Time, files, local_date, text};

const KEEP: Months = Months::new(13);

#[derive(Clone, Copy, Debug)]
pub enum Occasion {
    Brief,
    Recall,
    Compaction,
    /// A rule held a call.
    Hold,
}

/// What was injected on one day, for each `Occasion`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Day {
    pub times: [u64; 4],
    pub tokens: [u64; 4],
}

/// Records the tokens of an injected text. A failure to write is ignored.
pub fn count(layout: &Layout, now: Time, occasion: Occasion, injected: &str) {
    if !injected.is_empty() {
        let day = local_date(now);
        let line = format!("{day} {} {}\n", occasion as usize, text::tokens(injected));
        let _ =
            files::open_private(&file_for(layout, day)).and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

/// Returns each day's sums, from the month of `first` on.
pub fn by_day(layout: &Layout, first: NaiveDate) -> io::Result<BTreeMap<NaiveDate, Day>> {
    let mut days = BTreeMap::<NaiveDate, Day>::new();
    for path in files::list(&folder(layout))?.into_iter().filter(|path| *path >= file_for(layout, first)) {
        for line in String::from_utf8_lossy(&fs_err::read(path)?).lines() {
            // A full disk may have cut a line short.
            add_line(&mut days, line);
        }
    }
    Ok(days)
}

fn add_line(days: &mut BTreeMap<NaiveDate, Day>, line: &str) -> Option<()> {
    let mut fields = line.split(' ');
    let sums = days.entry(fields.next()?.parse().ok()?).or_default();
    let occasion: usize = fields.next()?.parse().ok()?;
    let tokens: u32 = fields.next()?.parse().ok()?;
    *sums.tokens.get_mut(occasion)? += u64::from(tokens);
    *sums.times.get_mut(occasion)? += 1;
    Some(())
}

pub fn drop_old(layout: &Layout, now: Time) -> io::Result<()> {
    let oldest = file_for(layout, now.date_naive() - KEEP);
    let logs = files::list(&folder(layout))?;
    logs.iter().filter(|path| **path < oldest).try_for_each(|path| files::remove_if_present(path))
}

fn folder(layout: &Layout) -> PathBuf {
    layout.data().join("injected")
}

fn file_for(layout: &Layout, day: NaiveDate) -> PathBuf {
    folder(layout).join(day.format("%Y-%m.log").to_string())
}
