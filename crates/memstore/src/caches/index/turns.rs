//! Turns a session's stored turns into items, passage by passage.

use std::collections::HashSet;

use memagents::Agent;
use memcore::SessionId;
use memcore::transcript::{Author, Kind as TurnKind, is_narration, paste};
use memindex::{Item, Kind, MAX_PASSAGE_ITEMS, Owner, Role, SessionKind, Writer};
use memrules::lessons::{ADVICE_LOOK_AHEAD, advice};

use super::overview;
use crate::db::StoredTurn;
use crate::{Context, Result};

const TURNS_PER_PASSAGE: u64 = MAX_PASSAGE_ITEMS as u64;

/// Writes again every passage that the turns from `seq` on can have changed.
pub(super) fn index(
    context: &Context,
    writer: &mut Writer,
    session: &SessionId,
    seq: u64,
    is_new_index: bool,
) -> Result<()> {
    let first = seq.saturating_sub(ADVICE_LOOK_AHEAD as u64) / TURNS_PER_PASSAGE;
    let turns = context.store.stored_turns(session, first * TURNS_PER_PASSAGE)?;
    let owner = owner(context, session)?;
    let session_kind = session_kind(context, session)?;
    let agent = context
        .store
        .session(session)?
        .map(|session| session.agent)
        .filter(|agent| *agent != Agent::ClaudeCode);
    if first == 0 && !is_new_index {
        writer.remove(session.as_str());
    }
    let number = |stored: &StoredTurn| stored.turn.seq / TURNS_PER_PASSAGE;
    let mut start = 0;
    for passage in turns.chunk_by(|one, other| number(one) == number(other)) {
        let name = format!("{session}/{}", number(&passage[0]));
        if first > 0 {
            writer.remove(&name);
        }
        let mut messages = Vec::new();
        let mut standalone = Vec::new();
        let mut seen = HashSet::new();
        for (at, stored) in (start..).zip(passage) {
            let Some(item) = item(stored, session, &owner) else { continue };
            let assistant =
                agent.filter(|_| stored.turn.kind == TurnKind::Reply).map(|agent| agent.assistant().into());
            let item = Item { session_kind, assistant, ..item };
            let fix = advice(&stored.turn, turns[at + 1..].iter().map(|later| &later.turn));
            if stored.turn.kind == TurnKind::Reply && is_narration(&item.text) {
                // It stands alone, so that a request and its answer are neighbours.
                standalone.push(item);
            } else if item.kind == Kind::Message {
                messages.push(item);
            } else if seen.insert((&stored.turn.text, &stored.turn.detail, fix.is_some())) {
                standalone.push(Item { fix, ..item });
            }
        }
        writer.add_passage(&[session.as_str(), &name], &messages)?;
        writer.add(&[session.as_str(), &name], &standalone)?;
        start += passage.len();
    }
    let name = format!("{session}/overview");
    if !is_new_index {
        writer.remove(&name);
    }
    let own = |item| Item { owner: owner.clone(), session_kind, ..item };
    let items = Vec::from_iter(overview::items(context, session)?.into_iter().map(own));
    Ok(writer.add(&[session.as_str(), &name], &items)?)
}

pub fn owner(context: &Context, session: &SessionId) -> Result<Owner> {
    Ok(context.store.project_root(session)?.map_or(Owner::Unknown, Owner::Project))
}

fn session_kind(context: &Context, session: &SessionId) -> Result<SessionKind> {
    Ok(if context.store.has_only_machine_prompts(session)? {
        SessionKind::Automatic
    } else if context.store.session(session)?.is_some_and(|session| !session.attended) {
        SessionKind::Unattended
    } else {
        SessionKind::Attended
    })
}

pub fn item(StoredTurn { id, turn }: &StoredTurn, session: &SessionId, owner: &Owner) -> Option<Item> {
    let text = match turn.kind {
        TurnKind::MemoryRead | TurnKind::Skill | TurnKind::Agent => return None,
        TurnKind::Tool | TurnKind::FailedTool | TurnKind::Plan | TurnKind::Task => return None,
        _ if turn.is_memory_lookup() => return None,
        TurnKind::Edit => format!("edited {}", turn.text),
        kind if kind.is_user() => paste::map_pasted(&turn.text, str::to_owned),
        _ => turn.text.clone(),
    };
    // An excerpt of such a message is likely to be from its paste.
    let is_mostly_pasted = || 2 * paste::map_pasted(&turn.text, |_| String::new()).len() < text.len();
    let author = turn.kind.is_user().then(|| match turn.author {
        Author::Typed if is_mostly_pasted() => Author::Pasted,
        author => author,
    });
    Some(Item {
        author,
        id: format!("t{id}"),
        kind: if turn.kind.is_prose() { Kind::Message } else { Kind::Command },
        owner: owner.clone(),
        time: turn.timestamp.unwrap_or_default(),
        text,
        detail: if turn.kind == TurnKind::Answer {
            format!("(asked: {})", turn.detail)
        } else if turn.kind == TurnKind::Prompt && !turn.detail.is_empty() {
            format!("(from the channel {})", turn.detail)
        } else {
            turn.detail.clone()
        },
        session: Some(session.clone()),
        message_id: Some(turn.uuid.clone()),
        role: Some(if turn.kind.is_user() { Role::User } else { Role::Assistant }),
        ..Item::default()
    })
}
