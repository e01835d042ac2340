//! Moves the files and passages that belong to an entry along with it.

use std::path::{Path, PathBuf};

use memcore::Project;
use memcore::memory::{Scope, decisions, folder, topic};

use super::change::Change;
use crate::Result;

impl Change<'_> {
    /// Moves what belongs to an entry between two folders: its logged decision, and its topic files
    /// unless MEMORY.md still links to them from where they are.
    pub fn move_attachments(&mut self, entry_text: &str, from: &Path, to: &Path) -> Result<()> {
        self.move_topics(entry_text, from, to)?;
        self.move_decision(entry_text, from, to)
    }

    pub(super) fn move_topics(&mut self, entry_text: &str, from: &Path, to: &Path) -> Result<()> {
        for path in self.unshared_topics(entry_text, from)? {
            let place = to.join(path.strip_prefix(from).unwrap_or(&path));
            self.move_file(&path, &place)?;
        }
        Ok(())
    }

    /// Moves an entry's logged decision between the logs of two folders.
    pub(crate) fn move_decision(&mut self, entry_text: &str, from: &Path, to: &Path) -> Result<()> {
        let log = from.join(decisions::FILE_NAME);
        let records = decisions::records_of(self.draft(&log)?.document(), entry_text);
        self.move_passages(&log, records, Some(&to.join(decisions::FILE_NAME)))
    }

    /// Returns the topic files in `folder` that belong to this entry and to no other.
    pub(crate) fn unshared_topics(&mut self, entry_text: &str, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_memory = folder == self.project.memory;
        let mut links = topic::links(entry_text);
        if is_memory && folder::is_chosen(&self.context.layout, self.project) {
            // An entry starts with its topic. A link further on may only refer to a page of the user's.
            links.truncate(usize::from(topic::summary(entry_text) != entry_text));
        }
        let entries = self.document(Scope::Project)?.entries();
        let is_shared = |file: &str| {
            is_memory
                && entries.iter().any(|entry| topic::links(&entry.text).iter().any(|link| link.file == file))
        };
        let mut paths: Vec<PathBuf> =
            links.iter().filter(|link| !is_shared(&link.file)).map(|link| folder.join(&link.file)).collect();
        // An entry that has left MEMORY.md may link to a file that is the user's again.
        let removable = if is_memory && !paths.is_empty() { self.removable_files()? } else { paths.clone() };
        paths.retain(|path| is_topic(self.project, path) && removable.contains(path));
        Ok(paths)
    }

    /// Returns the files of the memory folder, before this change, that may be moved or erased whole.
    pub(crate) fn removable_files(&self) -> Result<Vec<PathBuf>> {
        let (layout, project) = (&self.context.layout, self.project);
        let mut paths = folder::own_files(layout, project)?;
        paths.retain(|path| {
            !self.is_symlinked_topic(path) && folder::user_prefix_length(layout, project, path) == 0
        });
        Ok(paths)
    }

    /// Says whether this topic file is reached through a symlink, and so is not ours to move.
    pub(crate) fn is_symlinked_topic(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().take_while(|step| *step != self.project.memory);
        path.starts_with(&self.project.memory) && is_topic(self.project, path) && steps.any(Path::is_symlink)
    }

    /// Moves a file. If the destination has text already, this is appended to it.
    pub(crate) fn move_file(&mut self, from: &Path, to: &Path) -> Result<()> {
        let text = self.draft(from)?.text().to_owned();
        if !text.is_empty() {
            match self.draft(to)? {
                taken if !taken.text().is_empty() => taken.append(&text),
                free => free.write_whole(&text),
            }
            self.draft(from)?.write_whole("");
        }
        Ok(())
    }

    /// Moves passages to the end of another file, or deletes them. `spans` run from last to first.
    pub(crate) fn move_passages(
        &mut self,
        from: &Path,
        spans: Vec<std::ops::Range<usize>>,
        to: Option<&Path>,
    ) -> Result<()> {
        let source = self.draft(from)?;
        let passage: String = spans.iter().rev().map(|span| &source.text()[span.clone()]).collect();
        spans.into_iter().for_each(|span| source.remove_passage(span));
        if let Some(to) = to.filter(|_| !passage.is_empty()) {
            self.draft(to)?.append(&passage);
        }
        Ok(())
    }
}

/// Says whether this is a topic file, and not one of the logs that an entry may also link to.
pub fn is_topic(project: &Project, path: &Path) -> bool {
    let logs = [project.memory_file(), project.decisions(), project.archive()];
    path.is_file() && !logs.iter().any(|log| log.as_os_str().eq_ignore_ascii_case(path))
}
