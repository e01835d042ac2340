//! Reads, replaces and locks files that other programs use at the same time.

mod cache;
mod folder_id;
mod in_use;
mod lock;
mod paths;
mod replace;
mod text_file;

use std::io;
use std::path::{Path, PathBuf};

use crate::platform;

pub use cache::{CLOCK_TICK, has_changed, read_cache, stamp, stamp_of, stamp_time, update_cache};
pub use folder_id::FolderId;
pub use in_use::{give_up_early, patiently, remove_folder, remove_if_present, rename, truncate};
pub use lock::Lock;
pub use paths::{
    has_extension, is_on_other_host, is_plain_name, name_in, name_of, real_path, slashed, under, without_dots,
};
pub use replace::{ensure_writable, replace_cache, replace_unless_changed};
pub use text_file::TextFile;

/// Opens a file that only the user can read, making it and its folder when they are missing.
pub fn open_private(path: &Path) -> io::Result<fs_err::File> {
    create_parent(path)?;
    fs_err::OpenOptions::from_options(platform::private_file_options())
        .create(true)
        .append(true)
        .read(true)
        .open(path)
}

/// Lists the paths in a folder, sorted. A missing folder is empty.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = if_present(fs_err::read_dir(folder))?.into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    Ok(paths)
}

/// Lists the Markdown files in a folder and below it. Linked folders are skipped: they may lead anywhere.
/// It does not use `walkdir`, which adds 25 KB to each hook.
pub fn markdown_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in if_present(fs_err::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type()?);
        if kind.is_dir() {
            found.extend(markdown_in(&path)?);
        } else if has_extension(&path, "md") && (kind.is_file() || path.is_file()) {
            found.push(path);
        }
    }
    found.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    Ok(found)
}

/// Returns a file's modification time, or `None` if there is no such file.
pub fn modified(path: &Path) -> Option<crate::Time> {
    path.metadata().and_then(|file| file.modified()).ok().map(Into::into)
}

pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Creates a folder and its parents, so that only the user can read them.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    platform::create_private_folder(folder).map_err(|error| with_context("create the folder", folder, &error))
}

fn create_parent(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(Path::new("/"));
    create_folder(folder).map(|()| folder)
}

fn with_context(action: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("failed to {action} `{}`: {error}", path.display()))
}
