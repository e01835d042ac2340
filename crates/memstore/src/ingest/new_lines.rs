//! Reads a transcript from its cursor, and stores the turns.

use std::path::PathBuf;

use memagents::{Progress, Stay, switch};
use memcore::transcript::{Event, Kind};
use memcore::{Project, Time, files};

use crate::db::{Session, Span};
use crate::{Context, Result};

/// Stores the turns after the cursor, and moves the cursor in `session`. Returns whether there were lines.
pub fn read_new_lines(context: &Context, session: &mut Session) -> Result<bool> {
    let has_grown = read_on(context, session)?;
    if has_grown {
        set_aside_time_off(context, session, context.now())?;
    }
    Ok(has_grown)
}

/// Adds to the session's backlog what was said before its agent was last turned on. It was on at `seen_at`.
pub(super) fn set_aside_time_off(context: &Context, session: &mut Session, seen_at: Time) -> Result<()> {
    let Some(agent) = session.agent.as_other().filter(|_| !session.opted_out) else { return Ok(()) };
    // Where that cannot be recorded, as in a read-only folder, no earlier time is sure.
    let since = switch::on_since(agent, seen_at, &context.layout).unwrap_or(seen_at);
    let turns = context.store.own_turns(&session.id, Span::after(session.queued_seq))?;
    if let Some(last) = turns.iter().rfind(|turn| turn.timestamp < Some(since)) {
        (session.queued_seq, session.old_seq) = (last.seq, last.seq);
    }
    Ok(())
}

/// Works like `read_new_lines`, but sets nothing aside.
pub(super) fn read_on(context: &Context, session: &mut Session) -> Result<bool> {
    let Some(path) = locate(context, session)? else { return Ok(false) };
    session.transcript = path;
    NewLines::read(session)?.map_or(Ok(false), |lines| lines.store(context, session).map(|()| true))
}

/// Holds the new part of a transcript. Reading needs no database, so several can be read at once.
pub(super) struct NewLines {
    events: Vec<Event>,
    progress: Progress,
    started_over: bool,
    stamp: String,
    modified: Option<Time>,
}

impl NewLines {
    /// Reads from the cursor on. Returns `None` if the file has not changed.
    pub fn read(session: &Session) -> memagents::Result<Option<Self>> {
        let metadata = fs_err::metadata(&session.transcript)?;
        let stamp = files::stamp(&metadata);
        let modified = metadata.modified().ok().map(Time::from);
        if stamp == session.stamp {
            return Ok(None);
        }
        let (source, mut events) = (session.agent.transcripts(), Vec::new());
        let memagents::Reading { progress, started_over, .. } =
            source.read(&session.transcript, &session.progress.cursor, u64::MAX, &mut |event| {
                events.push(event)
            })?;
        Ok(Some(Self { events, progress, started_over, stamp, modified }))
    }

    /// Stores the turns, and moves the cursor in `session`.
    pub fn store(self, context: &Context, session: &mut Session) -> Result<()> {
        let store = &context.store;
        let now = context.now();
        let short = session.id.short();
        if self.started_over {
            context.log(format_args!("session {short}: the transcript was replaced, so it is read again"));
            store.clear_line_numbers(&session.id)?;
        }
        session.opted_out |= self.events.contains(&Event::OptOut);
        // A title is stored only beside turns, and the client may write it before the first.
        let mut titles = Vec::new();
        let excluded =
            Vec::from_iter(self.progress.stays.iter().filter(|stay| is_excluded(context, session, stay)));
        for event in self.events {
            match event {
                _ if session.opted_out => break,
                Event::Turn(turn) if turn.kind == Kind::Title => {
                    titles.extend(excluded.is_empty().then_some(turn))
                }
                Event::Turn(turn) if excluded.iter().any(|stay| stay.turns.contains(&turn.seq)) => {}
                Event::Turn(turn) => store.add_turn(&session.id, &turn, now)?,
                Event::Rewind { from_seq } => {
                    titles.retain(|title| title.seq < from_seq);
                    store.rewind(&session.id, from_seq)?
                }
                Event::ForkedFrom(parent) => {
                    session.opted_out = store.session(&parent)?.is_some_and(|parent| parent.opted_out)
                }
                Event::OptOut => {}
            }
        }
        for title in titles.iter().filter(|_| !session.opted_out) {
            store.add_title(&session.id, title)?;
        }
        store.erase_purged_turns()?;
        let damaged = self.progress.damaged_lines.saturating_sub(session.progress.damaged_lines);
        if damaged > 0 {
            context.log(format_args!("session {short}: skipped damage in {damaged} transcript lines"));
        }
        session.active_at = session.active_at.max(self.modified.unwrap_or(now)).min(now);
        (session.progress, session.stamp) = (self.progress, self.stamp);
        Ok(())
    }
}

/// Tells whether the session has been in an excluded project. The caller has checked the session's own.
fn is_excluded(context: &Context, session: &Session, Stay { directory, .. }: &Stay) -> bool {
    directory.is_absolute() && *directory != session.project.directory && {
        let project = Project::resolve(directory, &context.layout, &context.environment);
        context.readable_settings(&project).excludes(&project, &context.environment)
    }
}

/// Finds the transcript. There is none if the session never had a prompt, or if the client has deleted it.
fn locate(context: &Context, session: &Session) -> Result<Option<PathBuf>> {
    let path = Some(session.transcript.clone()).filter(|path| path.exists());
    let source = session.agent.transcripts();
    let path = path.or_else(|| source.find(&session.id, &context.layout));
    Ok(path.map(|path| source.checked_path(&path, &context.layout)).transpose()?)
}
