//! The one line at a session's start that says what memcore changed by itself since the last one.

use memcore::notice::Subject;
use memcore::{Project, text};

use crate::db::Property;
use crate::db::{Actor, Line, StoredChange, Verb};
use crate::{Context, Result};

const TOLD_UP_TO: Property<i64> = Property::new("told up to change");
const EXAMPLE_CHARS: usize = 70;

/// The last change that the user has heard of, and those since. Once a notice is read, only `id` is new.
pub(crate) fn untold_changes(
    context: &Context,
    project: &Project,
    notice: &Subject,
    told_up_to: &Property<i64>,
    id: i64,
) -> Result<(i64, Vec<StoredChange>)> {
    let is_unread = notice.is_unread(&context.layout);
    let told =
        if is_unread { context.store.property(Some(project), told_up_to)?.unwrap_or(0) } else { id - 1 };
    let mut changes = context.store.changes(project, told)?;
    changes.retain(|change| change.project_key == project.key() && !change.undone);
    Ok((told, changes))
}

/// Rewrites the line after change `id`, which may also have undone or erased what the line quoted.
pub(crate) fn update(context: &Context, project: &Project, id: i64) -> Result<()> {
    let store = &context.store;
    let notice = Subject::of_project("news", project);
    let (told, changes) = untold_changes(context, project, &notice, &TOLD_UP_TO, id)?;
    let taken_back: Vec<&Line> = changes
        .iter()
        .flat_map(|change| &change.summary.lines)
        .filter(|line| matches!(line.verb, Verb::Forgot | Verb::Purged))
        .collect();
    let automatic =
        changes.iter().filter(|change| matches!(change.summary.actor, Actor::Learning | Actor::CleanUp));
    let lines =
        automatic.flat_map(|change| change.summary.lines.iter().map(|line| (change.summary.actor, line)));
    let lines: Vec<(Actor, &Line)> =
        lines.filter(|(_, line)| !taken_back.iter().any(|gone| gone.id == line.id)).collect();

    let is_learnt = |actor, verb| actor == Actor::Learning && matches!(verb, Verb::Added | Verb::Replaced);
    let learnt: Vec<&Line> =
        lines.iter().filter(|(actor, line)| is_learnt(*actor, line.verb)).map(|(_, line)| *line).collect();
    let archived = lines.iter().filter(|(_, line)| line.verb == Verb::Archived).count();
    let is_shortened =
        |actor, verb| !is_learnt(actor, verb) && matches!(verb, Verb::Merged | Verb::Moved | Verb::Replaced);
    let shortened = lines.iter().filter(|(actor, line)| is_shortened(*actor, line.verb)).count();

    let mut parts = Vec::new();
    if let Some(latest) = learnt.first() {
        let example = text::shorten(memcore::memory::topic::summary(&latest.text), EXAMPLE_CHARS);
        let more = if learnt.len() > 1 { ", …" } else { "" };
        parts.push(format!("learnt {} (\"{example}\"{more})", text::count(learnt.len(), "entry")));
    }
    parts.extend((archived > 0).then(|| format!("archived {}", text::count(archived, "entry"))));
    parts.extend((shortened > 0).then(|| format!("shortened {}", text::count(shortened, "entry"))));
    if parts.is_empty() {
        return Ok(notice.withdraw(&context.layout)?);
    }
    store.set_property(Some(project), &TOLD_UP_TO, told)?;
    Ok(notice
        .post(&context.layout, &format!("memcore {}. See `claude-memory history`.", parts.join(", ")))?)
}
