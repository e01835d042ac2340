//! Imports old transcripts, applies the limits on conversations, and checks the search index, while no job is ready.

use memcore::{Project, welcome};
use memstore::caches::brief;
use memstore::caches::index::{self, Coverage};
use memstore::db::Property;
use memstore::erase::retention;
use memstore::ingest::{self, Import};
use memstore::{Context, identity};

use crate::Result;
use crate::catch_up::import_step;

const LAST_DAY: Property<chrono::NaiveDate> = Property::new("history upkeep day");

/// Does the housekeeping in steps, between which more urgent work can run. Once a day, and so on
/// the first run too, it looks through every transcript.
#[derive(Default)]
pub(crate) struct Housekeeping(Option<Import>);

impl Housekeeping {
    /// Does the next step, and returns whether there is another.
    pub fn step(&mut self, context: &Context) -> Result<bool> {
        match &mut self.0 {
            None if context.store.property(None, &LAST_DAY)? == Some(context.today()) => {
                retention::enforce(context)?;
                return count_for_welcome(context).map(|()| false);
            }
            None => self.0 = Some(Import::of_everything(context)?),
            Some(import) if import.is_done() => {
                import.warnings.iter().for_each(|warning| context.log(warning));
                return finish_day(context, None, false).map(|_| false);
            }
            Some(import) => import_step(context, import, &|_| {})?,
        }
        Ok(true)
    }
}

/// Does the daily work that follows a full import. Returns the number of items in the index, and warnings about
/// what the limits deleted and what could not be read. `own` is a project that may have had no session yet.
pub fn finish_day(context: &Context, own: Option<&Project>, rebuild: bool) -> Result<(u64, Vec<String>)> {
    retention::drop_excluded(context)?;
    for project in own.cloned().into_iter().chain(ingest::all_projects(context)?) {
        identity::record(context, &project)?;
    }
    retention::drop_old_caches(context)?;
    memcore::injected::drop_old(&context.layout, context.now())?;
    let deleted = retention::enforce(context)?;
    count_for_welcome(context)?;
    brief::prepare_unvisited(context)?;
    context.store.set_property(None, &LAST_DAY, context.today())?;
    index::check(context, rebuild)?;
    let (reader, unreadable) = index::update(context, Coverage::Thorough(own))?;
    Ok((reader.item_count(), [deleted, unreadable].concat()))
}

/// Counts the searchable sessions for the first notice, until the user has seen that.
fn count_for_welcome(context: &Context) -> Result<()> {
    if welcome::is_due(&context.layout) {
        welcome::record_sessions(&context.layout, context.store.sessions_with_text()?)?;
    }
    Ok(())
}
