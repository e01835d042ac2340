//! Starts to watch the sessions that hooks report, or that a command names.

use memagents::Agent;
use memagents::claude_code::account::Account;
use memagents::spool::{self, Marker};
use memcore::{Project, SessionId};

use super::{backlog, new_lines};
use crate::db::Session;
use crate::{Context, Error, Result};

/// Stores what a marker says about its session. Returns `false` for a session of an excluded project, or
/// of an agent that is not in `history.agents`.
pub fn register(context: &Context, marker: &Marker) -> Result<bool> {
    let is_off = || context.global_settings().is_ok_and(|settings| !marker.agent.is_on(&settings));
    if !marker.opted_out
        && (context.is_known_excluded(&marker.project) || marker.agent != Agent::ClaudeCode && is_off())
    {
        return Ok(false);
    }
    context.store.transaction(|| {
        let memory_file = marker.project.memory_file();
        if !marker.had_memory && context.store.memory_file(&memory_file)?.is_none() {
            context.store.set_snapshot(&memory_file, "")?;
        }
        backlog::settle_at_first_marker(context, marker)?;
        context.store.register(marker)?;
        // An import may have stored turns from before the agent was on.
        if marker.agent != Agent::ClaudeCode
            && let Some(mut session) = context.store.session(&marker.session)?
        {
            new_lines::set_aside_time_off(context, &mut session, marker.at)?;
            context.store.update_session(&session)?;
        }
        Ok(())
    })?;
    Ok(true)
}

/// Watches a session that a command names, which no hook may have reported.
pub fn adopt(context: &Context, id: &SessionId, project: &Project) -> Result<Session> {
    let missing = || Error::NoTranscript(id.to_string());
    let known = context.store.session(id)?;
    let transcript = match &known {
        Some(session) => (session.agent, session.transcript.clone()),
        None => Agent::find_transcript(id, &context.layout).ok_or_else(missing)?,
    };
    if !transcript.0.is_on(&context.readable_settings(project)) {
        return Err(missing());
    }
    let account = Account::assumed(project, &context.layout, &context.environment);
    let (event, environment) = (spool::Event::Changed, &context.environment);
    let mut marker = Marker::new(event, id.clone(), transcript, account, project.clone(), environment);
    // The caller's variable speaks for the caller's session only.
    let is_caller = environment.text("CLAUDE_CODE_SESSION_ID").is_none_or(|own| own == id.as_str());
    marker.opted_out &= is_caller && known.is_none();
    if known.as_ref().is_none_or(|known| known.imported) {
        context.store.register(&marker)?;
    }
    let mut session = Session { watched: true, ..context.store.session(id)?.ok_or_else(missing)? };
    if session.imported {
        (session.imported, session.queued_seq, session.old_seq) = (false, 0, 0);
    }
    // The user asks for this session, so what was said while its agent was off counts too.
    if session.agent != Agent::ClaudeCode
        && context.settings(&session.project).is_ok()
        && !context.is_known_excluded(&session.project)
    {
        new_lines::read_on(context, &mut session)?;
    }
    context.store.update_session(&session)?;
    Ok(session)
}
