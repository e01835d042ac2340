//! Writes the notice that proposals wait for review.

use memcore::notice::Subject;
use memcore::{Project, text};

use crate::{Context, Result};

/// Posts the notice when something new waits. Otherwise it only corrects one that has not been read yet.
pub(crate) fn update(context: &Context, project: &Project, has_new: bool) -> Result<()> {
    let notice = Subject::of_project("review", project);
    match context.store.proposals(project)?.len() {
        0 => notice.withdraw(&context.layout)?,
        waiting if has_new || notice.is_unread(&context.layout) => {
            let changes = text::count(waiting, "proposed change");
            let message =
                format!("memcore has {changes} to memory for you to review. Run `claude-memory review`.");
            notice.post(&context.layout, &message)?;
        }
        _ => {}
    }
    Ok(())
}
