//! Updates a session's notes because a command asked.

use memcore::{Project, SessionId};
use memstore::db::{Session, Work};
use memstore::{Activity, Context, ingest};
use memworker::intake;
use memworker::queue::{self, Outcome};

use crate::{Error, Result};

/// Updates the session's notes now. An error says why they are as they were.
pub fn refresh_session_notes(context: &Context, id: &SessionId, project: &Project) -> Result<()> {
    let refused = |reason: &str| Err(Error::Refused(format!("{reason}, so no model reads it.")));
    let settings = context.settings(project)?;
    if settings.excludes(project, &context.environment) {
        return refused("this project is excluded from memory");
    }
    if !settings.session_memory.enabled {
        return refused("session_memory.enabled is off for this session");
    }
    intake::take_in(context, |_| false)?;
    {
        let _intake = context.lock(Activity::Intake)?;
        let session = ingest::adopt(context, id, project)?;
        context.store.update_session(&Session { notes_due: true, ..session })?;
    }
    let report =
        queue::run_now(context, |_| false, |job| job.work == Work::SessionNotes && job.session == *id)?;
    if context.store.session(id)?.is_some_and(|session| session.opted_out) {
        return refused("this session has opted out of memory");
    }
    match report.jobs.into_iter().next() {
        Some((_, Outcome::Waiting(error) | Outcome::Failed(error))) => Err(error.into()),
        _ => Ok(()),
    }
}
