//! The changes that a migration makes. One that fails does not stop the others.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memagents::claude_code::legacy::Tool;
use memcore::settings::Value;
use memcore::{Project, files};
use serde::Serialize;

use super::switches::Edit;
use super::{carry, folders};
use crate::app::App;

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Step {
    SwitchOff(Edit),
    RenameCommand { tool: Tool, file: PathBuf, to: PathBuf },
    RepointLink { link: PathBuf, from: PathBuf, to: PathBuf },
    CarrySettings { from: PathBuf, settings: Vec<Carried> },
    MergeMemory { from: PathBuf, project: Project },
}

#[derive(Serialize)]
pub struct Carried {
    pub old_key: String,
    pub key: &'static str,
    #[serde(skip)]
    pub value: Value,
    /// Without a secret.
    #[serde(rename = "value")]
    pub shown: Value,
}

impl Step {
    /// The client loads only names that end in `.md`.
    pub fn rename_command(tool: Tool, file: PathBuf) -> Self {
        let to = free_path(&file.with_extension("md.off"));
        Self::RenameCommand { tool, file, to }
    }

    pub fn repoint_link(link: PathBuf, to: PathBuf) -> Result<Self> {
        Ok(Self::RepointLink { from: fs_err::read_link(&link)?, link, to })
    }

    /// The files that it changes.
    pub fn files(&self, app: &App) -> memcore::Result<Vec<PathBuf>> {
        Ok(match self {
            Self::SwitchOff(Edit { file, .. }) | Self::RenameCommand { file, .. } => vec![file.clone()],
            Self::RepointLink { .. } => Vec::new(),
            Self::CarrySettings { .. } => vec![app.layout.settings()],
            Self::MergeMemory { project, .. } => {
                vec![project.index(), project.decisions(), project.archive()]
            }
        })
    }

    pub fn take(&self, app: &App) -> Result<()> {
        match self {
            Self::SwitchOff(edit) => edit.save(),
            Self::RenameCommand { file, to, .. } => {
                Ok(fs_err::rename(file, to).map_err(memcore::Error::from)?)
            }
            Self::RepointLink { link, to, .. } => Ok(repoint(link, to)?),
            Self::CarrySettings { settings, .. } => carry::save(app, settings),
            Self::MergeMemory { from, project } => folders::merge(app, from, project),
        }
    }
}

/// The path itself, or else with the first number that makes it unused.
pub fn free_path(wanted: &Path) -> PathBuf {
    let numbered = (2..).map(|number| {
        let mut path = wanted.as_os_str().to_owned();
        path.push(format!("-{number}"));
        PathBuf::from(path)
    });
    let mut paths = [wanted.to_owned()].into_iter().chain(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Through a rename, so that the command is never missing.
fn repoint(link: &Path, to: &Path) -> memcore::Result<()> {
    let sibling = link.with_file_name(".claude-memory.new");
    files::remove_if_present(&sibling)?;
    memcore::platform::symlink(to, &sibling)?;
    Ok(fs_err::rename(&sibling, link)?)
}
