//! Describes a project: its checkouts, and the folder that holds its memory.

mod confine;
mod folder_name;
mod key;
mod places;
mod resolve;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use folder_name::{decode_folder, encode_path, is_folder_for};
pub use key::claim_key;
pub use resolve::{IgnoredFolder, WhyIgnored};

use crate::git;

pub const DECISIONS_FILE: &str = "DECISIONS.md";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// The main checkout, which its subfolders and worktrees share.
    pub root: PathBuf,
    /// Where the session or command started.
    pub directory: PathBuf,
    /// The folder whose MEMORY.md the client loads.
    pub memory: PathBuf,
    /// Set when another project has the same encoded name, and was the first to take it as its key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_namesake: bool,
}

impl Project {
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }

    /// Returns the working tree that holds `directory`. In a worktree this is not `root`.
    pub fn checkout(&self) -> &Path {
        // The usual case needs no look at the disk.
        let above = (self.directory != self.root).then(|| git::checkout(&self.directory));
        above.flatten().unwrap_or(&self.directory)
    }

    /// Returns the checkout's own git folder, which for a worktree is inside the main one.
    pub fn git_folder(&self) -> Option<PathBuf> {
        git::folder(self.checkout())
    }

    /// Returns the current branch, or `None` outside a repository and on a detached head.
    pub fn branch(&self) -> Option<String> {
        git::branch(&self.git_folder()?)
    }

    /// Lists files of which one changes with each commit or switch of branch. `None` outside a repository.
    pub fn head_files(&self) -> Option<Vec<PathBuf>> {
        Some(git::head_files(&self.git_folder()?))
    }

    /// Lists the main checkout and its linked worktrees.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        [vec![self.root.clone()], git::worktrees(&self.root)].concat()
    }

    pub fn memory_file(&self) -> PathBuf {
        self.memory.join("MEMORY.md")
    }

    pub fn decisions(&self) -> PathBuf {
        self.memory.join(DECISIONS_FILE)
    }

    pub fn archive(&self) -> PathBuf {
        self.memory.join("ARCHIVE.md")
    }
}
