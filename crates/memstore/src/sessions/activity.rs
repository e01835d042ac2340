//! Tells when a session was active, and which files it changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use memcore::{Project, Time};

use crate::db::Session;
use crate::{Context, Result};

/// Worktrees in these folders are known by their paths, even after they are removed.
const WORKTREE_FOLDERS: [&str; 2] = [".claude/worktrees", ".worktrees"];

/// What a session did itself. What a fork copied from its parent does not count, nor does what is forgotten.
#[derive(Debug)]
pub struct Activity {
    pub started: Time,
    pub ended: Time,
    /// The time of each turn.
    pub times: Vec<Time>,
    /// The files that Claude edited, most often edited first, each from the root of its checkout. Those outside
    /// the project come last, with their whole paths.
    pub files: Vec<PathBuf>,
}

impl Activity {
    /// Returns `None` for a session that has no turns of its own.
    pub fn of(context: &Context, session: &Session) -> Result<Option<Self>> {
        let (times, edits): (Vec<_>, Vec<_>) =
            context.store.times_and_edits(&session.id)?.into_iter().unzip();
        let Some((&started, &ended)) = times.iter().min().zip(times.iter().max()) else { return Ok(None) };
        let checkouts = Checkouts::of(&session.project);
        let mut counts: HashMap<PathBuf, usize> = HashMap::new();
        for path in edits.iter().flatten().map(Path::new).filter(|path| !is_plan(context, path)) {
            *counts.entry(checkouts.relative(path)).or_default() += 1;
        }
        let mut files: Vec<_> = counts.keys().cloned().collect();
        files.sort_by_cached_key(|path| (path.has_root(), std::cmp::Reverse(counts[path]), path.clone()));
        Ok(Some(Self { started, ended, times, files }))
    }
}

/// Names the first files, and counts the rest. Returns `None` if there are none.
pub fn first_files(files: &[PathBuf], count: usize) -> Option<String> {
    let name = |file: &PathBuf| memcore::text::one_line(&file.to_string_lossy());
    let names = Vec::from_iter(files.iter().take(count).map(name)).join(", ");
    match files.len() {
        0 => None,
        all if all > count => Some(format!("{names} and {} more", all - count)),
        _ => Some(names),
    }
}

/// Recognises the file in which the client has Claude draft a plan. That is no change to the user's files.
fn is_plan(context: &Context, path: &Path) -> bool {
    path.parent().is_some_and(|folder| {
        folder.ends_with(".claude/plans") || folder == context.layout.config().join("plans")
    })
}

/// The working trees of a project, so that a file has the same name in each.
pub(super) struct Checkouts(Vec<PathBuf>);

impl Checkouts {
    pub fn of(project: &Project) -> Self {
        Self([project.checkouts(), vec![project.checkout().to_owned()]].concat())
    }

    /// Returns a path from the root of its checkout, or the whole path if it is in none.
    pub fn relative(&self, path: &Path) -> PathBuf {
        // A worktree may lie inside the main checkout, so the shortest path is the right one.
        let inside = self.0.iter().filter_map(|checkout| path.strip_prefix(checkout).ok());
        let path = inside.min_by_key(|path| path.as_os_str().len()).unwrap_or(path);
        let in_worktree = WORKTREE_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder).ok());
        let path = in_worktree.map_or(path.to_owned(), |named| named.components().skip(1).collect());
        if path.has_root() { path } else { memcore::files::slashed(&path).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_name_in_every_checkout() {
        let checkouts = Checkouts(["/shop", "/shop/trees/a", "/shop-fix"].map(PathBuf::from).into());
        for root in ["/shop", "/shop/trees/a", "/shop-fix", "/shop/.claude/worktrees/removed"] {
            assert_eq!(checkouts.relative(&Path::new(root).join("src/cart.rs")), Path::new("src/cart.rs"));
        }
        assert_eq!(checkouts.relative(Path::new("/shopping/list")), Path::new("/shopping/list"));
    }
}
