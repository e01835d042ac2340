//! Finds transcripts, and refuses paths that lead out of Claude Code's folder.

use std::path::{Component, Path, PathBuf};

use super::Opening;
use crate::{Error, Layout, Project, Result, SessionId, encode_path, files};

/// The real path of a transcript, which need not exist yet.
pub fn checked_path(path: &Path, layout: &Layout) -> Result<PathBuf> {
    // Either folder may be a symlink: people keep the first in dotfiles and the second on another disk.
    let homes = [layout.config().to_owned(), layout.projects()];
    let is_inside =
        |real: &PathBuf| homes.iter().filter_map(|home| resolve(home)).any(|home| real.starts_with(home));
    let foreign = || Error::ForeignTranscript { path: path.to_owned(), config: layout.config().to_owned() };
    resolve(path).filter(is_inside).ok_or_else(foreign)
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let (existing, real) = path.ancestors().find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
    let missing = path.strip_prefix(existing).ok()?.components();
    let plain = missing.clone().all(|part| matches!(part, Component::Normal(_)));
    plain.then(|| real.components().chain(missing).collect())
}

/// Entering a worktree moves a transcript to another folder. This lists them all, so no hook calls it.
pub fn find_by_id(session: &SessionId, layout: &Layout) -> Option<PathBuf> {
    let folders = files::list(&layout.projects()).ok()?;
    folders.into_iter().map(|folder| folder.join(format!("{session}.jsonl"))).find(|path| path.is_file())
}

/// The last-changed transcript of a session that started in the project's directory or at its root.
pub fn newest(project: &Project, layout: &Layout) -> Option<(SessionId, PathBuf)> {
    let own = [&project.directory, project.checkout(), &project.root];
    let folders = own.map(encode_path);
    let paths = folders.iter().flat_map(|folder| files::list(&layout.projects().join(folder))).flatten();
    let dated = |path: PathBuf| {
        let session = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
        Some((path.metadata().ok()?.modified().ok()?, session, path))
    };
    // Another project may be encoded alike.
    let is_foreign = |path: &Path| {
        Opening::read(path).is_some_and(|Opening { cwd, .. }| {
            folders.contains(&encode_path(&cwd)) && !own.contains(&cwd.as_path())
        })
    };
    let mut found: Vec<_> = paths.filter_map(dated).collect();
    found.sort_unstable_by_key(|(modified, ..)| *modified);
    found.into_iter().rfind(|(.., path)| !is_foreign(path)).map(|(_, session, path)| (session, path))
}
