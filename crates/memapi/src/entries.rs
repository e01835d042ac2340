//! Changes single entries.

use memcore::Project;
use memcore::memory::Scope;
use memstore::Context;
use memstore::db::Summary;
use memstore::edit::{self, Note, WhichCopy};
use memstore::erase::{self, PurgePlan, Purged, Target, Undone};
use memworker::{intake, sharing};

use crate::Result;

/// Has a change pushed to the team.
pub(crate) fn shared(context: &Context, project: &Project, summary: Summary) -> Summary {
    if summary.change.is_some() {
        sharing::after_change(context, project, summary.at);
    }
    summary
}

pub fn remember(context: &Context, project: &Project, note: Note) -> Result<Summary> {
    Ok(shared(context, project, edit::remember(context, project, note)?))
}

pub fn set_pinned(context: &Context, project: &Project, id: &str, pinned: bool) -> Result<Summary> {
    Ok(shared(context, project, edit::set_pinned(context, project, id, pinned)?))
}

pub fn set_copy_pinned(
    context: &Context,
    project: &Project,
    id: &str,
    which: Option<WhichCopy>,
    pinned: bool,
) -> Result<Summary> {
    Ok(shared(context, project, edit::set_copy_pinned(context, project, id, which, pinned)?))
}

pub fn restore(context: &Context, project: &Project, id: &str) -> Result<Summary> {
    Ok(shared(context, project, edit::restore(context, project, id)?))
}

pub fn compact_archive(context: &Context, project: &Project, scopes: &[Scope]) -> Result<Summary> {
    Ok(shared(context, project, edit::compact_archive(context, project, scopes)?))
}

pub fn reword(
    context: &Context,
    project: &Project,
    id: &str,
    which: Option<WhichCopy>,
    was: &str,
    text: &str,
) -> Result<Summary> {
    Ok(shared(context, project, edit::reword(context, project, id, which, was, text)?))
}

pub fn archive(context: &Context, project: &Project, id: &str, which: Option<WhichCopy>) -> Result<Summary> {
    Ok(shared(context, project, edit::archive(context, project, id, which)?))
}

pub fn forget_copy(context: &Context, project: &Project, id: &str, which: WhichCopy) -> Result<Summary> {
    Ok(shared(context, project, edit::forget_copy(context, project, id, which)?))
}

pub fn undo(context: &Context, project: &Project, id: Option<i64>) -> Result<Undone> {
    let undone = erase::undo(context, project, id)?;
    Ok(Undone { summary: shared(context, project, undone.summary), ..undone })
}

pub fn forget(context: &Context, project: &Project, target: &Target) -> Result<Summary> {
    if !matches!(target, Target::Entry(_)) {
        // What is waiting must not turn up later.
        intake::take_in(context, |_| false)?;
        intake::import_news(context, Some(project))?;
    }
    let summary = erase::forget(context, project, target)?;
    Ok(shared(context, &target.prepare(context, project)?, summary))
}

pub fn plan_purge(context: &Context, project: &Project, target: &Target) -> Result<PurgePlan> {
    take_all_in(context)?;
    Ok(erase::plan_purge(context, project, target)?)
}

pub fn purge(
    context: &Context,
    project: &Project,
    target: &Target,
    shown: Option<&PurgePlan>,
) -> Result<Purged> {
    take_all_in(context)?;
    let project = &target.prepare(context, project)?;
    let purged = erase::purge(context, project, target, shown)?;
    Ok(Purged { summary: shared(context, project, purged.summary), ..purged })
}

/// The unread end of a transcript may hold the text, and so may an old one, which a later import would bring back.
fn take_all_in(context: &Context) -> Result<()> {
    intake::take_in(context, |_| false)?;
    intake::import_all(context, |_| {})?;
    Ok(())
}

pub fn session_ids(context: &Context) -> Result<Vec<memcore::SessionId>> {
    Ok(context.store.session_ids(None)?)
}
