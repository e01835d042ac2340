//! Names the places that hold a purged text and that the purge leaves alone.

use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Scope, folder};
use memcore::{Layout, Project};

use super::closeness::Closeness;
use super::eraser::Eraser;
use crate::edit::Change;
use crate::{Context, Result, instructions};

impl Change<'_> {
    /// Names the entries and topic files that hold the text but say more, and the files that are the user's.
    pub(super) fn left_in_memory(&mut self, eraser: &Eraser) -> Result<Vec<String>> {
        let project = self.project;
        let mut places = Vec::new();
        for scope in Scope::ALL {
            let entries = self.document(scope)?.entries().iter();
            let holding = entries.filter(|entry| eraser.finds(&entry.text, Closeness::Source));
            places.extend(holding.map(|entry| format!("entry {}", scope.id(&entry.key))));
        }
        let mut paths = folder::own_files(&self.context.layout, project)?;
        paths.extend(eraser.linked_files().map(|file| project.memory.join(file)));
        paths.extend([project.archive(), project.decisions()]);
        paths.sort();
        paths.dedup();
        for path in paths.into_iter().filter(|path| *path != project.memory_file()) {
            // A file that cannot be decoded is no reason to stop a purge.
            if self.draft(&path).is_ok_and(|file| eraser.finds(file.text(), Closeness::Elsewhere)) {
                places.push(path.display().to_string());
            }
        }
        let holds_it = |text: &str| eraser.finds(text, Closeness::Elsewhere);
        let instructions = instructions::files_where(&self.context.layout, project, holds_it);
        places.extend(instructions.iter().map(|path| path.display().to_string()));
        Ok(places)
    }
}

/// Names the places in other projects' memory, and with `in_history` also in their conversations and notes.
pub(super) fn in_other_projects(
    context: &Context,
    others: &[Project],
    own: &Project,
    eraser: &Eraser,
    in_history: bool,
) -> Result<Vec<String>> {
    let layout = &context.layout;
    let finds = |text: &str| eraser.finds(text, Closeness::Elsewhere);
    let holds = |path: &Path| TextFile::read_text(path).is_ok_and(|text| finds(&text));
    let mut places = Vec::new();
    for project in others {
        let mut paths = folder::own_files(layout, project).unwrap_or_default();
        paths.retain(|_| project.memory != own.memory);
        let mut sessions = Vec::new();
        if in_history {
            sessions = context.store.session_ids(Some(project))?;
            let folders = [Layout::journal, Layout::forgotten, Layout::imported, Layout::distilled];
            for folder in folders {
                paths.extend(files::markdown_in(&folder(layout, project))?);
            }
            paths.extend(sessions.iter().map(|session| layout.session_notes(session)));
        }
        let mut found: Vec<String> =
            paths.iter().filter(|path| holds(path)).map(|path| path.display().to_string()).collect();
        for session in &sessions {
            if context
                .store
                .turns_with_forgotten(session)?
                .iter()
                .any(|turn| finds(&turn.text) || finds(&turn.detail))
            {
                found.push(format!("session {}", session.short()));
            }
        }
        let root = project.root.display();
        places.extend(found.iter().map(|place| format!("{place}, of the project {root}")));
    }
    Ok(places)
}

/// Lists the databases that were set aside as damaged. They cannot be searched or changed.
pub(super) fn damaged_databases(context: &Context) -> Result<Vec<String>> {
    let mut paths = files::list(&context.layout.data())?;
    paths.retain(|path| {
        files::has_extension(path, "db") && files::name_of(path).starts_with("state.damaged-")
    });
    Ok(paths.iter().map(|path| path.display().to_string()).collect())
}
