//! Finds an entry by the id that the user gives.

use std::collections::BTreeMap;

use memcore::Project;
use memcore::files::TextFile;
use memcore::memory::{Document, Entry, Scope, caseless_key};

use super::change::Change;
use super::snapshot::Snapshot;
use crate::db::Record;
use crate::{Context, Error, Result};

const MIN_ID_CHARS: usize = 4;

pub struct Found {
    pub scope: Scope,
    pub key: String,
    pub text: String,
}

impl Change<'_> {
    /// Does the same as `find_id`, and fails if the entry has left memory.
    pub fn find_live(&mut self, id: &str) -> Result<Found> {
        let found = self.find_id(id)?;
        if self.document(found.scope)?.find(&found.key).is_none() {
            return Err(Error::Refused(format!(
                "entry {id} is not in memory. Bring it back with `claude-memory restore {id}`."
            )));
        }
        Ok(found)
    }

    /// Finds an entry in memory, or else among those that have left it. The start of an id will do.
    pub fn find_id(&mut self, id: &str) -> Result<Found> {
        find(self.context, self.project, id, |scope, in_archive| {
            Ok(if in_archive {
                archived(scope, self.archive(scope)?.document())
            } else {
                recorded(scope, self.records(scope)?)
            })
        })
    }
}

impl Snapshot {
    /// Does the same as `Change::find_id`, without the edit lock.
    pub fn find_id(context: &Context, project: &Project, id: &str) -> Result<Found> {
        find(context, project, id, |scope, in_archive| {
            let archive = || TextFile::read_text(&scope.archive(&context.layout, project));
            Ok(if in_archive {
                archived(scope, &Document::parse(archive()?))
            } else {
                recorded(scope, &Self::read(context, project, scope)?.records)
            })
        })
    }
}

fn recorded(scope: Scope, records: &BTreeMap<String, Record>) -> Vec<Found> {
    records.iter().map(|(key, record)| Found { scope, key: key.clone(), text: record.text.clone() }).collect()
}

fn archived(scope: Scope, archive: &Document) -> Vec<Found> {
    let found = |entry: &Entry| Found { scope, key: entry.key.clone(), text: entry.text.clone() };
    archive.entries().iter().map(found).collect()
}

/// Returns a test for whether an id is one that the user has typed. Its start will do, in any case or in brackets.
pub fn id_matcher(typed: &str) -> impl Fn(&str) -> bool {
    let start = typed.trim().trim_matches(['[', ']']).to_ascii_lowercase();
    move |id| start.len() >= MIN_ID_CHARS && id.starts_with(&start)
}

/// `entries` lists what a scope has in its records, or in its archive.
fn find(
    context: &Context,
    project: &Project,
    id: &str,
    mut entries: impl FnMut(Scope, bool) -> Result<Vec<Found>>,
) -> Result<Found> {
    let is_named = id_matcher(id);
    let (mut found, mut unreadable) = (Vec::new(), None);
    // The ids of version 0.1.0 come last, since one may be today's id of another entry.
    for (as_released, in_archive) in [(false, false), (false, true), (true, false), (true, true)] {
        let is_wanted = |entry: &Found| {
            let key = if as_released { caseless_key(&entry.key) } else { &entry.key };
            is_named(&entry.scope.id(key))
        };
        for scope in Scope::ALL {
            match entries(scope, in_archive) {
                Ok(entries) => found.extend(entries.into_iter().filter(is_wanted)),
                // One file that cannot be read should not lock the user out of the other.
                Err(error) => unreadable = Some(error),
            }
        }
        if let Some(last) = found.pop() {
            let is_only = found.iter().all(|other| other.key == last.key && other.scope == last.scope);
            return if is_only { Ok(last) } else { Err(Error::AmbiguousId(id.to_owned())) };
        }
    }
    if let Some(id) = context.store.proposals(project)?.into_keys().find(|own| is_named(own)) {
        return Err(Error::Refused(format!(
            "{id} is not in memory yet, but waits for review. Run `claude-memory review accept {id}` or `claude-memory review reject {id}` first."
        )));
    }
    Err(unreadable.unwrap_or_else(|| Error::NoEntry(memcore::text::shorten(id, 40))))
}
