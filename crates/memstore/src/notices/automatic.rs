//! Writes the notice of what memcore learnt, archived, shortened or synced by itself.

use memcore::memory::topic;
use memcore::text;

use crate::db::{Actor, Line, StoredChange, Verb};

const EXAMPLE_CHARS: usize = 70;

/// Returns the notice for these changes, which are newest first. `None` means that there is nothing to tell.
pub(super) fn message(changes: &[StoredChange]) -> Option<String> {
    let all = changes.iter().flat_map(|change| &change.summary.lines);
    let forgotten: Vec<&Line> = all.filter(|line| matches!(line.verb, Verb::Forgot | Verb::Purged)).collect();
    let automatic =
        changes.iter().filter(|change| matches!(change.summary.actor, Actor::Learning | Actor::CleanUp));
    let lines =
        automatic.flat_map(|change| change.summary.lines.iter().map(|line| (change.summary.actor, line)));
    let lines: Vec<(Actor, &Line)> =
        lines.filter(|(_, line)| !forgotten.iter().any(|gone| gone.id == line.id)).collect();

    let is_learnt = |actor, verb| actor == Actor::Learning && matches!(verb, Verb::Added | Verb::Replaced);
    let learnt: Vec<&Line> =
        lines.iter().filter(|(actor, line)| is_learnt(*actor, line.verb)).map(|(_, line)| *line).collect();
    let archived = lines.iter().filter(|(_, line)| line.verb == Verb::Archived).count();
    let is_shortened =
        |actor, verb| !is_learnt(actor, verb) && matches!(verb, Verb::Merged | Verb::Moved | Verb::Replaced);
    let shortened = lines.iter().filter(|(actor, line)| is_shortened(*actor, line.verb)).count();

    let mut parts = Vec::new();
    if let Some(latest) = learnt.first() {
        let example = text::shorten(topic::summary(&latest.text), EXAMPLE_CHARS);
        let more = if learnt.len() > 1 { ", …" } else { "" };
        parts.push(format!("learnt {} (\"{example}\"{more})", text::count(learnt.len(), "entry")));
    }
    parts.extend((archived > 0).then(|| format!("archived {}", text::count(archived, "entry"))));
    parts.extend((shortened > 0).then(|| format!("shortened {}", text::count(shortened, "entry"))));
    let synced = changes.iter().filter(|change| change.summary.actor == Actor::Sync);
    let arrived: usize = synced.map(|change| change.summary.lines.len()).sum();
    parts.extend(
        (arrived > 0)
            .then(|| format!("received {} from your other machines", text::count(arrived, "change"))),
    );
    (!parts.is_empty()).then(|| format!("memcore {}. See `claude-memory history`.", parts.join(", ")))
}
