//! Copies what hooks need to know about a memory file's entries out of the database.

use std::collections::BTreeMap;
use std::path::Path;

use membrief::state::{Annotation, Annotations};
use memcore::memory::{Retired, Scope, topic};
use memcore::{Project, Sketch};

use crate::db::{Record, State};
use crate::{Context, Result};

/// Keeps the recall hook quick after years of clean-ups.
const MAX_RETIRED: usize = 1_000;

/// For a cache that has been deleted, or that a crash left behind the database.
pub(crate) fn publish_missing(context: &Context, project: &Project) -> Result<()> {
    let _edit = context.lock(crate::Activity::Edit)?;
    let mut indexes = Scope::ALL.into_iter().map(|scope| scope.index(&context.layout, project));
    indexes.try_for_each(|index| publish(context, &index, &context.store.records(&index)?))
}

pub(super) fn publish(context: &Context, index: &Path, records: &BTreeMap<String, Record>) -> Result<()> {
    let annotation = |record: &Record| Annotation {
        time: record.confirmed_at.or(record.said_at()),
        tags: record.tags.clone(),
        confirming_sessions: record.confirmed_in.len(),
    };
    let live = records.iter().filter(|(_, record)| record.state == State::Live);
    Annotations { entries: live.map(|(key, record)| (key.clone(), annotation(record))).collect() }
        .save(&context.layout, index)?;

    let is_edit = |record: &Record| {
        records.values().any(|other| other.state == State::Live && other.replaced.contains(&record.text))
    };
    let retire = |record: &Record| {
        let by_user = record.state == State::Forgotten || record.state == State::Removed && !is_edit(record);
        Retired {
            words: Sketch::of(topic::summary(&record.text)),
            left_at: record.left_at.unwrap_or_default(),
            by_user,
            was_replaced: !by_user && record.no_longer_holds(),
            origin: record.origin.clone().map(|origin| (origin.session, origin.message_id)),
            topics: topic::links(&record.text).iter().map(|link| Retired::topic_name(&link.file)).collect(),
        }
    };
    let gone = records.values().filter(|record| !matches!(record.state, State::Live | State::Purged));
    let mut retired: Vec<Retired> = gone.map(retire).collect();
    retired.sort_by_key(|entry| std::cmp::Reverse((entry.by_user, entry.left_at)));
    retired.truncate(MAX_RETIRED);
    Ok(Retired::save(&retired, &context.layout, index)?)
}
