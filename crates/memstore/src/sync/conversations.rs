//! Writes a stored conversation for other machines, and takes in theirs. No model learns from those again.

use std::path::{Path, PathBuf};

use memagents::Agent;
use memcore::memory::Scope;
use memcore::text::{self, fingerprint};
use memcore::transcript::{Author, Kind, Turn};
use memcore::{Passage, Project, SessionId, Time, redact};
use serde::{Deserialize, Serialize};

use super::replica::{self, Replica, Unreadable};
use crate::db::{Actor, Session, Summary, Verb};
use crate::edit::Change;
use crate::ingest::Limits;
use crate::{Context, LockKind, Result};

const MAX_ID_CHARS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Conversation {
    agent: Agent,
    /// The project's folder on that machine, with which the paths of edits start.
    root: PathBuf,
    attended: bool,
    turns: Vec<SyncedTurn>,
}

#[derive(Serialize, Deserialize)]
struct SyncedTurn {
    seq: u32,
    id: String,
    part: u32,
    at: Time,
    kind: Kind,
    author: Author,
    text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    detail: String,
}

/// Returns the file for one of this machine's sessions, or `None` if all of it is forgotten.
pub fn conversation_of(context: &Context, id: &SessionId) -> Result<Option<String>> {
    let Some(Session { agent, project, attended, .. }) = context.store.session(id)? else { return Ok(None) };
    let own = context.store.stored_turns(id, 0)?.into_iter().map(|stored| stored.turn);
    let synced = |Turn { seq, uuid, part, timestamp, kind, author, text, detail, .. }| {
        Some(SyncedTurn {
            seq: seq.try_into().ok()?,
            id: uuid,
            part,
            at: timestamp?,
            kind,
            author,
            text,
            detail,
        })
    };
    let turns = Vec::from_iter(own.chain(context.store.titles(id)?).filter_map(synced));
    Ok((!turns.is_empty())
        .then(|| replica::write(&Conversation { agent, root: project.root, attended, turns })))
}

/// Tells whether to fetch this version of another machine's conversation. `replica` says which are forgotten.
pub fn is_wanted(context: &Context, replica: &Replica, id: &SessionId, stamp: &str) -> Result<bool> {
    let is_forgotten =
        replica.sessions.get(&fingerprint(id.as_str())).is_some_and(|presence| !presence.is_there());
    let is_older_copy =
        |known: Session| known.transcript.as_os_str().is_empty() && !known.opted_out && known.stamp != stamp;
    Ok(!is_forgotten && context.store.session(id)?.is_none_or(is_older_copy))
}

impl Conversation {
    pub fn parse(json: &str) -> Result<Self, Unreadable> {
        replica::read(json)
    }
}

/// Stores conversations, each with its id and its stamp, as one change. The limits on history hold for them.
pub fn take_in(
    context: &Context,
    project: &Project,
    arrivals: Vec<(SessionId, String, Conversation)>,
) -> Result<Summary> {
    let (store, limits) = (&context.store, Limits::load(context)?);
    let _intake = context.lock(LockKind::Intake)?;
    let mut change = Change::begin(context, project, Actor::Sync)?;
    let (forgotten, key) = (store.forgotten(None)?, project.key());
    for (id, stamp, Conversation { agent, root, attended, turns }) in arrivals {
        let mut turns =
            Vec::from_iter(turns.into_iter().map(|turn| turn.made_safe(&root, project, limits.now)));
        turns.retain(|turn| {
            let time = turn.timestamp.unwrap_or_default();
            !forgotten.hides(Passage { time, project_key: Some(&key), ..Passage::default() })
        });
        // With no row, what was forgotten here before it came is not reported as forgotten to its machine.
        let Some(active_at) = turns.iter().filter_map(|turn| turn.timestamp).max() else { continue };
        let is_kept = active_at >= limits.cutoff && store.used_bytes()? < limits.max_bytes;
        let queued_seq = turns.iter().map(|turn| turn.seq).max().unwrap_or_default();
        let found = Session::found(id.clone(), agent, project.clone(), attended);
        store.transaction(|| {
            store.add_imported(&Session { active_at, stamp, queued_seq, ..found })?;
            store.drop_turns(&id)?;
            turns.iter().filter(|_| is_kept).try_for_each(|turn| store.add_turn(&id, turn, limits.now))?;
            store.erase_purged_turns()
        })?;
        change.writes.arrived.extend(is_kept.then_some(id));
    }
    if let count @ 1.. = change.writes.arrived.len() {
        change.report(Verb::Added, Scope::Project, text::count(count, "conversation"));
    }
    change.commit()
}

impl SyncedTurn {
    fn made_safe(self, root: &Path, project: &Project, now: Time) -> Turn {
        let Self { seq, id, part, at, kind, author, text, detail } = self;
        let edited = name_below(&root.to_string_lossy(), &text).filter(|_| kind == Kind::Edit);
        let text = edited
            .map(|inside| memcore::files::under(&project.root, &inside).to_string_lossy().into_owned())
            .unwrap_or(text);
        let (uuid, timestamp) = (text::short_line(&id, MAX_ID_CHARS), Some(at.min(now)));
        Turn {
            seq: seq.into(),
            line: 0,
            uuid,
            part,
            timestamp,
            kind,
            author,
            text: redact(&text),
            detail: redact(&detail),
        }
    }
}

/// Returns the name of a path below a root. Both are as the other machine spells them, whatever its system.
fn name_below(root: &str, path: &str) -> Option<String> {
    let is_of_windows = !root.starts_with('/');
    if !is_of_windows {
        return memcore::files::name_in(root.as_ref(), path.as_ref());
    }
    let (root, path) = (root.replace('\\', "/"), path.replace('\\', "/"));
    let (start, rest) = path.split_at_checked(root.trim_end_matches('/').len())?;
    rest.strip_prefix('/')
        .filter(|_| start.eq_ignore_ascii_case(root.trim_end_matches('/')))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::name_below;

    #[test]
    fn an_edit_is_placed_whichever_system_made_it() {
        for (root, path, name) in [
            ("/shop", "/shop/src/a.rs", Some("src/a.rs")),
            (r"C:\shop", r"c:\Shop\src\a.rs", Some("src/a.rs")),
            (r"Z:\", "Z:/a.rs", Some("a.rs")),
            (r"C:\shop", r"C:\shopping\a.rs", None),
            ("/shop", "/Shop/a.rs", None),
        ] {
            assert_eq!(name_below(root, path).as_deref(), name, "{path}");
        }
    }
}
