//! Finds the directory that one of the client's folders is named after.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::encode_path;
use crate::files;

/// A directory's stamp, and its paths by their encoded names.
type Listing = (String, HashMap<String, Vec<PathBuf>>);

thread_local! {
    /// Caches the listings. Projects share a parent, and listing it for each would take quadratic time.
    static LISTINGS: RefCell<HashMap<PathBuf, Listing>> = RefCell::default();
}

/// Finds the directory. The encoding loses letters, so this walks down from `/` through the names that fit.
pub fn decode_folder(name: &str) -> Option<PathBuf> {
    search(Path::new("/"), name)
}

fn search(directory: &Path, name: &str) -> Option<PathBuf> {
    fitting(directory, name).into_iter().find_map(|(path, is_whole)| {
        if is_whole { path.is_dir().then_some(path) } else { search(&path, name) }
    })
}

/// Lists the paths in a directory that encode to the name or to its start, each with whether it is the whole.
fn fitting(directory: &Path, name: &str) -> Vec<(PathBuf, bool)> {
    LISTINGS.with_borrow_mut(|listings| {
        let (listed, paths) = listings.entry(directory.to_owned()).or_default();
        let stamp = files::stamp_of(directory);
        if *listed != stamp {
            (*listed, *paths) = (stamp, HashMap::new());
            for path in files::list(directory).unwrap_or_default() {
                paths.entry(encode_path(&path)).or_default().push(path);
            }
        }
        let ends = name.match_indices('-').map(|(at, _)| at).chain([name.len()]);
        let with_start = |end| {
            paths.get(&name[..end]).into_iter().flatten().map(move |path| (path.clone(), end == name.len()))
        };
        ends.flat_map(with_start).collect()
    })
}
