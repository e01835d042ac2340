//! Names the places that hold a purged text and that the purge leaves alone.

use std::cell::Cell;
use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Scope, folder};
use memcore::{Layout, Project, SessionId};

use super::eraser::Eraser;
use super::passages::Closeness;
use crate::edit::Change;
use crate::{Context, Result};

impl Change<'_> {
    /// Other entries and topic files, which say more, and files that are the user's.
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
        for path in paths.into_iter().filter(|path| *path != project.index()) {
            // A file that cannot be decoded is no reason to stop a purge.
            if self.draft(&path).is_ok_and(|file| eraser.finds(file.text(), Closeness::Elsewhere)) {
                places.push(path.display().to_string());
            }
        }
        Ok(places)
    }
}

/// With `in_history`, also in their conversations and in all that was made of those.
pub(super) fn in_other_projects(
    context: &Context,
    others: &[Project],
    own: &Project,
    eraser: &Eraser,
    in_history: bool,
) -> Result<Vec<String>> {
    let layout = &context.layout;
    let holds =
        |path: &Path| TextFile::read_text(path).is_ok_and(|text| eraser.finds(&text, Closeness::Elsewhere));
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
            found.extend(
                has_turn_with(context, session, eraser)?.then(|| format!("session {}", session.short())),
            );
        }
        places
            .extend(found.iter().map(|place| format!("{place}, of the project {}", project.root.display())));
    }
    Ok(places)
}

/// A database that was set aside as damaged cannot be searched, or changed.
pub(super) fn damaged_databases(context: &Context) -> Result<Vec<String>> {
    let is_kept = |path: &&std::path::PathBuf| {
        files::has_extension(path, "db")
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"state.damaged-"))
    };
    Ok(files::list(&context.layout.data())?
        .iter()
        .filter(is_kept)
        .map(|path| path.display().to_string())
        .collect())
}

fn has_turn_with(context: &Context, session: &SessionId, eraser: &Eraser) -> Result<bool> {
    let found = Cell::new(false);
    // Forgotten turns too, which `turns` would hide.
    context.store.rewrite_turns(session, |turn| {
        found.set(
            found.get()
                || [&turn.text, &turn.detail].iter().any(|text| eraser.finds(text, Closeness::Elsewhere)),
        );
        false
    })?;
    Ok(found.get())
}
