//! The conversations that we keep beyond the client's own sweep: taking old ones in, and bounding them.

mod backfill;
mod discover;
mod import;
mod retention;
mod timeline;
mod upkeep;

use memcore::Project;
use serde::Serialize;

pub use backfill::{Estimate, backfill, estimate_backfill};
pub use discover::all_projects;
pub(crate) use discover::project_of_folder;
pub(crate) use import::Import;
pub use import::Progress;
pub(crate) use retention::Limits;
pub use timeline::{Timeline, timeline};
pub(crate) use upkeep::Upkeep;

use crate::search::{self, Reach};
use crate::{Context, Result, intake};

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
    mut report: impl FnMut(Progress),
) -> Result<Indexed> {
    let mut warnings: Vec<String> =
        intake::take_in(context, |_| false)?.errors.iter().map(ToString::to_string).collect();
    let mut import = Import::of_everything(context)?;
    import.finish(context, &mut report)?;
    warnings.append(&mut import.warnings);
    warnings.extend(upkeep::finish_upkeep(context)?);
    search::check(context, rebuild)?;
    let (reader, unreadable) = search::update(context, Reach::Thorough(Some(project)))?;
    warnings.extend(unreadable);
    crate::brief::prepare_all(context, std::slice::from_ref(project));
    Ok(Indexed {
        transcripts_read: import.transcripts_read,
        bytes_read: import.progress.bytes_read,
        sessions: context.store.sessions_with_text()?,
        items: reader.item_count(),
        warnings,
    })
}

pub fn session_ids(context: &Context) -> Result<Vec<memcore::SessionId>> {
    context.store.session_ids(None)
}
