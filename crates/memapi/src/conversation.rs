//! Shows a whole session: every stored turn, and what memcore added to it.

use memagents::Agent;
use memagents::claude_code::transcript::{Cause, Injection, injections};
use memcore::memory::Scope;
use memcore::{Forgotten, Passage, Time, text};
use memstore::caches::index::turns;
use memstore::db::{Session, StoredTurn, Verb};
use memstore::{Context, identity};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::timeline::{self, Overview};
use crate::{Error, Hit, Memory, Result, SessionView};

const CALL_CHARS: usize = 200;
const FORGOTTEN_LINE: &str = "- [forgotten since]";

#[derive(Debug, Serialize)]
pub struct Conversation {
    pub session: Overview,
    pub turns: Vec<Hit>,
    pub injected: Vec<Injected>,
    /// Says why `injected` is empty, if it could not be read.
    pub injected_unknown: Option<String>,
}

/// One text that memcore added to a session.
#[derive(Debug, Serialize)]
pub struct Injected {
    pub cause: Cause,
    pub at: Option<Time>,
    /// How many turns came before it.
    pub after_turns: usize,
    pub tokens: usize,
    /// `None` if something was purged since, or a session was forgotten. The text may quote that.
    pub text: Option<String>,
    /// The tool call that failed or was held. It is hidden together with the text.
    pub call: Option<String>,
}

impl Memory {
    /// Returns the session whose id starts with this text.
    pub fn conversation(&self, id: &str) -> Result<Conversation> {
        let Opened { context, .. } = self.read_conversations(Depth::Transcripts)?;
        let unknown = || {
            Error::Refused(
                "no stored session has this id. It may have been forgotten. Choose one from the list.".into(),
            )
        };
        let id = self.session_starting_with(id)?.ok_or_else(unknown)?;
        let session = context.store.session(&id)?.ok_or_else(unknown)?;
        let view = SessionView::of(context, &id)?.ok_or_else(unknown)?;
        let overview = timeline::overviews(context, &session.project, [view])?.pop().ok_or_else(unknown)?;

        let owner = turns::owner(context, &id)?;
        let with_line = |stored: &StoredTurn| {
            Some((stored.turn.line, Hit::from_start(turns::item(stored, &id, &owner)?, 0.0)))
        };
        let (lines, turns): (Vec<u64>, Vec<Hit>) =
            context.store.stored_turns(&id, 0)?.iter().filter_map(with_line).unzip();
        let (injected, injected_unknown) = match read_injections(&session) {
            Ok(found) => (without_forgotten(context, &session, found, &lines)?, None),
            Err(cause) => (Vec::new(), Some(cause)),
        };
        Ok(Conversation { session: overview, turns, injected, injected_unknown })
    }
}

fn read_injections(session: &Session) -> Result<Vec<Injection>, String> {
    if session.agent != Agent::ClaudeCode {
        return Err("This is known only for Claude Code's sessions.".into());
    }
    if !session.transcript.exists() {
        return Err(
            "That is recorded only in Claude Code's transcript, which is not on this machine now.".into()
        );
    }
    injections(&session.transcript).map_err(|error| format!("The transcript could not be read: {error}"))
}

/// Hides what the user has taken out since. Forgetting and purging do not change the client's transcript.
fn without_forgotten(
    context: &Context,
    session: &Session,
    found: Vec<Injection>,
    turn_lines: &[u64],
) -> Result<Vec<Injected>> {
    let erased_at = last_erasure(context, session)?;
    let mut forgotten = Forgotten::default();
    for scope in Scope::ALL {
        let file = scope.memory_file(&context.layout, &session.project);
        forgotten.entries.extend(context.store.forgotten(Some(&file))?.entries);
    }
    let shown = |Injection { cause, line, time: at, text, call }| {
        let time = at.unwrap_or_default();
        let is_forgotten = |text: &str| forgotten.suppresses(Passage { text, time, ..Passage::default() });
        let lines = text.lines().map(|line| if is_forgotten(line) { FORGOTTEN_LINE } else { line });
        let is_shown = erased_at.is_none_or(|erased_at| erased_at < time);
        Injected {
            cause,
            at,
            after_turns: turn_lines.iter().take_while(|turn_line| **turn_line <= line).count(),
            tokens: text::tokens(&text),
            text: is_shown.then(|| Vec::from_iter(lines).join("\n")),
            call: call.filter(|_| is_shown).map(|call| text::short_line(&call, CALL_CHARS)),
        }
    };
    Ok(found.into_iter().map(shown).collect())
}

/// Returns when text was last taken out in a way that leaves nothing to recognise it by.
fn last_erasure(context: &Context, Session { project, .. }: &Session) -> Result<Option<Time>> {
    let mut times = vec![context.store.last_purge()?];
    for project in [vec![project.clone()], identity::clones(context, project)].concat() {
        times.push(context.store.last_forgetting(&project)?);
        let mut changes = context.store.changes(&project, 0)?.into_iter().map(|change| change.summary);
        let purge = changes.find(|summary| summary.lines.iter().any(|line| line.verb == Verb::Purged));
        times.push(purge.map(|summary| summary.at));
    }
    Ok(times.into_iter().flatten().max())
}
