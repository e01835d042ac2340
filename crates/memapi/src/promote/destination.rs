//! Checks the file that an entry is promoted to, and works out whether Claude Code loads it.

use std::path::{Path, PathBuf};

use memcore::{Layout, Project, files};
use memstore::instructions::{self, AGENTS_FILE, CLAUDE_FILES};

use crate::{Error, Result};

pub(super) struct Destination<'a> {
    layout: &'a Layout,
    project: &'a Project,
    pub file: PathBuf,
}

impl<'a> Destination<'a> {
    /// Checks the file that the user named. A relative name starts at the top of the checkout.
    pub fn new(layout: &'a Layout, project: &'a Project, name: Option<&Path>) -> Result<Self> {
        let [at_top, in_folder, _] = claude_files(project);
        let file = match name {
            Some(name) => files::without_dots(&project.checkout().join(name)),
            None if !at_top.exists() && in_folder.exists() => in_folder,
            None => at_top,
        };
        project.ensure_confined(&file)?;
        let memory_files =
            [project.memory_file(), project.archive(), layout.global_memory(), layout.global_archive()];
        let is_ours = |path: &PathBuf| {
            path.starts_with(layout.data())
                || path.starts_with(&project.memory) && project.memory != project.checkout()
                || memory_files.contains(path)
        };
        let cause = if file.is_dir() {
            "is a folder"
        } else if !["md", "mdc"].iter().any(|extension| files::has_extension(&file, extension)) {
            "is not a Markdown file"
        } else if is_ours(&file) || files::real_path(&file).is_ok_and(|real| is_ours(&real)) {
            "belongs to the memory itself"
        } else {
            return Ok(Self { layout, project, file });
        };
        let example = "Name a file such as CLAUDE.md, AGENTS.md or .claude/rules/testing.md.";
        Err(Error::Refused(format!("{} {cause}. {example}", file.display())))
    }

    /// Returns its name in the checkout, or else its whole path.
    pub fn name(&self) -> String {
        files::name_in(self.project.checkout(), &self.file).unwrap_or_else(|| files::slashed(&self.file))
    }

    pub fn is_shared(&self) -> bool {
        self.file.starts_with(self.project.checkout()) && !files::name_of(&self.file).ends_with(".local.md")
    }

    pub fn is_loaded(&self) -> bool {
        let Self { layout, project, file } = self;
        let (checkout, folder) = (project.checkout(), file.parent().unwrap_or(file));
        let is_in_reach =
            folder.starts_with(checkout) || checkout.starts_with(folder) || folder == layout.config();
        let is_rules_file = files::has_extension(file, "md")
            && instructions::rules_folders(layout, project).iter().any(|rules| file.starts_with(rules));
        let is_link_to_it =
            |path: &PathBuf| path.exists() && files::real_path(path).ok() == files::real_path(file).ok();
        let imports_it =
            |text: &str| text.replace("@./", "@").replace("@../", "@").contains(&format!("@{}", self.name()));
        CLAUDE_FILES.contains(&files::name_of(file)) && is_in_reach
            || is_rules_file
            || *file == checkout.join(AGENTS_FILE) && !self.has_claude_file()
            || claude_files(project).iter().any(is_link_to_it)
            || !instructions::files_where(layout, project, imports_it).is_empty()
    }

    /// Returns the line that keeps AGENTS.md loaded, if creating this file would end that.
    pub fn import_of_agents_file(&self) -> Option<String> {
        let Self { project, file, .. } = self;
        let hides_it = claude_files(project).contains(file)
            && !self.has_claude_file()
            && project.has_file(&project.checkout().join(AGENTS_FILE));
        hides_it.then(|| format!("@{}{AGENTS_FILE}", "../".repeat(self.name().matches('/').count())))
    }

    fn has_claude_file(&self) -> bool {
        claude_files(self.project).iter().any(|path| path.exists())
    }
}

fn claude_files(project: &Project) -> [PathBuf; 3] {
    CLAUDE_FILES.map(|name| files::under(project.checkout(), name))
}
