//! Finds the directory that one of the client's folders is named after.

use std::path::{Path, PathBuf};

use super::encode_path;

/// The encoding loses letters, so this walks down from the root through the names that fit.
pub fn decode_folder(name: &str) -> Option<PathBuf> {
    search(Path::new("/"), name)
}

fn search(directory: &Path, name: &str) -> Option<PathBuf> {
    let paths = std::fs::read_dir(directory).ok()?.flatten().map(|entry| entry.path());
    paths.into_iter().find_map(|path| match name.strip_prefix(&encode_path(&path))? {
        "" => path.is_dir().then_some(path),
        rest => rest.starts_with('-').then(|| search(&path, name))?,
    })
}
