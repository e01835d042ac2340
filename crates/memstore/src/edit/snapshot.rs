//! Reads a memory file with its records, and takes the edit lock only if there is something to store.

use std::collections::BTreeMap;

use memcore::files::TextFile;
use memcore::memory::{Document, Scope};
use memcore::{Project, redact_markdown};

use super::change::Change;
use super::commit::{last_seen, open_draft, recover};
use super::records::EntryRecords;
use crate::db::{Actor, Record};
use crate::{Context, Result};

pub struct Snapshot {
    pub document: Document,
    /// By entry key.
    pub records: BTreeMap<String, Record>,
}

impl Snapshot {
    pub fn read(context: &Context, project: &Project, scope: Scope) -> Result<Self> {
        let file = open_draft(context, &scope.memory_file(&context.layout, project))?;
        let mut records = EntryRecords::new(scope, file.path(), context.store.records(file.path())?);
        records.align(project, file.document(), None, context.now());
        if records.changes().is_empty()
            && last_seen(context, file.path())? == Some(redact_markdown(file.text()))
            && context.store.pending_changes()?.is_empty()
        {
            return Ok(Self { document: file.document().clone(), records: records.current });
        }
        let mut change = Change::begin(context, project, Actor::OtherWriter)?;
        Ok(Self { document: change.document(scope)?.clone(), records: change.records(scope)?.clone() })
    }
}

/// Records what other writers have changed in these memory files, and finishes a change that was cut short.
/// Returns whether there was anything.
pub fn record_outside_edits(context: &Context, project: &Project, scopes: &[Scope]) -> Result<bool> {
    let mut any = !context.is_read_only() && !context.store.pending_changes()?.is_empty();
    if any {
        recover(context)?;
    }
    for &scope in scopes {
        let path = scope.memory_file(&context.layout, project);
        let last_seen = last_seen(context, &path)?;
        // A file that cannot be read may be half saved, and a change waits for that.
        if !TextFile::read_text(&path).is_ok_and(|text| last_seen == Some(redact_markdown(&text))) {
            Change::begin(context, project, Actor::OtherWriter)?.document(scope)?;
            any = true;
        }
    }
    Ok(any)
}
