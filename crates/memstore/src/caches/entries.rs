//! Copies what hooks need to know about a memory file's entries out of the database.

use std::path::{Path, PathBuf};

use membrief::state::{Annotation, Annotations};
use memcore::memory::{Retired, Scope, topic};
use memcore::{Project, Sketch, files};

use crate::db::{Record, State};
use crate::{Activity, Context, Result};

/// Keeps the recall hook quick after years of clean-ups.
const MAX_RETIRED: usize = 1_000;

/// Updates the files of both memory files. It takes the edit lock only if one of them is out of date.
pub(super) fn update(context: &Context, project: &Project) -> Result<()> {
    for file in Scope::ALL.map(|scope| scope.index(&context.layout, project)) {
        let is_current =
            |(path, content): &(PathBuf, Vec<u8>)| std::fs::read(path).is_ok_and(|old| old == *content);
        if !contents(context, &file)?.iter().all(is_current) {
            // The records are read again under this lock, so that an older state never replaces a newer one.
            let _edit = context.lock(Activity::Edit)?;
            contents(context, &file)?
                .iter()
                .try_for_each(|(path, content)| files::update_cache(path, content))?;
        }
    }
    Ok(())
}

/// Returns the path and the content of each cache of one memory file.
fn contents(context: &Context, file: &Path) -> Result<[(PathBuf, Vec<u8>); 2]> {
    let records = context.store.records(file)?;
    let annotation = |record: &Record| Annotation {
        time: record.confirmed_at.or(record.said_at()),
        tags: record.tags.clone(),
        confirming_sessions: record.confirmed_in.len(),
    };
    let live = records.iter().filter(|(_, record)| record.state == State::Live);
    let annotations =
        Annotations { entries: live.map(|(key, record)| (key.clone(), annotation(record))).collect() };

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
    Ok([
        (Annotations::path(&context.layout, file), serde_json::to_vec(&annotations).unwrap_or_default()),
        (Retired::path(&context.layout, file), serde_json::to_vec(&retired).unwrap_or_default()),
    ])
}
