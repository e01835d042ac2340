//! Takes in what hooks and the client have left: markers from the spool, and new transcript lines.

mod following;
mod reading;
mod rereading;

use memcore::session::Digest;
use memcore::spool::{self, Marker};
use memcore::{Project, SessionId, Time, files, transcript};

pub(crate) use following::keep_as_old;
pub(crate) use reading::{Reading, read_new_lines};

use crate::context::Activity;
use crate::store::Session;
use crate::{Context, Error, Result, edit, plan};

pub(crate) struct Intake {
    /// When something will become due with no further marker.
    pub look_again_at: Option<Time>,
    /// One session's trouble does not hold up the others.
    pub errors: Vec<Error>,
}

/// Brings every watched session up to date. Those that `is_due_now` names have their jobs queued at once.
pub(crate) fn take_in(context: &Context, is_due_now: impl Fn(&SessionId) -> bool) -> Result<Intake> {
    if context.is_read_only() {
        return Ok(Intake { look_again_at: None, errors: Vec::new() });
    }
    let _intake = context.lock(Activity::Intake)?;
    context.store.ensure_sound()?;
    edit::finish_interrupted(context)?;
    rereading::reread_all(context)?;
    let mut errors = Vec::new();
    crate::installation::held::catch_up(&context.layout, context.now())?;
    for claim in spool::claim_all(&context.layout)? {
        match &claim.marker {
            Some(marker) => {
                if register(context, marker)? && marker.event == spool::Event::CleanUpDue {
                    errors.extend(plan::queue_at_session_end(context, &marker.session).err());
                }
            }
            None => context.log("dropped a damaged marker from the spool"),
        }
        claim.finish()?;
    }
    let mut times = Vec::new();
    for mut session in context.store.watched_sessions()? {
        session.learning_due |= is_due_now(&session.id);
        match attend_to(context, &mut session) {
            Ok(time) => times.extend(time),
            Err(error) => {
                context.log(format_args!("session {}: {error}", session.id.short()));
                errors.push(error);
            }
        }
    }
    Ok(Intake { look_again_at: times.into_iter().min(), errors })
}

/// For a reader, which should not pay for an intake when nothing has been said.
pub(crate) fn take_in_news(context: &Context) -> Result<()> {
    let has_grown = |session: &Session| files::has_changed(&session.transcript, &session.stamp);
    if !spool::is_empty(&context.layout)
        || context.store.has_rereads()?
        || context.store.watched_sessions()?.iter().any(has_grown)
    {
        take_in(context, |_| false)?;
    }
    Ok(())
}

/// Returns whether the session is one that we keep track of.
fn register(context: &Context, marker: &Marker) -> Result<bool> {
    if !marker.opted_out && context.is_known_excluded(&marker.project) {
        return Ok(false);
    }
    context.store.atomically(|| {
        let index = marker.project.index();
        if !marker.had_memory && context.store.memory_file(&index)?.is_none() {
            context.store.set_snapshot(&index, "")?;
        }
        following::begin_following(context, marker)?;
        context.store.register(marker)
    })?;
    Ok(true)
}

/// Watches a session that a command names, which no hook may have reported.
pub(crate) fn adopt(context: &Context, id: &SessionId, project: &Project) -> Result<Session> {
    let missing = || Error::NoTranscript(id.to_string());
    let known = context.store.session(id)?;
    let path = match &known {
        Some(session) => session.transcript.clone(),
        None => transcript::find_by_id(id, &context.layout).ok_or_else(missing)?,
    };
    let mut marker =
        Marker::new(spool::Event::Changed, id.clone(), path, project.clone(), &context.environment);
    // The caller's variable speaks for the caller's session only.
    marker.opted_out &=
        context.environment.text("CLAUDE_CODE_SESSION_ID").is_none_or(|own| own == id.as_str())
            && known.is_none();
    match known {
        Some(session) if session.imported => {
            context.store.register(&marker)?;
            let session = context.store.session(id)?.ok_or_else(missing)?;
            context.store.update_session(&Session {
                imported: false,
                queued_seq: 0,
                old_seq: 0,
                ..session
            })?
        }
        Some(session) => context.store.update_session(&Session { watched: true, ..session })?,
        None => context.store.register(&marker)?,
    }
    context.store.session(id)?.ok_or_else(missing)
}

fn attend_to(context: &Context, session: &mut Session) -> Result<Option<Time>> {
    if !session.opted_out {
        let settings = context.settings(&session.project)?;

        if settings.excludes(&session.project, &context.environment) {
            context.store.drop_jobs(&session.id)?;
            return context
                .store
                .update_session(&Session { watched: false, ..session.clone() })
                .map(|()| None);
        }
        let (grew, look_again_at) = context.store.atomically(|| {
            let grew = read_new_lines(context, session)?;
            let look_again_at =
                if session.opted_out { None } else { plan::queue_due_work(context, session, &settings)? };
            context.store.update_session(session)?;
            Ok((grew, look_again_at))
        })?;
        if !session.opted_out {
            if grew || session.watched && !context.layout.digest(&session.id).exists() {
                save_digest(context, session)?;
            }
            // What Claude or the user changed in memory gets its date from being noticed soon.
            if let Err(error) = edit::notice_other_writers(context, &session.project) {
                context.log(error);
            }
            return Ok(look_again_at);
        }
    }
    edit::withdraw(context, session)?;
    Ok(None)
}

pub(crate) fn save_digest(context: &Context, session: &Session) -> Result<()> {
    if session.progress.offset() > 0 {
        let turns = context.store.turns(&session.id)?;
        let mut digest = Digest::new(session.transcript.clone(), session.progress.clone(), turns);
        digest.inherited = context.store.inherited(&session.id)?;
        digest.save(&context.layout, &session.id)?;
    }
    Ok(())
}
