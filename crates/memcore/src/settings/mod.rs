//! Settings: defaults, then the user's file, then the little that a project's file may change.

mod project_file;
mod schema;

use std::path::Path;

pub use schema::*;

use crate::files::TextFile;
use crate::{Environment, Error, Layout, Project, Result};

impl Settings {
    /// The user's settings, without any project's.
    pub fn load_global(layout: &Layout) -> Result<Self> {
        let path = layout.settings();
        parse(&path, &TextFile::read_text(&path)?)
    }

    pub fn load(layout: &Layout, project: &Project) -> Result<Self> {
        let mut settings = Self::load_global(layout)?;
        // A worktree may have its own copy, and an untracked one in the main checkout still counts.
        let mut folders = vec![project.root.as_path(), project.checkout(), &project.directory];
        folders.dedup();
        for path in folders.iter().map(|folder| folder.join(".claude/memcore.toml")) {
            if let Some(file) = TextFile::read(&path)? {
                settings = project_file::overlay(settings, &path, &file.text)?;
            }
        }
        Ok(settings)
    }

    /// Whether nothing from this project may be stored or sent.
    pub fn excludes(&self, project: &Project, environment: &Environment) -> bool {
        let covers = |folder: &String| {
            let folder = environment.expand_home(folder.trim());
            let folder = folder.canonicalize().unwrap_or(folder);
            project.root.starts_with(&folder) || project.directory.starts_with(&folder)
        };
        !self.privacy.capture || self.privacy.excluded_projects.iter().any(covers)
    }
}

fn parse(path: &Path, file: &str) -> Result<Settings> {
    let invalid = |cause| Error::Settings { path: path.to_owned(), cause };
    let settings: Settings = toml::from_str(file).map_err(|error| {
        let before = error.span().and_then(|span| file.get(..span.start)).unwrap_or_default();
        invalid(format!("line {}: {}", before.matches('\n').count() + 1, error.message().trim()))
    })?;
    settings.first_out_of_range().map_or(Ok(settings), |cause| Err(invalid(cause)))
}
