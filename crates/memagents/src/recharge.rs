//! Loads a session's memory, and adds the end of its transcript that the worker has not read yet.

use std::path::{Path, PathBuf};

use memcore::session::{Digest, Notes, Recharge};
use memcore::{Layout, SessionId};

use crate::{Agent, Error, TranscriptSource};

const MAX_TAIL_BYTES: u64 = 64 << 20;

/// Returns all that can be read. The error of a part that cannot be read goes to `report`.
pub fn load_recharge(
    session: &SessionId,
    transcript: Option<(Agent, &Path)>,
    layout: &Layout,
    mut report: impl FnMut(Error),
) -> Recharge {
    let mut digest = Digest::load(layout, session);
    let (known, cursor) = (digest.transcript.clone(), digest.cursor.clone());
    let (agent, named) = transcript.unwrap_or((Agent::default(), &known));
    if let Some(source) = agent.transcripts_in_hooks()
        && let Some(path) = [named, &known].into_iter().find(|path| path.exists())
    {
        let read =
            |path: PathBuf| source.read(&path, &cursor, MAX_TAIL_BYTES, &mut |event| digest.apply(event));
        let reading = source.checked_path(path, layout).and_then(read).map_err(&mut report);
        digest.skipped_bytes = reading.map_or(0, |reading| reading.skipped_bytes);
        digest.transcript = path.to_owned();
    }
    digest.locate_plan(layout.config());
    let notes = Notes::load(&layout.session_notes(session)).map_err(|error| report(error.into()));
    Recharge::new(notes.ok().flatten(), digest)
}
