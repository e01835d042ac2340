//! Describes search hits and sessions for the page.

use memapi::{Error, Hit, Kind, Memory, Result, Search};
use serde_json::{Value, json};

use crate::markdown;

const MESSAGES_AROUND: usize = 3;

pub(super) fn search(memory: &Memory, search: &Search) -> Result<Value> {
    let results = memory.search(search).map_err(without_option_name)?;
    let hits: Value = results.hits.iter().map(describe_hit).collect();
    Ok(json!({"hits": hits, "more": results.more, "suggestion": results.suggestion,
            "unknown_words": results.unknown_words, "warnings": results.warnings}))
}

pub(super) fn expand(memory: &Memory, id: &str) -> Result<Value> {
    let expansion = memory.expand(id, MESSAGES_AROUND)?;
    let mut described = json!(expansion);
    described["turns"] = expansion.turns.iter().map(describe_turn).collect();
    Ok(described)
}

pub(super) fn session(memory: &Memory, id: &str) -> Result<Value> {
    let conversation = memory.conversation(id)?;
    Ok(json!({
        "session": conversation.session, "turns": Value::from_iter(conversation.turns.iter().map(describe_turn)),
        "injected": conversation.injected, "injected_unknown": conversation.injected_unknown,
    }))
}

/// The command line's message names an option, which the page does not have.
pub(super) fn without_option_name(error: Error) -> Error {
    match error {
        Error::InvalidTime { .. } => {
            Error::Refused("that is no date or span of time. Choose one from the list.".into())
        }
        other => other,
    }
}

fn describe_hit(hit: &Hit) -> Value {
    json!({
        "id": hit.id, "source": hit.source(), "project": hit.project.to_string_lossy(),
        "timestamp": hit.timestamp, "pieces": hit.pieces(), "session_title": hit.session_title,
        "agent": hit.agent, "is_entry": hit.is_entry(), "undated": hit.undated,
    })
}

fn describe_turn(turn: &Hit) -> Value {
    let mut described = json!(turn);
    described["is_entry"] = turn.is_entry().into();
    if turn.kind != Kind::Command {
        described["markdown"] = json!(markdown::parse(&turn.text));
    }
    described
}
