//! Finds a project's memory folder exactly as the client does.

mod decode;
mod encode;
mod gate;
mod key;
mod memory_folder;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use decode::decode_folder;
pub use encode::encode_path;
pub use key::claim_key;
pub use memory_folder::{IgnoredFolder, WhyIgnored};

use crate::{Environment, Layout, client_settings, git};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// The main checkout, which its subfolders and worktrees share.
    pub root: PathBuf,
    /// Where the session or command started.
    pub directory: PathBuf,
    /// The folder whose MEMORY.md the client loads.
    pub memory: PathBuf,
    /// Set when another project, whose root the client encodes alike, has the encoded name for its key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_namesake: bool,
}

impl Project {
    pub fn resolve(directory: &Path, layout: &Layout, environment: &Environment) -> Self {
        let directory = directory.canonicalize().unwrap_or_else(|_| directory.to_owned());
        let mut project = Self {
            root: git::repository_root(&directory),
            directory,
            memory: PathBuf::new(),
            is_namesake: false,
        };
        project.memory = project.find_memory(layout, environment);
        project.with_own_key(layout)
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }

    /// The working tree that holds `directory`: a worktree's own, where `root` is the main one.
    pub fn checkout(&self) -> &Path {
        // The usual case needs no look at the disk.
        let above = (self.directory != self.root).then(|| git::checkout(&self.directory));
        above.flatten().unwrap_or(&self.directory)
    }

    /// Whether the client loads MEMORY.md in this project.
    pub fn has_auto_memory(&self, layout: &Layout, environment: &Environment) -> bool {
        const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        let is_no =
            |value: &str| ["0", "false", "no", "off"].contains(&value.trim().to_ascii_lowercase().as_str());
        // A no in the variable wins over the setting.
        if environment.text(VARIABLE).is_some_and(is_no) {
            return true;
        }
        let files = client_settings::of_session(&self.directory, &self.root, layout, environment);
        !environment.is_on(VARIABLE)
            && files.iter().find_map(|file| file.get("autoMemoryEnabled")).unwrap_or(true)
    }

    /// The checkout's own git folder, which for a worktree is inside the main one.
    pub fn git_folder(&self) -> Option<PathBuf> {
        git::folder(self.checkout())
    }

    /// `None` outside a repository, and on a detached head.
    pub fn branch(&self) -> Option<String> {
        git::branch(&self.git_folder()?)
    }

    /// The files of which one changes with each commit and each switch of branch. `None` outside a repository.
    pub fn head_files(&self) -> Option<Vec<PathBuf>> {
        Some(git::head_files(&self.git_folder()?))
    }

    /// The main checkout and its linked worktrees.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        [vec![self.root.clone()], git::worktrees(&self.root)].concat()
    }

    pub fn index(&self) -> PathBuf {
        self.memory.join("MEMORY.md")
    }

    pub fn decisions(&self) -> PathBuf {
        self.memory.join(crate::memory::decisions::FILE_NAME)
    }

    pub fn archive(&self) -> PathBuf {
        self.memory.join("ARCHIVE.md")
    }
}
