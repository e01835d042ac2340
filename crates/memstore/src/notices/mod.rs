//! Keeps the notices that tell the user, at the next session start, what changed in memory without them.

mod automatic;
mod dropped;
mod review;

use memcore::Project;
use memcore::notice::Subject;

use crate::db::{Property, StoredChange};
use crate::{Context, Result};

pub(crate) use review::update as update_review;

/// Rewrites both notices after change `id`, which may also have undone or erased what they quoted.
pub(crate) fn update(context: &Context, project: &Project, id: i64) -> Result<()> {
    let rewrite = |name, told_up_to, message: &dyn Fn(&[StoredChange]) -> Result<Option<String>>| {
        let (store, notice) = (&context.store, Subject::of_project(name, project));
        let told_up_to = Property::<i64>::new(told_up_to);
        // An unread notice goes on from where it began. Once it has been read, only `id` is new.
        let is_unread = notice.is_unread(&context.layout);
        let told = if is_unread { store.property(Some(project), &told_up_to)?.unwrap_or(0) } else { id - 1 };
        let mut changes = store.changes(project, told)?;
        changes.retain(|change| change.project_key == project.key() && !change.undone);
        let Some(message) = message(&changes)? else { return Ok(notice.withdraw(&context.layout)?) };
        store.set_property(Some(project), &told_up_to, told)?;
        Ok::<_, crate::Error>(notice.post(&context.layout, &message)?)
    };
    rewrite("news", "told up to change", &|changes| Ok(automatic::message(changes)))?;
    rewrite("dropped", "told of drops up to change", &|changes| dropped::message(context, project, changes))
}
