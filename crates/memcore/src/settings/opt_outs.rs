//! Remembers which folders were kept out, since their transcripts outlive them and their settings files.
//!
//! A record is a file, so that a hook can leave one. Where none can be written, the settings still hold.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{Layout, Project, files, platform, text};

/// Identifies a folder. It stays the same after a rename, and differs for a new folder at the same path.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct FolderId {
    inode: u64,
    #[serde(rename = "born")]
    created: Option<SystemTime>,
}

/// The record of a folder that a project's own settings file excludes.
#[derive(Serialize, Deserialize)]
struct OptOut {
    /// The folder that has the file, which for a worktree may be the main checkout.
    by: PathBuf,
    identity: FolderId,
}

/// The record of one entry of `privacy.excluded_projects`. It counts while the entry is in that list.
#[derive(Default, Serialize, Deserialize)]
struct ExcludedFolder {
    identity: Option<FolderId>,
    /// Where the folder and its worktrees have been.
    places: Vec<PathBuf>,
}

/// Brings the records up to date, so that it does not matter who saw the project last, and returns one that
/// excludes it. `by` is the folder whose settings file excludes it now, and `listed` is `excluded_projects`.
pub(super) fn update(
    layout: &Layout,
    project: &Project,
    by: Option<&Path>,
    listed: impl Iterator<Item = PathBuf>,
) -> Option<PathBuf> {
    if let Some((by, identity)) = by.zip(by.and_then(identity_of)) {
        let worktrees = if by == project.root { project.checkouts() } else { Vec::new() };
        for folder in worktrees.iter().map(PathBuf::as_path).chain([by, &project.directory]) {
            save(&record_path(layout, "folder", folder), &OptOut { by: by.to_owned(), identity });
        }
    }
    let record = if by.is_some() { None } else { find_record(layout, project) };
    let listed = listed.filter(|entry| entry.is_absolute());
    listed.fold(record, |record, entry| follow_excluded(layout, project, &entry).or(record))
}

/// Finds a record that still excludes the project because the folder with the settings file is gone. If
/// that folder is still there, the user has changed the file, so its record is deleted.
fn find_record(layout: &Layout, project: &Project) -> Option<PathBuf> {
    for (folder, path, opt_out) in records(layout, project) {
        match identity_of(&opt_out.by).filter(|_| folder.exists()) {
            None => return Some(path),
            Some(identity) if identity == opt_out.identity => _ = files::remove_if_present(&path),
            Some(_) => {}
        }
    }
    None
}

/// Tells whether a transcript comes from an excluded folder that the present one has replaced.
pub fn predates_folder(layout: &Layout, project: &Project, started: SystemTime) -> bool {
    records(layout, project).iter().any(|(_, _, opt_out)| {
        identity_of(&opt_out.by).and_then(|present| present.created).is_none_or(|created| started < created)
    })
}

/// Follows one entry of `privacy.excluded_projects` through renames. Returns its record if that covers the
/// project.
fn follow_excluded(layout: &Layout, project: &Project, entry: &Path) -> Option<PathBuf> {
    let path = record_path(layout, "listed", entry);
    let mut listed: ExcludedFolder = files::read_cache(&path);
    let present = entry.canonicalize().ok();
    listed.identity = present.as_deref().and_then(identity_of).or(listed.identity);
    // Inodes are used again, so only one with its creation time tells a renamed folder from another.
    let lost = listed.identity.filter(|identity| present.is_none() && identity.created.is_some());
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

impl ExcludedFolder {
    fn covers(&self, folder: &Path) -> bool {
        self.places.iter().any(|place| folder.starts_with(place))
    }

    fn add(&mut self, place: &Path) {
        if !self.covers(place) {
            self.places.push(place.to_owned());
        }
    }
}

/// Lists the records that apply to a project. Once a repository is gone, each of its subfolders looks like
/// a project of its own, so the folders above count too.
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

fn identity_of(folder: &Path) -> Option<FolderId> {
    let folder = folder.metadata().ok()?;
    Some(FolderId { inode: platform::inode(&folder), created: folder.created().ok() })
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
