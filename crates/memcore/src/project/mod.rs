//! Finds a project's memory folder exactly as the client does.

mod decode;
mod encode;
mod root;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use decode::decode_folder;
pub use encode::encode_path;

use crate::{Environment, Layout, client_settings};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// The main checkout, which its subfolders and worktrees share.
    pub root: PathBuf,
    /// Where the session or command started.
    pub directory: PathBuf,
    /// The folder whose MEMORY.md the client loads.
    pub memory: PathBuf,
}

impl Project {
    pub fn resolve(directory: &Path, layout: &Layout, environment: &Environment) -> Self {
        let directory = directory.canonicalize().unwrap_or_else(|_| directory.to_owned());
        let root = root::repository_root(&directory);
        let memory = configured_memory(&directory, &root, layout, environment).unwrap_or_else(|| {
            let name = configured_name(environment).map_or_else(|| encode_path(&root), str::to_owned);
            layout.projects().join(name).join("memory")
        });
        Self { root, directory, memory }
    }

    /// The project's name in our own folders and tables.
    pub fn key(&self) -> String {
        encode_path(&self.root)
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }

    /// The working tree that holds `directory`: a worktree's own, where `root` is the main one.
    pub fn checkout(&self) -> &Path {
        root::checkout(&self.directory).unwrap_or(&self.directory)
    }

    /// Whether the client loads MEMORY.md in this project.
    pub fn has_auto_memory(&self, layout: &Layout, environment: &Environment) -> bool {
        let setting = client_settings::of_project("autoMemoryEnabled", &self.directory, &self.root, layout);
        !environment.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY") && setting.unwrap_or(true)
    }

    /// The checkout's own git folder, which for a worktree is inside the main one.
    pub fn git_folder(&self) -> Option<PathBuf> {
        root::git_folder(self.checkout())
    }

    /// `None` outside a repository, and on a detached head.
    pub fn branch(&self) -> Option<String> {
        let head = crate::files::TextFile::read_text(&self.git_folder()?.join("HEAD")).ok()?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
    }

    /// The main checkout and its linked worktrees.
    pub fn checkouts(&self) -> Vec<PathBuf> {
        [vec![self.root.clone()], root::worktrees(&self.root)].concat()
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

fn configured_name(environment: &Environment) -> Option<&str> {
    environment.path("CLAUDE_CONFIG_DIR")?;
    let is_one_folder = |name: &&str| !name.contains('/') && !matches!(*name, "." | "..");
    environment.text("CLAUDE_CODE_PROJECT_DIR_NAME").filter(is_one_folder)
}

fn configured_memory(
    directory: &Path,
    root: &Path,
    layout: &Layout,
    environment: &Environment,
) -> Option<PathBuf> {
    let folder: String = client_settings::of_project("autoMemoryDirectory", directory, root, layout)?;
    Some(environment.expand_home(&folder)).filter(|path| path.is_absolute())
}
