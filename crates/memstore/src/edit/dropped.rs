//! Entries that left a file, or lost their pin, when the user may not have meant it.
//!
//! The client's own consolidation ("auto dream") rewrites MEMORY.md with no regard for pins. What it
//! drops stays with the team until the user has been told and has forgotten it.

use chrono::TimeDelta;
use memcore::memory::{PIN, topic};
use memcore::notice::Subject;
use memcore::{Project, Time, files, text};

use super::news;
use crate::db::Property;
use crate::db::{Actor, Line, Record, State, Verb};
use crate::{Context, Result};

/// The client touches this file in the memory folder when it consolidates.
const CONSOLIDATION_LOCK: &str = ".consolidate-lock";
const CONSOLIDATION_LASTS: TimeDelta = TimeDelta::hours(1);
const TOLD_UP_TO: Property<i64> = Property::new("told of drops up to change");
const EXAMPLE_CHARS: usize = 60;
/// More would not fit in a notice.
const MAX_NAMED: usize = 2;

pub(super) fn was_consolidating(project: &Project, at: Time) -> bool {
    files::modified(&project.memory.join(CONSOLIDATION_LOCK))
        .is_some_and(|time| (at - time).abs() < CONSOLIDATION_LASTS)
}

pub(super) fn is_pinned(record: &Record) -> bool {
    record.text.contains(PIN) || record.section.as_ref().is_some_and(|heading| heading.contains(PIN))
}

/// Rewrites the notice after change `id`, which may also have restored or erased what the notice quoted.
pub(super) fn update_notice(context: &Context, project: &Project, id: i64) -> Result<()> {
    let notice = Subject::of_project("dropped", project);
    let (told, changes) = news::untold_changes(context, project, &notice, &TOLD_UP_TO, id)?;
    let mut lost: Vec<(i64, &Line, bool)> = Vec::new();
    for change in changes.iter().filter(|change| change.summary.actor == Actor::OtherWriter) {
        for scope in memcore::memory::Scope::ALL {
            let records = context.store.records(&scope.index(&context.layout, project))?;
            let by_id: std::collections::HashMap<String, &Record> =
                records.iter().map(|(key, record)| (scope.id(key), record)).collect();
            for line in change.summary.lines.iter().filter(|line| line.scope == scope) {
                let Some(record) = by_id.get(&line.id) else { continue };
                let is_lost = match line.verb {
                    Verb::Removed => record.was_dropped(),
                    Verb::Unpinned => record.state == State::Live && !is_pinned(record),
                    _ => false,
                };
                if is_lost && lost.iter().all(|(_, other, _)| other.id != line.id) {
                    lost.push((change.id, line, line.verb == Verb::Unpinned || is_pinned(record)));
                }
            }
        }
    }
    lost.sort_by_key(|(_, _, had_pin)| !had_pin);
    let Some((change, ..)) = lost.get(MAX_NAMED).or(lost.first()) else {
        return Ok(notice.withdraw(&context.layout)?);
    };
    let mut sentences = vec!["memcore: Claude Code or an editor rewrote memory.".to_owned()];
    sentences.extend(lost.iter().take(MAX_NAMED).map(|(_, line, had_pin)| describe(line, *had_pin)));
    if lost.len() > MAX_NAMED {
        sentences.push(format!(
            "`claude-memory history` lists {} more, and `claude-memory undo {change}` reverses that rewrite.",
            lost.len() - MAX_NAMED
        ));
    }
    context.store.set_property(Some(project), &TOLD_UP_TO, told)?;
    Ok(notice.post(&context.layout, &sentences.join(" "))?)
}

fn describe(Line { verb, id, text, .. }: &Line, had_pin: bool) -> String {
    let example = text::short_line(topic::summary(text.replace(PIN, "").trim()), EXAMPLE_CHARS);
    if *verb == Verb::Unpinned {
        return format!("\"{example}\" lost its pin: `claude-memory pin {id}` puts it back.");
    }
    let entry = if had_pin { "The pinned entry" } else { "The entry" };
    format!(
        "{entry} \"{example}\" is gone: `claude-memory restore {id}` brings it back, and `claude-memory forget {id}` lets it go."
    )
}
