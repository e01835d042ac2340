//! Takes in what has happened since memcore last looked: markers from hooks, new transcript lines and outside edits.

use std::slice::from_ref;

use memagents::spool;
use memcore::memory::Scope;
use memcore::{Project, SessionId, Settings, Time, files};
use memstore::caches::Changed;
use memstore::db::Session;

use memstore::ingest::{self, Import, Progress, held};
use memstore::{Context, LockKind, erase};

use crate::refresh::{record_outside_edits, refresh};
use crate::{Error, Result, plan};

/// Says how far `catch_up` looks. Only `Queue` and `Everything` take a lock when nothing is new.
#[derive(Clone, Copy)]
pub enum Depth<'a> {
    Nothing,
    /// Records the outside edits to these memory files.
    MemoryFiles(&'a [Scope]),
    /// Reads the sessions that hooks have reported, and then updates the brief's caches.
    Brief,
    /// Reads the sessions that hooks have reported, and queues the jobs that time has made due.
    Due,
    /// As `Due`, for whoever runs the queue. The sessions that the function picks are due at once.
    Queue(&'a dyn Fn(&SessionId) -> bool),
    /// Reads the reported sessions, and looks for new transcripts of the given project.
    Transcripts,
    /// Reads the reported sessions, and looks for new transcripts of all projects.
    AllTranscripts,
    /// Checks every transcript, however old. The function is told of the progress.
    Everything(&'a dyn Fn(Progress)),
}

#[derive(Default)]
pub struct CaughtUp {
    /// Says when a job will become due with no further marker.
    pub look_again_at: Option<Time>,
    /// Lists the projects of the sessions that were read for the last time. No watched session may lead to them now.
    pub unwatched: Vec<Project>,
    /// Holds the errors of single sessions, which do not hold up the others.
    pub errors: Vec<Error>,
    /// Says what was left out, and why.
    pub warnings: Vec<String>,
    pub transcripts_read: usize,
    pub bytes_read: u64,
}

/// Stores what is new, as far as `depth` says. Reported sessions are read whichever project they belong to.
pub fn catch_up(context: &Context, projects: &[Project], depth: Depth) -> Result<CaughtUp> {
    let reads_sessions = !context.is_read_only()
        && match depth {
            Depth::Nothing | Depth::MemoryFiles(_) => false,
            Depth::Brief | Depth::Transcripts | Depth::AllTranscripts => has_news(context)?,
            Depth::Due => has_news(context)? || has_due_work(context)?,
            Depth::Queue(_) | Depth::Everything(_) => true,
        };
    if reads_sessions && matches!(depth, Depth::Queue(_)) {
        let _intake = context.lock(LockKind::Intake)?;
        ingest::report_unhooked(context)?;
    }
    let is_due_now = if let Depth::Queue(is_due_now) = depth { is_due_now } else { &|_: &_| false };
    let mut done = if reads_sessions { read_reported(context, is_due_now)? } else { CaughtUp::default() };
    match depth {
        Depth::Nothing | Depth::Due | Depth::Queue(_) => {}
        Depth::MemoryFiles(scopes) => {
            projects.iter().try_for_each(|project| record_outside_edits(context, project, scopes))?;
        }
        Depth::Brief => done.warnings = refresh(context, projects, Changed::Sessions)?,
        Depth::Transcripts => done.import(context, Import::of_news(context, projects.first())?, &|_| {})?,
        Depth::AllTranscripts => done.import(context, Import::of_news(context, None)?, &|_| {})?,
        Depth::Everything(report) => done.import(context, Import::of_everything(context)?, report)?,
    }
    Ok(done)
}

/// Says whether a hook has reported anything, a session has grown, or an earlier run was cut short.
fn has_news(context: &Context) -> Result<bool> {
    let has_grown = |session: &Session| files::has_changed(&session.transcript, &session.stamp);
    Ok(!spool::is_empty(&context.layout)
        || !held::waiting(&context.layout)?.is_empty()
        || context.store.has_rereads()?
        || erase::is_unfinished(context)?
        || context.store.watched_sessions()?.iter().any(has_grown))
}

fn has_due_work(context: &Context) -> Result<bool> {
    for session in context.store.watched_sessions()? {
        // Broken settings are reported by reading the session.
        let Ok(settings) = context.settings(&session.project) else { return Ok(true) };
        if session.opted_out
            || is_kept_out(context, &session, &settings)
            || plan::has_due_work(context, &session, &settings)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Registers the hooks' markers, and then reads every watched session.
fn read_reported(context: &Context, is_due_now: &dyn Fn(&SessionId) -> bool) -> Result<CaughtUp> {
    let _intake = context.lock(LockKind::Intake)?;
    context.store.ensure_sound()?;
    erase::finish_interrupted(context)?;
    ingest::reread_all(context)?;
    let mut errors = Vec::new();
    held::catch_up(&context.layout, context.now())?;
    for claim in spool::claim_all(&context.layout)? {
        match &claim.marker {
            Some(marker) => {
                if ingest::register(context, marker)? && marker.event == spool::Event::CleanUpDue {
                    errors.extend(plan::queue_at_session_end(context, &marker.session).err());
                }
            }
            None => context.log("dropped a damaged marker from the spool"),
        }
        claim.finish()?;
    }
    let (mut times, mut unwatched) = (Vec::new(), Vec::new());
    for mut session in context.store.watched_sessions()? {
        session.learning_due |= is_due_now(&session.id);
        match read_session(context, &mut session) {
            Ok(time) => times.extend(time),
            Err(error) => {
                context.log(format_args!("session {}: {error}", session.id.short()));
                errors.push(error);
            }
        }
        unwatched.extend((!session.watched && !session.opted_out).then_some(session.project));
    }
    Ok(CaughtUp { look_again_at: times.into_iter().min(), unwatched, errors, ..CaughtUp::default() })
}

/// Stores a session's new turns and queues its jobs. Returns when to look at it again.
fn read_session(context: &Context, session: &mut Session) -> Result<Option<Time>> {
    if session.opted_out {
        return withdraw(context, session).map(|()| None);
    }
    let settings = context.settings(&session.project)?;
    if is_kept_out(context, session, &settings) {
        context.store.drop_jobs(&session.id)?;
        context.store.update_session(&Session { watched: false, ..session.clone() })?;
        return Ok(None);
    }
    let (grew, look_again_at) = context.store.transaction_with(|| {
        let grew = ingest::read_new_lines(context, session)?;
        let look_again_at =
            if session.opted_out { None } else { plan::queue_due_work(context, session, &settings)? };
        context.store.update_session(session)?;
        Ok::<_, Error>((grew, look_again_at))
    })?;
    // The new lines may have held the opt-out.
    if session.opted_out {
        return withdraw(context, session).map(|()| None);
    }
    if grew || session.watched && !context.layout.digest(&session.id).exists() {
        ingest::save_digest(context, session)?;
    }
    // An edit is dated when it is recorded, so that has to happen soon.
    record_outside_edits(context, &session.project, &Scope::ALL).unwrap_or_else(|error| context.log(error));
    Ok(look_again_at)
}

fn is_kept_out(context: &Context, session: &Session, settings: &Settings) -> bool {
    !session.agent.is_on(settings) || settings.excludes(&session.project, &context.environment)
}

impl CaughtUp {
    fn import(&mut self, context: &Context, mut import: Import, report: &dyn Fn(Progress)) -> Result<()> {
        if context.is_read_only() {
            let is_behind = import.has_transcripts() || !spool::is_empty(&context.layout);
            let warning = "Claude Code's folder is read-only here, so the newest messages may be missing.";
            self.warnings.extend(is_behind.then(|| warning.to_owned()));
            return Ok(());
        }
        while !import.is_done() {
            import_step(context, &mut import, report)?;
        }
        (self.transcripts_read, self.bytes_read) = (import.transcripts_read, import.progress.bytes_read);
        self.warnings = import.warnings;
        Ok(())
    }
}

/// Stores one batch of the transcripts that no hook reported.
pub(crate) fn import_step(context: &Context, import: &mut Import, report: &dyn Fn(Progress)) -> Result<()> {
    let _intake = context.lock(LockKind::Intake)?;
    import.step(context, &mut |done| report(done))?.iter().try_for_each(|session| withdraw(context, session))
}

fn withdraw(context: &Context, session: &Session) -> Result<()> {
    erase::withdraw(context, session)?;
    refresh(context, from_ref(&session.project), Changed::Commit(context.now())).map(drop)
}
