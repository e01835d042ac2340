//! Finds entries that name a file or folder which has left the repository.
//!
//! Many words look like paths (`and/or`, `origin/main`, a file still to be written), so a missing one
//! counts only with a sign that it was once there.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::process::Stdio;

use std::path::{Component, Path};

use memcore::Project;
use memcore::memory::{Scope, topic};

use crate::db::{Record, State};
use crate::git;

/// Keeps `show` quick in a repository with a long history.
const COMMITS_SEARCHED: &str = "2000";
const MAX_PATHS_SEARCHED: usize = 500;

/// Adds to the record the paths that its text names and that exist now.
pub(crate) fn note_existing_paths(project: &Project, record: &mut Record) {
    for path in named_paths(&record.text, project) {
        if !record.known_paths.contains(&path) && exists(project, &path) {
            record.known_paths.push(path);
        }
    }
}

/// Returns, by entry key, the paths that have left the repository.
pub fn stale_paths(
    project: &Project,
    scope: Scope,
    records: &BTreeMap<String, Record>,
) -> BTreeMap<String, Vec<String>> {
    let live = records.iter().filter(|(_, record)| {
        scope == Scope::Project && record.state == State::Live && project.root.exists()
    });
    let mut missing = Vec::new();
    for (key, record) in live {
        let paths = named_paths(&record.text, project).into_iter().filter(|path| !exists(project, path));
        missing.extend(paths.map(|path| (key, record, path)));
    }
    let unseen = missing.iter().filter(|(_, record, path)| !record.known_paths.contains(path));
    let tracked =
        once_tracked(project, &unseen.map(|(.., path)| path.as_str()).take(MAX_PATHS_SEARCHED).collect());
    let was_there = |path: &str| match &tracked {
        Some(files) => files.iter().any(|file| Path::new(file).starts_with(path)),
        // With no history to ask, a file's name under a folder that does exist is the best sign.
        None => {
            Path::new(path).extension().is_some()
                && path.split_once('/').is_some_and(|(folder, _)| exists(project, folder))
        }
    };
    let seen = missing.iter().filter(|(_, record, path)| record.known_paths.contains(path));
    let ignored = ignored(project, seen.map(|(.., path)| path.as_str()).take(MAX_PATHS_SEARCHED).collect());
    let mut stale = BTreeMap::<String, Vec<String>>::new();
    for (key, record, path) in missing {
        if !ignored.contains(&path) && (record.known_paths.contains(&path) || was_there(&path)) {
            stale.entry(key.clone()).or_default().push(path);
        }
    }
    stale
}

/// Returns the paths inside the repository that a text names, relative to its root.
fn named_paths(text: &str, project: &Project) -> BTreeSet<String> {
    let links = topic::links(text);
    let path = |word: &str| {
        let word = word.split(':').next().filter(|_| !word.contains("://"))?;
        let path =
            Path::new(word).strip_prefix(&project.root).unwrap_or(Path::new(word.trim_start_matches("./")));
        let is_named = word.contains('/')
            || path.extension().is_some_and(|end| end.to_string_lossy().starts_with(char::is_alphabetic));
        let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)))
            && !word.contains(['*', '~', '$', '<', '{', '=']);
        let is_topic = links.iter().any(|link| path == Path::new(&link.file));
        (is_named && is_plain && !is_topic)
            .then(|| memcore::files::slashed(path).trim_end_matches('/').to_owned())
            .filter(|path| !path.is_empty())
    };
    memcore::text::written_words(text).filter_map(path).collect()
}

fn exists(project: &Project, path: &str) -> bool {
    let is_there = |path: std::path::PathBuf| {
        // The answer tells nothing of what lies behind a link that leaves the checkout.
        path.symlink_metadata().is_ok()
            || path.parent().is_some_and(|folder| project.ensure_confined(folder).is_err())
    };
    let mut folders = vec![&project.root, project.checkout(), &project.directory];
    folders.dedup();
    folders.iter().any(|folder| is_there(folder.join(path)))
}

/// Returns the paths that git ignores, such as `.env`, which come and go without ever being committed.
fn ignored(project: &Project, paths: Vec<&str>) -> Vec<String> {
    if paths.is_empty() || project.git_folder().is_none() {
        return Vec::new();
    }
    // With a slash too, since git cannot tell that a missing path was a folder.
    let forms = paths.iter().flat_map(|path| [path.to_string(), format!("{path}/")]);
    let command = ["--no-literal-pathspecs", "-c", "core.quotePath=false", "check-ignore", "--"];
    let listing = git::output(project, command.map(String::from).into_iter().chain(forms), Stdio::null())
        .unwrap_or_default();
    listing.lines().map(|path| path.trim_end_matches('/').to_owned()).collect()
}

/// Returns the files at or under these paths that git has known, or `None` if there is no history.
fn once_tracked(project: &Project, paths: &BTreeSet<&str>) -> Option<Vec<String>> {
    if paths.is_empty() || !project.checkout().join(".git").exists() {
        return None;
    }
    let latest = git::output(project, ["rev-list", "-n", COMMITS_SEARCHED, "HEAD", "--"], Stdio::null())?;
    let mut commits = tempfile::tempfile().ok()?;
    commits.write_all(latest.as_bytes()).and_then(|()| commits.rewind()).ok()?;
    let list = |command: &[&str], input| {
        git::output(project, command.iter().chain(&["-z", "--"]).chain(paths), input)
    };
    let changed =
        list(&["diff-tree", "--stdin", "-r", "--root", "--no-commit-id", "--name-only"], commits.into())?;
    Some((changed + &list(&["ls-files"], Stdio::null())?).split_terminator('\0').map(str::to_owned).collect())
}
