//! Finds a project's memory folder exactly as the client does.

mod encode;
mod root;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use encode::encode_path;

use crate::files::TextFile;
use crate::{Environment, Layout};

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
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ClientSettings {
        auto_memory_directory: String,
    }

    let strongest_first = [
        root.join(".claude/settings.local.json"),
        directory.join(".claude/settings.local.json"),
        directory.join(".claude/settings.json"),
        layout.config().join("settings.json"),
    ];
    let settings: ClientSettings = strongest_first
        .iter()
        .find_map(|path| serde_json::from_str(&TextFile::read(path).ok()??.text).ok())?;
    Some(environment.expand_home(&settings.auto_memory_directory)).filter(|path| path.is_absolute())
}
