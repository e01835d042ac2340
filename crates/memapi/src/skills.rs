//! What the user can do with a skill candidate. Nothing else installs one.

use std::path::PathBuf;

use memcore::files::{self, TextFile};
use memcore::memory::Scope;
use memcore::supplements::{Skill, SkillStatus};
use memcore::{Project, text};
use memstore::db::{Actor, Verb};
use memstore::edit::Change;
use memstore::{Context, caches};
use memworker::maintenance::skill_folders;

use crate::{Error, Result};

pub fn skills(context: &Context, project: &Project) -> Result<Vec<Skill>> {
    Ok(Skill::all(&context.layout, project, &context.environment)?)
}

pub fn find_skill(context: &Context, project: &Project, name: &str) -> Result<Skill> {
    let found = skills(context, project)?.into_iter().find(|skill| skill.name == Skill::safe_name(name));
    found.ok_or_else(|| {
        Error::Refused(format!(
            "there is no skill candidate {:?}. `claude-memory skills` lists them.",
            text::shorten(name, 70)
        ))
    })
}

/// Returns the new file.
pub fn install_skill(context: &Context, project: &Project, name: &str, scope: Scope) -> Result<PathBuf> {
    let skill = find_skill(context, project, name)?;
    let path = skill.path_in(&skill_folders(context, project)[scope as usize]);
    if scope == Scope::Project {
        project.ensure_confined(&path)?;
    }
    let content = skill.to_installed_file();
    let is_there = TextFile::read(&path)?.is_some_and(|file| file.text == content);
    if !is_there && !files::replace_unless_changed(&path, None, Some(content.as_bytes()))? {
        return Err(Error::Refused(format!(
            "{} holds another text, and was left alone. Move it away, and install again.",
            path.display()
        )));
    }
    set_status(context, project, skill, SkillStatus::Installed)?;
    Ok(path)
}

/// It is not offered or proposed again. Returns the change's number, unless it was dismissed already.
pub fn dismiss_skill(context: &Context, project: &Project, name: &str) -> Result<Option<i64>> {
    set_status(context, project, find_skill(context, project, name)?, SkillStatus::Dismissed)
}

/// For one of memsearch's this makes our own copy, and leaves theirs as it is.
fn set_status(
    context: &Context,
    project: &Project,
    skill: Skill,
    status: SkillStatus,
) -> Result<Option<i64>> {
    if skill.status == status {
        return Ok(None);
    }
    let mut change = Change::begin(context, project, Actor::User)?;
    change.report(
        Verb::Edited,
        Scope::Project,
        format!("skill candidate {}: marked as {}", skill.name, status.name()),
    );
    change
        .draft(&skill.own_path(&context.layout, project))?
        .write_whole(&Skill { status, ..skill }.to_candidate_file());
    let summary = change.commit()?;
    caches::update_now(context, project)?;
    Ok(summary.change)
}
