//! Keeps a session's memory file up to date, from the text after its `LastLine` only.

mod revision;

use memcore::session::Notes;
use memcore::transcript::Turn;
use memcore::{Settings, files, text};
use memmodel::{Caller, Task};
use memstore::db::{Job, Session};
use memstore::{Context, LockKind};

use crate::Result;
use crate::conversation::{self, Conversation, escape_tags};
use revision::Revision;

/// Runs a notes job, with one call for each chunk of new text. Returns a line for the log.
pub(crate) fn update(caller: &Caller, job: &Job) -> Result<String> {
    let Caller { context, settings, .. } = *caller;
    let mut result = "nothing new".to_owned();
    loop {
        // Under this lock no compaction can add text between "nothing is new" and the job's end.
        let intake = context.lock(LockKind::Intake)?;
        let session = context.store.session(&job.session)?.filter(|session| !session.opted_out);
        let mut turns = context.store.turns(&job.session)?;
        let lines_read = session.as_ref().map_or(0, |session| session.progress.lines);
        let lines = turns.iter().map(|turn| turn.line).fold(lines_read, u64::max);
        let mut notes = Notes::load(&context.layout.session_notes(&job.session))?.unwrap_or_default();
        if notes.last_line > lines {
            // The transcript is not the one that these notes counted lines in.
            notes.last_line = 0;
        }
        let set_aside = session.as_ref().and_then(Session::set_aside_until);
        turns.retain(|turn| turn.line > notes.last_line && Some(turn.seq) > set_aside);
        let has_prose = turns.iter().any(|turn| turn.kind.is_prose());
        let is_wanted = has_prose && session.is_some() && settings.session_memory.enabled;
        let Some((turns, last_line)) = next_chunk(turns, lines, settings).filter(|_| is_wanted) else {
            context.store.finish_job(job.id)?;
            return Ok(result);
        };
        drop(intake);

        let conversation = Conversation::in_full(turns, settings).render();
        let input =
            format!("<notes>\n{}</notes>\n{conversation}", escape_tags(&revision::with_labels(&notes)));
        let revision: Revision = caller.ask(Task::SessionNotes, input)?;

        let _intake = context.lock(LockKind::Intake)?;
        if context.store.job(job.id)?.is_none() {
            return Ok("dropped: the session opted out meanwhile".into());
        }
        save(context, job, &notes, &revision, last_line)?;
        result = format!("updated through line {last_line}");
        // This does not depend on the file, so a `LastLine` that fails to read back cannot repeat the call.
        let has_grown =
            context.store.session(&job.session)?.is_some_and(|now| now.progress.lines > last_line);
        if last_line == lines && !has_grown {
            context.store.finish_job(job.id)?;
            return Ok(result);
        }
    }
}

/// Returns the first chunk, in whole lines, and the line through which the notes will then be complete.
fn next_chunk(mut turns: Vec<Turn>, lines: u64, settings: &Settings) -> Option<(Vec<Turn>, u64)> {
    turns.sort_by_key(|turn| (turn.line, turn.part));
    // Notes need the gist of a huge message, and the cursor cannot stop in the middle of a line.
    let max_bytes = settings.learning.chunk_bytes / 2;
    for turn in turns.iter_mut().filter(|turn| turn.text.len() > max_bytes) {
        turn.text = text::shorten_middle(&turn.text, max_bytes * turn.text.chars().count() / turn.text.len());
    }
    let last = conversation::chunks(&turns, settings).first()?.last;
    let line = turns.iter().find(|turn| turn.seq == last)?.line;
    let rest = turns.split_off(turns.partition_point(|turn| turn.line <= line));
    Some((turns, if rest.is_empty() { lines } else { line }))
}

/// Saves the revision. It reads the file again first, so that an edit made during the call survives.
fn save(context: &Context, job: &Job, shown: &Notes, revision: &Revision, last_line: u64) -> Result<()> {
    let path = context.layout.session_notes(&job.session);
    let file = memcore::memory::read_when_stable(&path, None)?;
    let mut notes = file.as_ref().and_then(|file| Notes::parse(&file.text)).unwrap_or_default();
    revision::revise(&mut notes, shown, revision, last_line);
    let expected = file.map(|file| file.encode(&file.text));
    let text = notes.to_file(&job.session, context.now());
    let is_saved = files::replace_unless_changed(&path, expected.as_deref(), Some(text.as_bytes()))?;
    if is_saved { Ok(()) } else { Err(memcore::Error::Contended(path).into()) }
}
