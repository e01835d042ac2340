//! Checks every file that is read from a checkout or written into one, because anyone may have made it.

use std::path::{Path, PathBuf};

use super::Project;
use crate::files::{self, TextFile};
use crate::{Error, Result, git};

impl Project {
    /// Fails if a link leads `path` out of the project's checkouts, into `.git`, or to another kind of file,
    /// such as `.env`. The path need not exist, and one that is in no checkout passes.
    pub fn ensure_confined(&self, path: &Path) -> Result<()> {
        let checkouts = [self.checkout(), &self.root];
        let is_inside = |path: &&Path| checkouts.iter().any(|checkout| path.starts_with(checkout));
        // A link whose target is missing has no real path, and a write would create that target.
        let mut parts = path.ancestors().take_while(is_inside);
        let Some(existing) = parts.find(|part| part.symlink_metadata().is_ok()) else { return Ok(()) };
        let is_safe = |real: PathBuf| {
            let inside = checkouts.iter().find_map(|checkout| real.strip_prefix(checkout).ok());
            inside.is_some_and(|inside| !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")))
                && (real.extension() == existing.extension() || real.is_dir())
        };
        let is_confined = files::real_path(existing).is_ok_and(is_safe);
        if is_confined { Ok(()) } else { Err(Error::UnsafeLink(path.to_owned())) }
    }

    /// Tells whether `path` is a regular file that `read_file` would open.
    pub fn has_file(&self, path: &Path) -> bool {
        path.is_file() && self.ensure_confined(path).is_ok()
    }

    /// Reads a file, or returns `None` if there is none. Unsafe links, pipes and devices are refused.
    pub fn read_file(&self, path: &Path) -> Result<Option<TextFile>> {
        if files::if_present(fs_err::metadata(path))?.is_none() {
            return Ok(None);
        }
        self.ensure_confined(path)?;
        TextFile::read(path)
    }

    /// Lists a folder. The list is empty if the folder is missing, cannot be read or is not confined.
    pub fn list_folder(&self, folder: &Path) -> Vec<PathBuf> {
        let is_open = folder.is_dir() && self.ensure_confined(folder).is_ok();
        is_open.then(|| files::list(folder).ok()).flatten().unwrap_or_default()
    }

    /// Tells whether git tracks the file or its link's target. Then anyone may have written it.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let is_listed = |path: &Path| {
            let mut checkouts = [self.checkout(), &self.root].into_iter();
            let (checkout, relative) = checkouts.find_map(|top| Some((top, path.strip_prefix(top).ok()?)))?;
            Some(git::is_tracked(&git::folder(checkout)?, relative))
        };
        is_listed(path).is_some_and(|listed| {
            listed || files::real_path(path).is_ok_and(|real| real != path && is_listed(&real) == Some(true))
        })
    }
}
