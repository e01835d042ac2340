//! Takes in every transcript, and builds the search index.

use memcore::Project;
use memstore::Context;
use memstore::caches::index::{self, Reach};
use memstore::ingest::Progress;
use memworker::{intake, upkeep};
use serde::Serialize;

use crate::Result;

#[derive(Debug, Serialize)]
pub struct Indexed {
    /// Those that were new or had grown.
    pub transcripts_read: usize,
    pub bytes_read: u64,
    /// Those whose text is kept now.
    pub sessions: usize,
    pub items: u64,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// Takes in every transcript and memory file now. It calls no model.
pub fn index_all(
    context: &Context,
    project: &Project,
    rebuild: bool,
    report: impl FnMut(Progress),
) -> Result<Indexed> {
    let mut warnings: Vec<String> =
        intake::take_in(context, |_| false)?.errors.iter().map(ToString::to_string).collect();
    let mut import = intake::import_all(context, report)?;
    warnings.append(&mut import.warnings);
    warnings.extend(upkeep::finish_upkeep(context)?);
    index::check(context, rebuild)?;
    let (reader, unreadable) = index::update(context, Reach::Thorough(Some(project)))?;
    warnings.extend(unreadable);
    memstore::caches::brief::prepare_all(context, std::slice::from_ref(project));
    Ok(Indexed {
        transcripts_read: import.transcripts_read,
        bytes_read: import.progress.bytes_read,
        sessions: context.store.sessions_with_text()?,
        items: reader.item_count(),
        warnings,
    })
}
