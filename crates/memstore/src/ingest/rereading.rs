//! Corrects the turns that an older version stored: their authors, their redaction, and what it missed,
//! such as titles.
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
            for (id, lacks_only_titles) in store.take_rereads(SESSIONS_PER_TRANSACTION)? {
                let Some(session) = store.session(&id)? else { continue };
                let fresh = read_again(context, &session).unwrap_or_default();
                let (titles, fresh): (Vec<_>, _) =
                    fresh.into_iter().partition(|turn| turn.kind == Kind::Title);
                if !lacks_only_titles {
                    has_redacted |= correct(context, &session, &fresh, purged_at)?;
                    refresh_digests(context, &[id])?;
                }
                // A title could repeat anything that was purged after its session began.
                if let Some(first) = fresh.first().filter(|first| first.timestamp > purged_at) {
                    add_titles(context, &session, titles, first)?;
                }
            }
            store.erase_purged_turns()
        })?;
    }
    if has_redacted { store.scrub() } else { Ok(()) }
}

/// Corrects one session, and returns whether a stored turn had a secret in it.
fn correct(context: &Context, session: &Session, fresh: &[Turn], purged_at: Option<Time>) -> Result<bool> {
    let store = &context.store;
    let stored = store.turns_with_forgotten(&session.id)?;
    let key = |turn: &Turn| (turn.uuid.clone(), turn.part);
    let fresh_turns: HashMap<_, _> = fresh.iter().map(|turn| (key(turn), turn)).collect();

    // What was purged is known only by a hash, so no text from before a purge can be let in.
    let is_after_purges = |turn: &Turn| purged_at.is_none() || turn.timestamp > purged_at;
    let mut has_redacted = false;
    for turn in &stored {
        let fresh = fresh_turns.get(&key(turn));
        let author = fresh.filter(|fresh| fresh.kind == turn.kind).map(|fresh| fresh.author);
        let author = author.unwrap_or_else(|| guess_author(turn, session));
        let mut corrected =
            Turn { author, text: redact(&turn.text), detail: redact(&turn.detail), ..turn.clone() };
        has_redacted |= corrected.text != turn.text || corrected.detail != turn.detail;
        let is_hidden_failure =
            |fresh: &&&Turn| turn.kind == Kind::Command && fresh.kind == Kind::FailedCommand;
        if let Some(fresh) = fresh.filter(is_hidden_failure).filter(|fresh| is_after_purges(fresh)) {
            (corrected.kind, corrected.detail) = (fresh.kind, fresh.detail.clone());
        }
        if corrected != *turn {
            store.update_turn(&session.id, &corrected)?;
        }
    }

    let known: HashSet<_> = stored.iter().map(key).collect();
    let is_missed = |turn: &&Turn| {
        matches!(turn.kind, Kind::Prompt | Kind::Tool | Kind::FailedTool)
            && !known.contains(&key(turn))
            && is_after_purges(turn)
    };
    for turn in fresh.iter().filter(is_missed) {
        if !context.is_known_excluded(&session.project) {
            let seq = seq_at(&stored, turn.line);
            store.add_turn(&session.id, &Turn { seq, ..turn.clone() }, context.now())?;
        }
    }
    Ok(has_redacted)
}

/// Stores a session's titles, unless its first turn was erased.
fn add_titles(context: &Context, session: &Session, titles: Vec<Turn>, first: &Turn) -> Result<()> {
    if titles.is_empty() || context.is_known_excluded(&session.project) {
        return Ok(());
    }
    let stored = context.store.turns_with_forgotten(&session.id)?;
    let is_whole = stored.iter().any(|turn| turn.uuid == first.uuid);
    for title in titles.into_iter().filter(|_| is_whole) {
        let seq = seq_at(&stored, title.line);
        context.store.add_title(&session.id, &Turn { seq, ..title })?;
    }
    Ok(())
}

/// Numbers a turn that is added late. It shares the number of the turn before it, so that every span keeps its
/// meaning.
fn seq_at(stored: &[Turn], line: u64) -> u64 {
    stored.iter().rfind(|before| before.line <= line).map_or(0, |before| before.seq)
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
