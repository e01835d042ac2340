//! Lists, installs and dismisses skill candidates. Nothing else installs one.

use std::path::PathBuf;

use memcore::extra_notes::{Skill, SkillStatus};
use memcore::files::{self, TextFile};
use memcore::memory::Scope;
use memcore::text;
use memstore::caches::Changed;
use memstore::db::{Actor, Verb};
use memstore::edit::Change;
use memworker::Depth;
use memworker::maintenance::skill_folders;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

impl Memory {
    pub fn skills(&self) -> Result<Vec<Skill>> {
        let (context, project) = self.stored()?;
        Ok(Skill::all(&context.layout, project, &context.environment)?)
    }

    pub fn find_skill(&self, name: &str) -> Result<Skill> {
        let found = self.skills()?.into_iter().find(|skill| skill.name == Skill::safe_name(name));
        found.ok_or_else(|| {
            Error::Refused(format!(
                "there is no skill candidate {:?}. `claude-memory skills` lists them.",
                text::shorten(name, 70)
            ))
        })
    }

    /// Installs a candidate, and returns the new file.
    pub fn install_skill(&self, name: &str, scope: Scope) -> Result<PathBuf> {
        let (context, project) = self.open_to_write()?;
        let skill = self.find_skill(name)?;
        let path = skill.path_in(&skill_folders(context, project)[scope as usize]);
        if scope == Scope::Project {
            project.ensure_confined(&path)?;
        }
        let content = skill.to_installed_file();
        let is_there = TextFile::read(&path)?.is_some_and(|file| file.text == content);
        if !is_there && !files::replace_unless_changed(&path, None, Some(content.as_bytes()))? {
            return Err(Error::Refused(format!(
                "{} already exists with other text, and was not changed. Move it away, and install again.",
                path.display()
            )));
        }
        self.set_skill_status(skill, SkillStatus::Installed)?;
        Ok(path)
    }

    /// Keeps a candidate from being proposed again. Returns the change's number, unless it was dismissed already.
    pub fn dismiss_skill(&self, name: &str) -> Result<Option<i64>> {
        self.set_skill_status(self.find_skill(name)?, SkillStatus::Dismissed)
    }

    /// Stores a candidate's status. For one of memsearch's it makes our own copy, and leaves theirs as it is.
    fn set_skill_status(&self, skill: Skill, status: SkillStatus) -> Result<Option<i64>> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            if skill.status == status {
                return Ok(None);
            }
            let mut change = Change::begin(context, project, Actor::User)?;
            let line = format!("skill candidate {}: marked as {}", skill.name, status.name());
            change.report(Verb::Edited, Scope::Project, line);
            let file = change.draft(&skill.own_path(&context.layout, project))?;
            file.write_whole(&Skill { status, ..skill }.to_candidate_file());
            changes.add(project, Changed::Files);
            Ok(change.commit()?.change)
        })
    }
}
