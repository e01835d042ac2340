//! Reads a repository's own files, since starting git would cost a hook too much.
//!
//! It does not use gitoxide: `gix-index` alone, built for size, adds 144 KB to a hook.

mod index;
mod reftable;
mod remote;
mod varint;

use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use index::is_tracked;
pub use remote::plain_remote;
pub(crate) use remote::remote_url;

use crate::files::{self, TextFile};

const MAX_BRANCH_BYTES: usize = 255;
/// A line of the reflog starts with the old and the new commit.
const TWO_IDS: usize = 81;

pub(crate) fn checkout(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|folder| folder.join(".git").exists())
}

/// Returns the main checkout of the repository that holds a directory, or else the directory itself.
pub fn repository_root(directory: &Path) -> PathBuf {
    match checkout(directory) {
        Some(checkout) => main_checkout(checkout).unwrap_or_else(|| checkout.to_owned()),
        None => directory.to_owned(),
    }
}

pub(crate) fn worktrees(root: &Path) -> Vec<PathBuf> {
    let listed = [".git/worktrees", "worktrees"].map(|folder| files::list(&root.join(folder)));
    let named = listed.into_iter().flatten().flatten().filter_map(|folder| worktree_of(&folder));
    named.filter(|worktree| main_checkout(worktree).is_some_and(|main| main == root)).collect()
}

pub(crate) fn folder(checkout: &Path) -> Option<PathBuf> {
    let own = checkout.join(".git");
    if own.is_dir() { Some(own) } else { follow(checkout, read(own)?.strip_prefix("gitdir:")?) }
}

/// Returns the current branch, or `None` on a detached head.
pub(crate) fn branch(git_folder: &Path) -> Option<String> {
    let head = read(git_folder.join("HEAD"))?;
    let target = match head.trim().strip_prefix("ref: ")? {
        reftable::PLACEHOLDER => reftable::head(git_folder, &read(git_folder.join(reftable::LIST))?)?,
        target => target.to_owned(),
    };
    target.strip_prefix("refs/heads/").filter(|name| is_branch_name(name)).map(str::to_owned)
}

/// Tells whether git could have made this name. A HEAD that came in an archive may hold any text.
pub fn is_branch_name(name: &str) -> bool {
    (1..=MAX_BRANCH_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name.contains(|character: char| character.is_control() || character == ' ')
}

/// Lists files of which at least one changes with each commit and each switch of branch.
pub(crate) fn head_files(git_folder: &Path) -> Vec<PathBuf> {
    let common = common_folder(git_folder).unwrap_or_else(|| git_folder.to_owned());
    // The log may be switched off, and then only the branch's own file moves.
    let tip = branch(git_folder).map(|branch| common.join("refs/heads").join(branch));
    let own = ["HEAD", "logs/HEAD", reftable::LIST].map(|name| git_folder.join(name));
    own.into_iter().chain(tip).chain([common.join(reftable::LIST)]).collect()
}

/// Returns the start of the reflog, which has the id of the commit that the checkout began with.
pub(crate) fn first_logged_commit(git_folder: &Path) -> Option<String> {
    let (log, mut start) = (git_folder.join("logs/HEAD"), [0; TWO_IDS]);
    log.is_file().then(|| std::fs::File::open(log).ok())??.read_exact(&mut start).ok()?;
    Some(String::from_utf8_lossy(&start).into_owned())
}

fn read(path: PathBuf) -> Option<String> {
    Some(TextFile::read(&path).ok()??.text)
}

/// Returns the path that a line in one of git's files names.
fn follow(from: &Path, line: &str) -> Option<PathBuf> {
    Some(from.join(line.trim())).filter(|path| !files::is_on_other_host(path, from))
}

fn common_folder(git_folder: &Path) -> Option<PathBuf> {
    files::real_path(follow(git_folder, &read(git_folder.join("commondir"))?)?).ok()
}

fn worktree_of(git_folder: &Path) -> Option<PathBuf> {
    files::real_path(follow(git_folder, &read(git_folder.join("gitdir"))?)?.parent()?).ok()
}

/// Finds the main checkout of a worktree. The main repository must name the worktree too, or any folder could
/// claim another project's memory. As in the client, a moved or copied worktree is a project of its own. So
/// is a submodule, which has no `commondir`.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let git_folder = folder(worktree)?;
    let common = common_folder(&git_folder)?;
    let is_listed = files::real_path(&git_folder).ok()?.parent()? == common.join("worktrees");
    if !is_listed || worktree_of(&git_folder)? != worktree {
        return None;
    }
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}
