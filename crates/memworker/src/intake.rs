//! Takes in what hooks and the client have left: markers from the spool, and new transcript lines.

use memagents::spool;
use memcore::{Project, SessionId, Time, files};
use memstore::db::Session;
use memstore::ingest::{Import, Progress, read_new_lines, register, reread_all, save_digest};
use memstore::{Activity, Context, edit, erase};

use crate::{Error, Result, plan, sharing};

pub struct Intake {
    /// When something will become due with no further marker.
    pub look_again_at: Option<Time>,
    /// One session's trouble does not hold up the others.
    pub errors: Vec<Error>,
}

/// Brings every watched session up to date. Those that `is_due_now` names have their jobs queued at once.
pub fn take_in(context: &Context, is_due_now: impl Fn(&SessionId) -> bool) -> Result<Intake> {
    if context.is_read_only() {
        return Ok(Intake { look_again_at: None, errors: Vec::new() });
    }
    let _intake = context.lock(Activity::Intake)?;
    context.store.ensure_sound()?;
    erase::finish_interrupted(context)?;
    reread_all(context)?;
    let mut errors = Vec::new();
    memstore::ingest::held::catch_up(&context.layout, context.now())?;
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
pub fn take_in_news(context: &Context) -> Result<()> {
    let has_grown = |session: &Session| files::has_changed(&session.transcript, &session.stamp);
    if !spool::is_empty(&context.layout)
        || context.store.has_rereads()?
        || context.store.watched_sessions()?.iter().any(has_grown)
    {
        take_in(context, |_| false)?;
    }
    Ok(())
}

fn attend_to(context: &Context, session: &mut Session) -> Result<Option<Time>> {
    if !session.opted_out {
        let settings = context.settings(&session.project)?;

        if settings.excludes(&session.project, &context.environment) {
            context.store.drop_jobs(&session.id)?;
            context.store.update_session(&Session { watched: false, ..session.clone() })?;
            return Ok(None);
        }
        let (grew, look_again_at) = context.store.transaction_with(|| {
            let grew = read_new_lines(context, session)?;
            let look_again_at =
                if session.opted_out { None } else { plan::queue_due_work(context, session, &settings)? };
            context.store.update_session(session)?;
            Ok::<_, Error>((grew, look_again_at))
        })?;
        if !session.opted_out {
            if grew || session.watched && !context.layout.digest(&session.id).exists() {
                save_digest(context, session)?;
            }
            // What Claude or the user changed in memory gets its date from being noticed soon.
            if let Err(error) = edit::record_outside_edits(context, &session.project) {
                context.log(error);
            }
            return Ok(look_again_at);
        }
    }
    withdraw(context, session)?;
    Ok(None)
}

/// Stores what is new in the transcripts that no hook reported, for one project or all. Returns the warnings.
pub fn import_news(context: &Context, project: Option<&Project>) -> Result<Vec<String>> {
    let mut import = Import::of_news(context, project)?;
    if context.is_read_only() {
        let is_behind = import.has_transcripts() || !spool::is_empty(&context.layout);
        let warning = "Claude Code's folder is read-only here, so the newest messages may be missing.";
        return Ok(Vec::from_iter(is_behind.then(|| warning.to_owned())));
    }
    while !import.is_done() {
        import_step(context, &mut import, &mut |_| {})?;
    }
    Ok(import.warnings)
}

/// Looks through every transcript, and stores what is new.
pub fn import_all(context: &Context, mut report: impl FnMut(Progress)) -> Result<Import> {
    let mut import = Import::of_everything(context)?;
    while !import.is_done() {
        import_step(context, &mut import, &mut report)?;
    }
    Ok(import)
}

pub(crate) fn import_step(
    context: &Context,
    import: &mut Import,
    report: &mut impl FnMut(Progress),
) -> Result<()> {
    let _intake = context.lock(Activity::Intake)?;
    import.step(context, report)?.iter().try_for_each(|session| withdraw(context, session))
}

fn withdraw(context: &Context, session: &Session) -> Result<()> {
    erase::withdraw(context, session)?;
    sharing::after_change(context, &session.project, context.now());
    Ok(())
}
