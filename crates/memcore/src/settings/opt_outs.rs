//! Remembers which folders were kept out, since their transcripts outlive them and their settings files.
//!
//! A record is a file, so that a hook can leave one. Where none can be written, the settings still hold.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{Layout, Project, files, text};

/// Stays with a folder when it is renamed, and differs for a new folder at the same path.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Identity {
    inode: u64,
    born: Option<SystemTime>,
}

/// Kept for each folder that a project's own file keeps out.
#[derive(Serialize, Deserialize)]
struct OptOut {
    /// The folder that has the file, which for a worktree may be the main checkout.
    by: PathBuf,
    identity: Identity,
}

/// Kept for each entry of `privacy.excluded_projects`, and in force while the entry is there.
#[derive(Default, Serialize, Deserialize)]
struct Listed {
    identity: Option<Identity>,
    /// Where the folder and its worktrees have been.
    places: Vec<PathBuf>,
}

/// Notes that the file in `by` keeps the project out. `by` is its root, its checkout or its directory.
pub(super) fn remember(layout: &Layout, project: &Project, by: &Path) {
    let Some(identity) = identity_of(by) else { return };
    let worktrees = if by == project.root { project.checkouts() } else { Vec::new() };
    for folder in worktrees.iter().map(PathBuf::as_path).chain([by, &project.directory]) {
        save(&record_path(layout, "folder", folder), &OptOut { by: by.to_owned(), identity });
    }
}

/// For a project whose files do not keep it out. Returns the record that still does, because a folder
/// is gone. A record whose folder is as it was is dropped: there the user has changed the file.
pub(super) fn recall(layout: &Layout, project: &Project) -> Option<PathBuf> {
    for (folder, path, opt_out) in records(layout, project) {
        match identity_of(&opt_out.by).filter(|_| folder.exists()) {
            None => return Some(path),
            Some(identity) if identity == opt_out.identity => _ = files::remove_if_present(&path),
            Some(_) => {}
        }
    }
    None
}

/// Whether a transcript is from a folder that was kept out, and has been replaced by the present one.
pub fn predates_folder(layout: &Layout, project: &Project, started: SystemTime) -> bool {
    records(layout, project).iter().any(|(_, _, opt_out)| {
        identity_of(&opt_out.by).and_then(|present| present.born).is_none_or(|born| started < born)
    })
}

/// Follows one entry of the list through renames. Returns its record if that covers the project.
pub(super) fn follow_listed(layout: &Layout, project: &Project, entry: &Path) -> Option<PathBuf> {
    let path = record_path(layout, "listed", entry);
    let mut listed: Listed = files::read_cache(&path);
    let present = entry.canonicalize().ok();
    listed.identity = present.as_deref().and_then(identity_of).or(listed.identity);
    // Inodes are used again, so only one with its time of birth tells a renamed folder from another.
    let lost = listed.identity.filter(|identity| present.is_none() && identity.born.is_some());
    let mut above = project.root.ancestors().chain(project.directory.ancestors());
    let renamed = lost.and_then(|lost| above.find(|folder| identity_of(folder) == Some(lost)));
    for place in present.as_deref().into_iter().chain(renamed) {
        listed.add(place);
    }
    let is_covered = listed.covers(&project.root) || listed.covers(&project.directory);
    if listed.covers(&project.root) {
        listed.add(project.checkout());
    }
    if !listed.places.is_empty() {
        save(&path, &listed);
    }
    is_covered.then_some(path)
}

impl Listed {
    fn covers(&self, folder: &Path) -> bool {
        self.places.iter().any(|place| folder.starts_with(place))
    }

    fn add(&mut self, place: &Path) {
        if !self.covers(place) {
            self.places.push(place.to_owned());
        }
    }
}

/// Once a repository is gone, each of its subfolders looks like a project of its own, so all above count.
fn records<'a>(layout: &Layout, project: &'a Project) -> Vec<(&'a Path, PathBuf, OptOut)> {
    if !records_folder(layout).exists() {
        return Vec::new();
    }
    let is_gone = !project.directory.exists();
    let above = project.directory.ancestors().skip(1).filter(|_| is_gone);
    let read = |folder: &'a Path| {
        let path = record_path(layout, "folder", folder);
        let opt_out = files::read_cache::<Option<OptOut>>(&path)?;
        Some((folder, path, opt_out))
    };
    let is_untouched =
        |(folder, _, opt_out): &(&Path, PathBuf, OptOut)| identity_of(folder) == Some(opt_out.identity);
    let own = [&project.root, project.checkout(), &project.directory].into_iter().filter_map(read);
    // A folder that is still there has its own file, which does not speak for other projects below it.
    own.chain(above.filter_map(read).filter(|record| !is_untouched(record))).collect()
}

fn identity_of(folder: &Path) -> Option<Identity> {
    let folder = folder.metadata().ok()?;
    Some(Identity { inode: folder.ino(), born: folder.created().ok() })
}

fn records_folder(layout: &Layout) -> PathBuf {
    layout.data().join("opt-outs")
}

fn record_path(layout: &Layout, kind: &str, folder: &Path) -> PathBuf {
    let name = text::fingerprint(folder.as_os_str().as_encoded_bytes());
    records_folder(layout).join(format!("{kind}-{name}.json"))
}

fn save(path: &Path, record: &impl Serialize) {
    let _ = serde_json::to_vec(record).map(|json| files::update_cache(path, &json));
}
