//! Corrects the turns that an older version stored: their authors, their redaction, and what it missed.
//!
//! Stored turns keep their ids and their places, and the cursor stays, so nothing is learnt from twice.

use std::collections::{HashMap, HashSet};

use memagents::claude_code::transcript;
use memcore::transcript::{Author, Event, Kind, Turn};
use memcore::{Time, redact};

use super::digest::refresh_digests;
use crate::db::Session;
use crate::{Context, Result};

const SESSIONS_PER_TRANSACTION: u32 = 200;

pub fn reread_all(context: &Context) -> Result<()> {
    let store = &context.store;
    let mut has_redacted = false;
    while store.has_rereads()? {
        let purged_at = store.last_purge()?;
        store.transaction(|| {
            for id in store.take_rereads(SESSIONS_PER_TRANSACTION)? {
                let Some(session) = store.session(&id)? else { continue };
                has_redacted |= reread(context, &session, purged_at)?;
                refresh_digests(context, &[id])?;
            }
            Ok(())
        })?;
    }
    if has_redacted { store.scrub() } else { Ok(()) }
}

/// Corrects one session, and returns whether a stored turn had a secret in it.
fn reread(context: &Context, session: &Session, purged_at: Option<Time>) -> Result<bool> {
    let store = &context.store;
    let stored = store.turns_with_forgotten(&session.id)?;
    let fresh = read_again(context, session).unwrap_or_default();
    let key = |turn: &Turn| (turn.uuid.clone(), turn.part);
    let authors: HashMap<_, _> = fresh.iter().map(|turn| (key(turn), (turn.kind, turn.author))).collect();

    let mut has_redacted = false;
    for turn in &stored {
        let author = match authors.get(&key(turn)) {
            Some(&(kind, author)) if kind == turn.kind => author,
            _ => guess_author(turn, session),
        };
        let corrected =
            Turn { author, text: redact(&turn.text), detail: redact(&turn.detail), ..turn.clone() };
        has_redacted |= corrected.text != turn.text || corrected.detail != turn.detail;
        if corrected != *turn {
            store.update_turn(&session.id, &corrected)?;
        }
    }

    // What was purged is known only by a hash, so no message from before a purge can be let in.
    let known: HashSet<_> = stored.iter().map(key).collect();
    let is_missed = |turn: &Turn| {
        turn.kind == Kind::Prompt
            && !known.contains(&key(turn))
            && (purged_at.is_none() || turn.timestamp > purged_at)
    };
    for turn in fresh.into_iter().filter(is_missed) {
        if !context.is_known_excluded(&session.project) {
            // It shares the number of the turn before it, so that every span keeps its meaning.
            let seq = stored.iter().rfind(|before| before.line <= turn.line).map_or(0, |before| before.seq);
            store.add_turn(&session.id, &Turn { seq, ..turn }, context.now())?;
        }
    }
    store.erase_purged_turns()?;
    Ok(has_redacted)
}

/// Reads the turns up to the cursor. Returns `None` if the transcript is gone, unreadable or another one now.
fn read_again(context: &Context, session: &Session) -> Option<Vec<Turn>> {
    let path = session.agent.transcripts().checked_path(&session.transcript, &context.layout).ok()?;
    let mut turns: Vec<Turn> = Vec::new();
    // The older version knew no other agent.
    for event in transcript::read_again(&path, &session.progress.cursor)? {
        match event {
            Event::Turn(turn) => turns.push(turn),
            Event::Rewind { from_seq } => turns.retain(|turn| turn.seq < from_seq),
            // It stands in a message that the older version missed.
            Event::OptOut => return None,
            Event::ForkedFrom(_) => {}
        }
    }
    Some(turns)
}

/// Guesses who wrote a turn that is no longer in the transcript.
fn guess_author(turn: &Turn, session: &Session) -> Author {
    match (turn.kind, transcript::author_by_wording(&turn.text)) {
        (kind, _) if !kind.is_user() => Author::Machine,
        (_, Author::Typed) if !session.attended => Author::Program,
        (Kind::Answer, Author::Typed) => Author::Pasted,
        (_, author) => author,
    }
}
