//! Decides when a clean-up is queued without being asked for.

use memcore::Settings;
use memcore::files::TextFile;
use memcore::memory::{Document, Scope, Size};
use memcore::notice::Subject;
use memstore::Context;
use memstore::db::{Counter, Job, JobKind, Session};

use crate::{Result, refresh};

/// Counts a learning job, and checks the sizes of the files after every few.
pub(crate) fn queue_after_extraction(context: &Context, job: &Job, settings: &Settings) -> Result<()> {
    let (store, project) = (&context.store, &job.project);
    let is_time = store.increment(Counter::Extractions(project))? >= settings.gc.every_extractions.into();
    let Some(session) = store.session(&job.session)?.filter(|_| is_time) else { return Ok(()) };
    let mut awaits_user = false;
    // An unattended session never causes a change to global memory.
    for scope in Scope::ALL.into_iter().filter(|scope| job.attended || *scope == Scope::Project) {
        let limit = settings.gc.due_after_extractions(scope);
        awaits_user |= queue_if_over(context, &session, scope, limit, settings)?;
    }
    if !awaits_user {
        store.reset(Counter::Extractions(project))?;
    }
    Ok(())
}

/// Queues a clean-up if the file is over the limit. Returns whether that has to wait until the user has been told.
pub(crate) fn queue_if_over(
    context: &Context,
    session: &Session,
    scope: Scope,
    limit: Size,
    settings: &Settings,
) -> Result<bool> {
    let (layout, project) = (&context.layout, &session.project);
    let path = scope.memory_file(layout, project);
    let size = Document::parse(TextFile::read_text(&path)?).size();
    if !settings.gc.automatic || !size.exceeds(limit) {
        return Ok(false);
    }
    refresh::record_outside_edits(context, project, &Scope::ALL)?;
    let announcement = match scope {
        Scope::Project => Subject::of_project("clean-up", project),
        Scope::Global => Subject::general("clean-up"),
    };
    let Some(file) = context.store.memory_file(&path)? else { return Ok(false) };
    if file.predates_us && file.cleaned.is_empty() && !file.announced {
        let message = format!(
            "memcore will clean up your {} memory ({} lines, {} characters) after this session. Pinned entries stay, and whatever \
             is removed is archived. Preview it with `claude-memory gc --dry-run`, or turn it off with \
             `claude-memory config set gc.automatic false`.",
            scope.name(),
            size.lines,
            size.chars,
        );
        announcement.post(layout, &message)?;
        context.store.set_announced(&path)?;
    }
    let awaits_user = announcement.is_unread(layout);
    if !awaits_user {
        context.store.queue(session, JobKind::CleanUp(scope))?;
    }
    Ok(awaits_user)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::tests::Fixture;

    #[test]
    fn sizes_are_checked_every_few_extractions_and_an_old_file_waits_for_its_announcement() {
        let fixture = Fixture::with_settings("gc.every_extractions = 2\ngc.due_lines = 1");
        let Fixture { context, session, settings, .. } = &fixture;
        testkit::write(session.project.memory_file(), "- Use pnpm.\n- Deploy on Fridays.\n");
        context.store.queue(session, JobKind::SessionNotes).unwrap();
        let job = context.store.jobs().unwrap().remove(0);
        fixture.take_queued();
        let cleans_up = || {
            queue_after_extraction(context, &job, settings).unwrap();
            fixture.take_queued() == [JobKind::CleanUp(Scope::Project)]
        };
        assert_eq!([cleans_up(), cleans_up(), cleans_up()], [false; 3]);
        let notices = memcore::notice::take(&context.layout, &session.project);
        assert!(
            matches!(&notices[..], [notice] if notice.starts_with("memcore will clean up your project memory"))
        );
        assert_eq!([cleans_up(), cleans_up(), cleans_up()], [true, false, true]);
    }
}
