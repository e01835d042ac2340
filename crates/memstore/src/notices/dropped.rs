//! Writes the notice of entries that left a file, or lost their pin, when the user may not have meant it.
//!
//! The client's own consolidation ("auto dream") rewrites MEMORY.md with no regard for pins. What it
//! drops stays with the team until the user has been told and has forgotten it.

use std::collections::HashMap;

use memcore::memory::{PIN, Scope, topic};
use memcore::{Project, text};

use crate::db::{Actor, Line, Record, State, StoredChange, Verb};
use crate::{Context, Result};

const EXAMPLE_CHARS: usize = 60;
/// More would not fit in a notice.
const MAX_NAMED: usize = 2;

/// Returns the notice for these changes, or `None` if all that they dropped is back or forgotten.
pub(super) fn message(
    context: &Context,
    project: &Project,
    changes: &[StoredChange],
) -> Result<Option<String>> {
    let mut lost: Vec<(i64, &Line, bool)> = Vec::new();
    for change in changes.iter().filter(|change| change.summary.actor == Actor::OtherWriter) {
        for scope in Scope::ALL {
            let records = context.store.records(&scope.memory_file(&context.layout, project))?;
            let by_id: HashMap<String, &Record> =
                records.iter().map(|(key, record)| (scope.id(key), record)).collect();
            for line in change.summary.lines.iter().filter(|line| line.scope == scope) {
                let Some(record) = by_id.get(&line.id) else { continue };
                let is_lost = match line.verb {
                    Verb::Removed => record.was_dropped(),
                    Verb::Unpinned => record.state == State::Live && !record.is_pinned(),
                    _ => false,
                };
                if is_lost && lost.iter().all(|(_, other, _)| other.id != line.id) {
                    lost.push((change.id, line, line.verb == Verb::Unpinned || record.is_pinned()));
                }
            }
        }
    }
    lost.sort_by_key(|(_, _, had_pin)| !had_pin);
    let Some((change, ..)) = lost.get(MAX_NAMED).or(lost.first()) else {
        return Ok(None);
    };
    let mut sentences = vec!["memcore: Claude Code or an editor rewrote memory.".to_owned()];
    sentences.extend(lost.iter().take(MAX_NAMED).map(|(_, line, had_pin)| describe(line, *had_pin)));
    if lost.len() > MAX_NAMED {
        sentences.push(format!(
            "`claude-memory history` lists {} more, and `claude-memory undo {change}` reverses that rewrite.",
            lost.len() - MAX_NAMED
        ));
    }
    Ok(Some(sentences.join(" ")))
}

fn describe(Line { verb, id, text, .. }: &Line, had_pin: bool) -> String {
    let example = text::short_line(topic::summary(text.replace(PIN, "").trim()), EXAMPLE_CHARS);
    if *verb == Verb::Unpinned {
        return format!("\"{example}\" lost its pin: `claude-memory pin {id}` puts it back.");
    }
    let entry = if had_pin { "The pinned entry" } else { "The entry" };
    format!(
        "{entry} \"{example}\" is gone: `claude-memory restore {id}` brings it back, and `claude-memory forget {id}` confirms that it should go."
    )
}
