//! Caches each session's latest turns for the hooks.

use memcore::SessionId;
use memcore::session::Digest;

use crate::db::Session;
use crate::{Context, Result};

/// Writes the session's digest from its stored turns.
pub fn save_digest(context: &Context, session: &Session) -> Result<()> {
    if session.progress.bytes > 0 {
        let turns = context.store.turns(&session.id)?;
        let mut digest = Digest::new(session.transcript.clone(), session.progress.cursor.clone(), turns);
        digest.inherited = context.store.inherited(&session.id)?;
        digest.save(&context.layout, &session.id)?;
    }
    Ok(())
}

/// Writes again the digests that these sessions have. The caller holds the intake lock.
pub fn refresh_digests(context: &Context, sessions: &[SessionId]) -> Result<()> {
    for id in sessions.iter().filter(|id| context.layout.digest(id).exists()) {
        context.store.session(id)?.map_or(Ok(()), |session| save_digest(context, &session))?;
    }
    Ok(())
}
