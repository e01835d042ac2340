//! Copies what hooks need to know about a memory file's entries out of the database.

use std::collections::BTreeMap;
use std::path::Path;

use memcore::Sketch;
use memcore::memory::{Retired, topic};

use super::{Record, State};
use crate::{Context, Result};

/// Keeps the recall hook quick after years of clean-ups.
const MAX_RETIRED: usize = 1_000;

pub(super) fn publish(context: &Context, index: &Path, records: &BTreeMap<String, Record>) -> Result<()> {
    let is_edit = |record: &Record| {
        records.values().any(|other| other.state == State::Live && other.replaced.contains(&record.text))
    };
    let retired = records.values().filter(|record| !matches!(record.state, State::Live | State::Purged)).map(
        |record| Retired {
            words: Sketch::of(topic::summary(&record.text)),
            left_at: record.left_at.unwrap_or_default(),
            by_user: record.state == State::Forgotten || record.state == State::Removed && !is_edit(record),
            origin: record.origin.clone().map(|origin| (origin.session, origin.message_id)),
            topics: topic::links(&record.text).iter().map(|link| Retired::topic_name(&link.file)).collect(),
        },
    );
    let mut retired: Vec<Retired> = retired.collect();
    retired.sort_by_key(|entry| std::cmp::Reverse((entry.by_user, entry.left_at)));
    retired.truncate(MAX_RETIRED);
    Ok(Retired::save(&retired, &context.layout, index)?)
}
