//! What the worker does for history when no job is ready.

use memcore::notice::Subject;
use memcore::text;
use memstore::Context;
use memstore::caches::index::{self, Reach};
use memstore::erase::retention;
use memstore::ingest::Import;

use crate::{Result, intake};
use memstore::db::Property;

const UPKEEP_DAY: Property<chrono::NaiveDate> = Property::new("history upkeep day");
const INTRODUCED: Property<bool> = Property::new("history introduced");

/// The worker's housekeeping, in steps between which more urgent work can run. Once a day, and so on
/// the first run too, it looks through every transcript.
#[derive(Default)]
pub(crate) enum Upkeep {
    #[default]
    NotStarted,
    Importing(Box<Import>),
    Done,
}

impl Upkeep {
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done)
    }

    /// After an error it is done.
    pub fn step(&mut self, context: &Context) -> Result<()> {
        match std::mem::replace(self, Self::Done) {
            Self::NotStarted if context.store.property(None, &UPKEEP_DAY)? != Some(context.today()) => {
                *self = Self::Importing(Box::new(Import::of_everything(context)?));
            }
            Self::NotStarted => {
                retention::enforce(context)?;
                introduce(context)?;
            }
            Self::Importing(mut import) if !import.is_done() => {
                intake::import_step(context, &mut import, &mut |_| {})?;
                *self = Self::Importing(import);
            }
            Self::Importing(import) => {
                import.warnings.iter().for_each(|warning| context.log(warning));
                finish_upkeep(context)?;
                index::check(context, false)?;
                index::update(context, Reach::Thorough(None))?;
            }
            Self::Done => {}
        }
        Ok(())
    }

    pub fn finish(mut self, context: &Context) -> Result<()> {
        while !self.is_done() {
            self.step(context)?;
        }
        Ok(())
    }
}

/// Returns what the limits made us delete.
pub fn finish_upkeep(context: &Context) -> Result<Vec<String>> {
    retention::drop_excluded(context)?;
    retention::drop_old_caches(context)?;
    memcore::injected::drop_old(&context.layout, context.now())?;
    let deleted = retention::enforce(context)?;
    introduce(context)?;
    context.store.set_property(None, &UPKEEP_DAY, context.today())?;
    Ok(deleted)
}

/// Tells the user once what is kept, where, and how to stop it.
fn introduce(context: &Context) -> Result<()> {
    let (store, layout) = (&context.store, &context.layout);
    if store.property(None, &INTRODUCED)? == Some(true) || !context.global_settings()?.history.enabled {
        return Ok(());
    }
    let sessions = store.sessions_with_text()?;
    if sessions > 0 {
        let message = format!(
            "memcore keeps the text of your conversations ({} so far; secrets redacted, no tool output) in {} \
             for `claude-memory search`. To stop and delete that, run \
             `claude-memory config set history.enabled false`.",
            text::count(sessions, "session"),
            layout.data().display(),
        );
        Subject::general("history").post(layout, &message)?;
        store.set_property(None, &INTRODUCED, true)?;
    }
    Ok(())
}
