//! The session brief, preferences and settings, through the real binaries.

mod content;
mod first_day;
mod preferences;
mod ranking;
mod repository;
mod settings;

use std::path::Path;
use std::time::{Duration, SystemTime};

use testkit::{Home, write};

testkit::every_file_is_declared!();

fn brief(home: &Home) -> String {
    home.session().start().context()
}

fn age(path: &Path, days: u64) {
    let time = SystemTime::now() - Duration::from_secs(days * 86_400 + 1);
    testkit::set_modified(path, time);
}

/// A topic file that no line of MEMORY.md names.
fn topic(home: &Home, name: &str, kind: &str, days_old: u64, body: &str) {
    let path = home.memory.join(format!("{name}.md"));
    write(&path, format!("---\nname: {name}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"));
    age(&path, days_old);
}

fn days_ago(days: i64) -> chrono::NaiveDate {
    testkit::today() - chrono::TimeDelta::days(days)
}
