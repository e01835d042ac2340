//! Decides when a clean-up is queued without being asked for.

use memcore::Settings;
use memcore::files::TextFile;
use memcore::memory::{Document, Scope, Size};
use memcore::notice::Subject;
use memstore::db::{Counter, Job, Session, Work};
use memstore::{Context, edit};

use crate::Result;

pub(crate) fn queue_after_extraction(context: &Context, job: &Job, settings: &Settings) -> Result<()> {
    let (store, project) = (&context.store, &job.project);
    let is_time = store.increment(Counter::Extractions(project))? >= settings.gc.every_extractions.into();
    let Some(session) = store.session(&job.session)?.filter(|_| is_time) else { return Ok(()) };
    let mut awaits_user = false;
    // An unattended session never causes a change to global memory.
    for scope in Scope::ALL.into_iter().filter(|scope| job.attended || *scope == Scope::Project) {
        let limit = settings.gc.due_after_extractions(scope);
        awaits_user |= queue_if_over(context, &session, scope, limit, settings)? == Queued::OnceAnnounced;
    }
    if !awaits_user {
        store.reset(Counter::Extractions(project))?;
    }
    Ok(())
}

pub(crate) fn queue_at_session_end(context: &Context, session: &Session, settings: &Settings) -> Result<()> {
    queue_if_over(context, session, Scope::Project, settings.gc.due_at_session_end(), settings).map(drop)
}

#[derive(PartialEq)]
enum Queued {
    Yes,
    No,
    OnceAnnounced,
}

fn queue_if_over(
    context: &Context,
    session: &Session,
    scope: Scope,
    limit: Size,
    settings: &Settings,
) -> Result<Queued> {
    let (layout, project) = (&context.layout, &session.project);
    let path = scope.index(layout, project);
    let size = Document::parse(TextFile::read_text(&path)?).size();
    if !settings.gc.automatic || !size.exceeds(limit) {
        return Ok(Queued::No);
    }
    edit::record_outside_edits(context, project)?;
    let announcement = match scope {
        Scope::Project => Subject::of_project("clean-up", project),
        Scope::Global => Subject::general("clean-up"),
    };
    let Some(file) = context.store.memory_file(&path)? else { return Ok(Queued::No) };
    if file.predates_us && file.cleaned.is_empty() && !file.announced {
        let message = format!(
            "memcore will tidy your {} memory ({} lines, {} characters) after this session. Pins stay and what \
             leaves is archived. Preview it with `claude-memory gc --dry-run`, or switch it off with \
             `automatic = false` under [gc] in {}.",
            scope.name(),
            size.lines,
            size.chars,
            layout.settings().display(),
        );
        announcement.post(layout, &message)?;
        context.store.set_announced(&path)?;
    }
    if announcement.is_unread(layout) {
        return Ok(Queued::OnceAnnounced);
    }
    context.store.queue(session, Work::CleanUp(scope))?;
    Ok(Queued::Yes)
}
