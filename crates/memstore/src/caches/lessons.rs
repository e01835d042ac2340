//! Works out a project's lessons for the `tool-guard` hook.

use memcore::Project;
use memrules::lessons::{self, Lessons};

use crate::past_calls::past_calls;
use crate::{Context, LockKind, Result};

pub(super) fn update(context: &Context, project: &Project) -> Result<()> {
    let rules = context.readable_settings(project).rules;
    let is_on = rules.enabled && rules.lessons;
    let basis_now = || -> Result<String> {
        Ok(format!("{is_on} {:?} {}", context.store.marks()?, context.store.forgetting_count()?))
    };
    let basis = basis_now()?;
    if Lessons::load(&context.layout, project).basis == basis {
        return Ok(());
    }
    let found = || -> Result<_> {
        Ok(if is_on { lessons::find(&past_calls(context, project)?) } else { Vec::new() })
    };
    let mut lessons = Lessons { lessons: found()?, basis };
    // Under this lock nothing can be purged, so no text that is being purged is written back.
    let _edit = context.lock(LockKind::Edit)?;
    if basis_now()? != lessons.basis {
        lessons = Lessons { basis: basis_now()?, lessons: found()? };
    }
    Ok(lessons.save(&context.layout, project)?)
}
