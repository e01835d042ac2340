//! Keeps the stored conversations within their limits. The oldest are deleted first.

use std::collections::HashSet;
use std::time::Duration;

use memcore::notice::Subject;
use memcore::{SessionId, files, text};

use crate::db::{Property, Session};

use crate::ingest::Limits;
use crate::{Context, LockKind, Result, caches};

/// A cache is made again if its session is resumed.
const KEEP_CACHES: Duration = Duration::from_secs(30 * 24 * 3600);
const TOLD_OF_CAP: Property<bool> = Property::new("history cap told");

/// Applies the limits, and returns a line for each one that deleted something.
pub fn enforce(context: &Context) -> Result<Vec<String>> {
    let store = &context.store;
    let limits = Limits::load(context)?;
    let _intake = context.lock(LockKind::Intake)?;
    let mut dropped = Vec::new();
    let (expired, crowded_out) = store.transaction(|| {
        let expired = store.idle_sessions(limits.cutoff)?;
        expired.iter().try_for_each(|session| drop_text(context, session).map(drop))?;
        let mut crowded_out = 0;
        if store.used_bytes()? > limits.max_bytes {
            for session in store.idle_sessions(limits.now)? {
                if store.used_bytes()? > limits.max_bytes {
                    crowded_out += usize::from(drop_text(context, &session)?);
                    dropped.push(session);
                }
            }
        }
        dropped.extend(expired.iter().cloned());
        Ok((expired.len(), crowded_out))
    })?;
    drop_from_briefs(context, &dropped)?;
    if expired > 0 {
        store.scrub()?;
    }
    if crowded_out > 0 && store.set_property(None, &TOLD_OF_CAP, true)? {
        let message = "memcore's stored conversations have reached history.max_megabytes, so the oldest ones are now deleted. Memory is not affected.";
        Subject::general("history-cap").post(&context.layout, message)?;
    }

    let deleted = |reason, count| {
        (count > 0).then(|| format!("{reason}: deleted the text of {}", text::count(count, "session")))
    };
    let changes = store.keep_newest_changes(limits.max_changes)?;
    let undoing = format!("history.max_changes: the oldest {changes} changes can no longer be undone");
    let lines = [deleted(limits.reason, expired), deleted("history.max_megabytes", crowded_out)];
    let lines = lines.into_iter().flatten().chain((changes > 0).then_some(undoing));
    Ok(lines.inspect(|line| context.log(line)).collect())
}

/// A project may be excluded after its old sessions were taken in. They come back if it is let in again.
pub fn drop_excluded(context: &Context) -> Result<()> {
    let store = &context.store;
    let _intake = context.lock(LockKind::Intake)?;
    for project in store.projects()? {
        if !context.is_known_excluded(&project) {
            continue;
        }
        let mut dropped = 0;
        store.transaction(|| {
            for id in store.session_ids(Some(&project))? {
                let Some(session) = store.session(&id)? else { continue };
                if drop_text(context, &id)? {
                    store.drop_jobs(&id)?;
                    store.update_session(&session.unread())?;
                    dropped += 1;
                }
            }
            Ok(())
        })?;
        if dropped > 0 {
            caches::clear(context, Some(&project))?;
            store.scrub()?;
            let sessions = text::count(dropped, "session");
            context.log(format_args!("{} is excluded: deleted the text of {sessions}", project.name()));
        }
    }
    Ok(())
}

pub fn drop_old_caches(context: &Context) -> Result<()> {
    for path in files::list(&context.layout.session_caches())? {
        let modified = path.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_CACHES)) {
            files::remove_if_present(&path)?;
        }
    }
    Ok(())
}

/// The brief's cache quotes sessions, and nothing else updates it in a project that is no longer used.
fn drop_from_briefs(context: &Context, sessions: &[SessionId]) -> Result<()> {
    let mut done = HashSet::new();
    for id in sessions {
        if let Some(Session { project, .. }) = context.store.session(id)?
            && done.insert(project.key())
            && context.layout.project_cache(&project).exists()
        {
            caches::brief::update_sessions(context, &project)?;
        }
    }
    Ok(())
}

fn drop_text(context: &Context, session: &SessionId) -> Result<bool> {
    files::remove_if_present(&context.layout.digest(session))?;
    context.store.drop_turns(session)
}
