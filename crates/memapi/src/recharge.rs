//! Brings a session's notes up to date, and shows all that is remembered of the session.

use memagents::{Agent, load_recharge};
use memcore::session::{Notes, Shown};
use memcore::{Project, SessionId, Settings};
use memstore::db::{JobKind, Session};
use memstore::{Context, LockKind, ingest};
use memworker::Depth;
use memworker::queue::{self, Outcome};
use serde::Serialize;

use crate::{Error, Memory, Result};

#[derive(Debug, Serialize)]
pub struct Recharged {
    pub session: SessionId,
    pub text: String,
    pub notes: Option<Notes>,
    /// Says why the notes are as they were.
    pub problems: Vec<String>,
}

impl Memory {
    /// Returns the session's memory. Notes that cannot be updated are no error, since the rest is still useful.
    pub fn recharge(&self, id: SessionId) -> Result<Recharged> {
        let Self { layout, environment, project, .. } = self;
        let updated = self.write(Depth::Due, |opened, _| update_notes(opened.context, &id, opened.project));
        let is_own = environment.text("CLAUDE_CODE_SESSION_ID") == Some(id.as_str());
        let lacks_transcript =
            |error: &Error| matches!(error.of_store(), Some(memstore::Error::NoTranscript(_)));
        let mut problems = match updated {
            // The client writes no transcript until a session's first prompt.
            Err(error) if lacks_transcript(&error) && is_own => Vec::new(),
            Err(error) if lacks_transcript(&error) && !layout.session_notes(&id).exists() => {
                return Err(error);
            }
            other => Vec::from_iter(other.err().map(|error| error.to_string())),
        };

        let found = Agent::find_transcript(&id, layout);
        let transcript = found.as_ref().map(|(agent, path)| (*agent, path.as_path()));
        let recharge = load_recharge(&id, transcript, layout, |error| problems.push(error.to_string()));
        let max_tokens = Settings::read(layout, Some(project), environment).session_memory.max_tokens;
        let text = recharge.render(&project.directory, max_tokens);
        let mut shown = Shown::load(layout, &id);
        if let Some(notes) = recharge.notes.as_ref().filter(|_| is_own && shown.compacted_at.is_some()) {
            // Claude reads this output, so the notes need not be delivered again. Failing costs a repeat.
            shown.notes_line = notes.last_line;
            let _ = shown.save(layout, &id);
        }
        Ok(Recharged { session: id, text, notes: recharge.notes, problems })
    }
}

/// Has a model update the notes now. An error says why they are as they were.
fn update_notes(context: &Context, id: &SessionId, project: &Project) -> Result<()> {
    let refused = |reason: &str| Err(Error::Refused(format!("{reason}, so no model reads it.")));
    let settings = context.settings(project)?;
    if settings.excludes(project, &context.environment) {
        return refused("this project is excluded from memory");
    }
    if !settings.session_memory.enabled {
        return refused("session_memory.enabled is off for this session");
    }

    {
        let _intake = context.lock(LockKind::Intake)?;
        let session = ingest::adopt(context, id, project)?;
        context.store.update_session(&Session { notes_due: true, ..session })?;
    }
    let report =
        queue::run_now(context, |_| false, |job| job.work == JobKind::SessionNotes && job.session == *id)?;
    if context.store.session(id)?.is_some_and(|session| session.opted_out) {
        return refused("this session has opted out of memory");
    }
    match report.jobs.into_iter().next() {
        Some((_, Outcome::Waiting(error) | Outcome::Failed(error))) => Err(error.into()),
        _ => Ok(()),
    }
}
