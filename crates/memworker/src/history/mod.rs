//! The conversations that we keep beyond the client's own sweep: taking old ones in, and bounding them.

mod backfill;
mod discover;
mod import;
mod retention;
mod timeline;

use memcore::notice::Subject;
use memcore::{Project, text};
use serde::Serialize;

pub use backfill::{Estimate, backfill, estimate_backfill};
pub use discover::all_projects;
pub(crate) use discover::project_of_folder;
pub use import::Progress;
pub(crate) use import::{Import, begin_following};
pub(crate) use retention::Limits;
pub use timeline::{Timeline, timeline};

use crate::search::{self, Reach};
use crate::{Context, Result, intake};

const UPKEEP_DAY: &str = "history upkeep day";
const INTRODUCED: &str = "history introduced";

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
    warnings.extend(finish_upkeep(context)?);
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
            Self::NotStarted if context.store.counter(None, UPKEEP_DAY)? != context.day_number() => {
                *self = Self::Importing(Box::new(Import::of_everything(context)?));
            }
            Self::NotStarted => {
                retention::enforce(context)?;
                introduce(context)?;
            }
            Self::Importing(mut import) if !import.is_done() => {
                import.step(context, &mut |_| {})?;
                *self = Self::Importing(import);
            }
            Self::Importing(import) => {
                import.warnings.iter().for_each(|warning| context.log(warning));
                finish_upkeep(context)?;
                search::check(context, false)?;
                search::update(context, Reach::Thorough(None))?;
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
fn finish_upkeep(context: &Context) -> Result<Vec<String>> {
    retention::drop_excluded(context)?;
    retention::drop_old_caches(context)?;
    memcore::injected::drop_old(&context.layout, context.now())?;
    let deleted = retention::enforce(context)?;
    introduce(context)?;
    context.store.set_counter(None, UPKEEP_DAY, context.day_number())?;
    Ok(deleted)
}

/// Tells the user once what is kept, where, and how to stop it.
fn introduce(context: &Context) -> Result<()> {
    let (store, layout) = (&context.store, &context.layout);
    if store.counter(None, INTRODUCED)? != 0 || !context.global_settings()?.history.enabled {
        return Ok(());
    }
    let sessions = store.sessions_with_text()?;
    if sessions > 0 {
        let message = format!(
            "memcore keeps the text of your conversations ({} so far; secrets redacted, no tool output) in {} \
             for `claude-memory search`. To stop and delete that, set `enabled = false` under [history] in \
             config.toml there.",
            text::count(sessions, "session"),
            layout.data().display(),
        );
        Subject::general("history").post(layout, &message)?;
        store.set_counter(None, INTRODUCED, 1)?;
    }
    Ok(())
}
