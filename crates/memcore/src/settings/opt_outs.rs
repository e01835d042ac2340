//! Remembers which folders were kept out, since their transcripts outlive them and their settings files.
//!
//! A record is a file, so that a hook can leave one. Where none can be written, the settings still hold.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::files::{self, FolderId};
use crate::{Layout, Project, text};

/// A project is excluded by the settings file in its folder, or by the user's list.
const KINDS: [&str; 2] = ["folder", "listed"];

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
    listed: &[PathBuf],
) -> Option<PathBuf> {
    if let Some((by, identity)) = by.zip(by.and_then(FolderId::of)) {
        let worktrees = if by == project.root { project.checkouts() } else { Vec::new() };
        for folder in worktrees.iter().map(PathBuf::as_path).chain([by, &project.directory]) {
            save(&record_path(layout, "folder", folder), &OptOut { by: by.to_owned(), identity });
        }
    }
    let record = if by.is_some() { None } else { find_record(layout, project) };
    let record = record.or(follow_repository(layout, project, by, listed));
    let listed = listed.iter().filter(|entry| entry.is_absolute());
    listed.fold(record, |record, entry| follow_excluded(layout, project, entry).or(record))
}

/// Follows an excluded project into a fresh clone or a copy, which lacks its settings file and has another
/// path. Returns the record if it excludes this project.
fn follow_repository(
    layout: &Layout,
    project: &Project,
    by: Option<&Path>,
    listed: &[PathBuf],
) -> Option<PathBuf> {
    let entry =
        listed.iter().find(|entry| files::real_path(entry).is_ok_and(|folder| folder == project.root));
    let is_excluded = entry.is_some() || by == Some(&project.root);
    if !is_excluded && !records_folder(layout).exists() {
        return None;
    }
    let mark = PathBuf::from(project.mark());
    let identity = FolderId::of(&project.root)?;
    if is_excluded {
        // For a list, `by` is its entry, so that the record counts only while that is there.
        let (kind, by) = entry.map_or(("folder", &project.root), |entry| ("listed", entry));
        save(&record_path(layout, kind, &mark), &OptOut { by: by.clone(), identity });
        return None;
    }
    KINDS.into_iter().find_map(|kind| {
        let path = record_path(layout, kind, &mark);
        let opt_out = files::read_cache::<Option<OptOut>>(&path)?;
        if opt_out.identity == identity {
            // This is the very folder, and its own records say whether it is still excluded.
            return files::remove_if_present(&path).ok().and(None);
        }
        let holds = !opt_out.by.exists() && (kind == "folder" || listed.contains(&opt_out.by));
        // A clone that was in use beside the excluded one stays in use.
        (holds && !project.is_recorded(layout)).then_some(path)
    })
}

/// Tells whether a folder with this `Project::mark` has been seen excluded.
pub fn has_opt_out_record(layout: &Layout, mark: &str) -> bool {
    KINDS.iter().any(|kind| record_path(layout, kind, mark.as_ref()).exists())
}

/// Returns the path and the text of a record that keeps `new` out because `old`, which is gone, was. There is
/// none if `new` is that very folder, whose settings file the user has changed since.
pub fn inherited_opt_out(layout: &Layout, old: &Project, new: &Project) -> Option<(PathBuf, String)> {
    let is_let_in =
        records(layout, old).iter().any(|(.., opt_out)| Some(opt_out.identity) == FolderId::of(&new.root));
    let record =
        serde_json::to_string(&OptOut { by: old.root.clone(), identity: FolderId::default() }).ok()?;
    (!is_let_in).then(|| (record_path(layout, "folder", &new.root), record))
}

/// Finds a record that still excludes the project because the folder with the settings file is gone. If
/// that folder is still there, the user has changed the file, so its record is deleted.
fn find_record(layout: &Layout, project: &Project) -> Option<PathBuf> {
    for (folder, path, opt_out) in records(layout, project) {
        match FolderId::of(&opt_out.by).filter(|_| folder.exists()) {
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
        FolderId::of(&opt_out.by).and_then(|present| present.created).is_none_or(|created| started < created)
    })
}

/// Follows one entry of `privacy.excluded_projects` through renames. Returns its record if that covers the
/// project.
fn follow_excluded(layout: &Layout, project: &Project, entry: &Path) -> Option<PathBuf> {
    let path = record_path(layout, "listed", entry);
    let mut listed: ExcludedFolder = files::read_cache(&path);
    let present = files::real_path(entry).ok();
    listed.identity = present.as_deref().and_then(FolderId::of).or(listed.identity);
    // Inodes are used again, so only one with its creation time tells a renamed folder from another.
    let lost = listed.identity.filter(|identity| present.is_none() && identity.created.is_some());
    let mut above = project.root.ancestors().chain(project.directory.ancestors());
    let renamed = lost.and_then(|lost| above.find(|folder| FolderId::of(folder) == Some(lost)));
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
        |(folder, _, opt_out): &(&Path, PathBuf, OptOut)| FolderId::of(folder) == Some(opt_out.identity);
    let own = [&project.root, project.checkout(), &project.directory].into_iter().filter_map(read);
    // A folder that is still there has its own file, which does not speak for other projects below it.
    own.chain(above.filter_map(read).filter(|record| !is_untouched(record))).collect()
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
