//! Copies what hooks need to know about a memory file's entries out of the database.

use std::path::{Path, PathBuf};

use membrief::state::{Annotation, Annotations};
use memcore::memory::Scope;
use memcore::{Project, Tombstone, files};

use crate::db::{self, Record, State};
use crate::{Context, LockKind, Result};

/// Updates the files of both memory files. It takes the edit lock only if one of them is out of date.
pub(super) fn update(context: &Context, project: &Project) -> Result<()> {
    for file in Scope::ALL.map(|scope| scope.memory_file(&context.layout, project)) {
        let is_current =
            |(path, content): &(PathBuf, Vec<u8>)| std::fs::read(path).is_ok_and(|old| old == *content);
        if !contents(context, &file)?.iter().all(is_current) {
            // The records are read again under this lock, so that an older state never replaces a newer one.
            let _edit = context.lock(LockKind::Edit)?;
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

    let tombstones = db::tombstones(&records);
    Ok([
        (Annotations::path(&context.layout, file), serde_json::to_vec(&annotations).unwrap_or_default()),
        (Tombstone::cache_path(&context.layout, file), serde_json::to_vec(&tombstones).unwrap_or_default()),
    ])
}
