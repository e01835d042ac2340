//! Keeps a session's memory file up to date, from the text after its `LastLine` only.

mod revision;

use memcore::session::Notes;
use memcore::transcript::Turn;
use memcore::{Settings, files, text};
use memmodel::{Payer, Task};
use memstore::db::Job;
use memstore::{Activity, Context};

use crate::Result;
use crate::conversation::{self, Conversation, escape_tags};
use revision::Revision;

pub(crate) fn update(context: &Context, job: &Job, settings: &Settings) -> Result<String> {
    let path = context.layout.session_notes(&job.session);
    let mut calls = 0;
    loop {
        // Under this lock no compaction can add text between "nothing is new" and the job's end.
        let intake = context.lock(Activity::Intake)?;
        let session = context.store.session(&job.session)?.filter(|session| !session.opted_out);
        let all_turns = context.store.turns(&job.session)?;
        let lines = all_turns
            .iter()
            .map(|turn| turn.line)
            .chain(session.iter().map(|session| session.progress.lines))
            .max();
        let mut notes = Notes::load(&path)?.unwrap_or_default();
        if notes.last_line > lines.unwrap_or(0) {
            // The transcript is not the one that these notes counted lines in.
            notes.last_line = 0;
        }
        let new: Vec<Turn> = all_turns.into_iter().filter(|turn| turn.line > notes.last_line).collect();
        let has_prose = new.iter().any(|turn| turn.kind.is_prose());
        let is_wanted = has_prose && session.is_some() && settings.session_memory.enabled;
        let chunk = next_chunk(new, lines.unwrap_or(0), settings);
        let Some((turns, last_line)) = chunk.filter(|_| is_wanted) else {
            context.store.finish_job(job.id)?;
            return Ok(if calls == 0 {
                "nothing new".into()
            } else {
                format!("updated through line {}", notes.last_line)
            });
        };
        let is_last_chunk = Some(last_line) == lines;
        drop(intake);

        let conversation = Conversation::new(turns, None, settings).render();
        let input =
            format!("<notes>\n{}</notes>\n{conversation}", escape_tags(&revision::with_handles(&notes)));
        let revision: Revision =
            memmodel::ask(context, &Payer::of_job(job), Task::SessionNotes, input, settings)?;
        calls += 1;

        let _intake = context.lock(Activity::Intake)?;
        // An opt-out during the call has removed the job, and then nothing may be written.
        if context.store.job(job.id)?.is_some() {
            save(context, job, &notes, &revision, last_line)?;
        }
        let asked_again =
            context.store.session(&job.session)?.is_some_and(|session| session.progress.lines > last_line);
        if is_last_chunk && !asked_again {
            context.store.finish_job(job.id)?;
            return Ok(format!("updated through line {last_line}"));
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
    let file = memcore::memory::read_settled(&path, None)?;
    let mut notes = file.as_ref().and_then(|file| Notes::parse(&file.text)).unwrap_or_default();
    revision::revise(&mut notes, shown, revision, last_line);
    let expected = file.map(|file| file.encode(&file.text));
    let text = notes.to_file(&job.session, context.now());
    if files::replace_unless_changed(&path, expected.as_deref(), Some(text.as_bytes()))? {
        Ok(())
    } else {
        Err(memcore::Error::Contended(path).into())
    }
}
