//! Runs the worker's jobs now, because the user asked.

use memcore::{Environment, Layout, files};
use memembed::Threads;
use memstore::Context;
use memstore::caches::Changed;
use memstore::db::{self, MaintenanceTask};
use memstore::ingest::{Progress, held};
use memworker::cleanup::{self, Cleaned};
use memworker::embedding::{Batch, Embedding, UNUSABLE_MODEL};
use memworker::queue::{self, Report};
use memworker::{Depth, housekeeping, maintenance};
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result};

#[derive(Debug, Serialize)]
pub struct Indexed {
    /// Counts the transcripts that were new or had grown.
    pub transcripts_read: usize,
    pub bytes_read: u64,
    /// Counts the sessions whose text is kept now.
    pub sessions: usize,
    pub items: u64,
    /// Counts the texts that were embedded for search by meaning.
    pub embedded: usize,
    /// Says what was left out, and why.
    pub warnings: Vec<String>,
}

pub enum IndexProgress {
    Reading(Progress),
    /// Counts the items that are left.
    Embedding(usize),
}

/// Runs everything that is pending, in all projects. `rescue` first sets aside the rows that cannot be read.
pub fn flush(layout: &Layout, environment: &Environment, rescue: bool) -> Result<Report> {
    if rescue {
        db::rescue_database(layout, environment.now())?;
    }
    Ok(queue::flush(&Context::open(layout.clone(), environment.clone())?)?)
}

/// Queues the events of the sessions that ran before the binaries were built. Returns how many there were.
pub fn release_held_events(layout: &Layout, environment: &Environment) -> Result<usize> {
    Ok(held::catch_up(layout, environment.now())?)
}

/// Has the next session start the worker, and drops its last complaint, since the models or their settings have changed.
pub fn follow_semantic_change(layout: &Layout) -> Result<()> {
    UNUSABLE_MODEL.withdraw(layout)?;
    Ok(files::open_private(&layout.work_waiting()).map(drop)?)
}

impl Memory {
    /// Reads every transcript and memory file into the search index, and embeds them if search by meaning is on.
    /// It calls no language model.
    pub fn index(&self, rebuild: bool, report: impl Fn(IndexProgress)) -> Result<Indexed> {
        let report_reading = |progress| report(IndexProgress::Reading(progress));
        self.write(Depth::Everything(&report_reading), |Opened { context, project, caught_up }, changes| {
            let (items, mut later_warnings) = housekeeping::finish_day(context, Some(project), rebuild)?;
            changes.add(project, Changed::Sessions);
            let (mut embedding, mut embedded) = (Embedding::new(Threads::All), 0);
            let mut warn = |cause| later_warnings.push(format!("nothing was embedded, because {cause}"));
            while let Ok(Some(Batch { pending, embedded: count })) =
                embedding.batch(context, || false)?.map_err(&mut warn)
            {
                embedded += count;
                report(IndexProgress::Embedding(pending - count));
            }
            let errors = caught_up.errors.iter().map(ToString::to_string);
            Ok(Indexed {
                transcripts_read: caught_up.transcripts_read,
                bytes_read: caught_up.bytes_read,
                sessions: context.store.sessions_with_text()?,
                items,
                embedded,
                warnings: errors.chain(caught_up.warnings).chain(later_warnings).collect(),
            })
        })
    }

    /// Cleans up the project's and the global memory.
    pub fn clean_up(&self, options: cleanup::Options) -> Result<Vec<Cleaned>> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            let results = cleanup::clean_up(context, project, options)?;
            for summary in results.iter().flat_map(|cleaned| &cleaned.change) {
                changes.add(project, summary);
            }
            Ok(results)
        })
    }

    /// Runs the maintenance tasks that are on. With `force` it waits for no interval and no new input.
    pub fn maintain(&self, force: bool) -> Result<Vec<(MaintenanceTask, memworker::Result<String>)>> {
        self.write(Depth::Due, |Opened { context, project, .. }, changes| {
            let outcomes = maintenance::maintain(context, project, force)?;
            changes.add(project, Changed::Files);
            Ok(outcomes)
        })
    }
}
