//! Loads a project's past tool calls, on which triggers are tried and in which lessons are found.

use memcore::Project;
use memrules::{History, PastSession};

use crate::{Context, Result};

/// Older sessions say little about how the project works now.
const MAX_SESSIONS: usize = 300;

pub fn past_calls(context: &Context, project: &Project) -> Result<History> {
    let mut sessions = Vec::new();
    for session in context.store.latest_sessions(project, MAX_SESSIONS)?.into_iter().rev() {
        let turns = context.store.calls_and_prompts(&session.id)?;
        if !turns.is_empty() {
            sessions.push(PastSession { turns, other_calls: session.progress.other_calls });
        }
    }
    Ok(History::new(project, sessions))
}
