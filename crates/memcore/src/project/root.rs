//! Finds a repository's root from the files in `.git`, since starting git would cost a hook too much.

use std::path::{Path, PathBuf};

use crate::files::TextFile;

pub(super) fn checkout(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|folder| folder.join(".git").exists())
}

pub(super) fn repository_root(directory: &Path) -> PathBuf {
    match checkout(directory) {
        Some(checkout) => main_checkout(checkout).unwrap_or_else(|| checkout.to_owned()),
        None => directory.to_owned(),
    }
}

pub(super) fn worktrees(root: &Path) -> Vec<PathBuf> {
    let listed = [".git/worktrees", "worktrees"].map(|folder| crate::files::list(&root.join(folder)));
    let checkout = |folder: PathBuf| {
        let git_file = folder.join(TextFile::read(&folder.join("gitdir")).ok()??.text.trim());
        git_file.parent()?.canonicalize().ok()
    };
    listed.into_iter().flatten().flatten().filter_map(checkout).collect()
}

pub(super) fn git_folder(checkout: &Path) -> Option<PathBuf> {
    let own = checkout.join(".git");
    if own.is_dir() { Some(own) } else { Some(checkout.join(read(own)?.strip_prefix("gitdir:")?.trim())) }
}

fn read(path: PathBuf) -> Option<String> {
    Some(TextFile::read(&path).ok()??.text)
}

/// A submodule also has a `.git` file, but no `commondir`, and so stays its own root.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let git_folder = git_folder(worktree)?;
    let common = git_folder.join(read(git_folder.join("commondir"))?.trim()).canonicalize().ok()?;
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}
