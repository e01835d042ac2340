//! Gives each project a name of its own in our folders and tables.
//!
//! The client's encoding is the same for `my_app` and `my-app`. The first such project that we meet gets
//! the encoded name, and a file in `keys/` says which that was. Its namesakes get a hash added.

use std::path::{Path, PathBuf};

use super::{Project, encode_path};
use crate::files::under;
use crate::{Layout, Result, files, text};

const HASH_CHARS: usize = 12;

impl Project {
    /// Returns the project's name in our own folders and tables.
    pub fn key(&self) -> String {
        key_for(&self.root, self.is_namesake)
    }

    /// Sets the project's key, and takes the encoded name if no other project has it.
    pub fn with_own_key(self, layout: &Layout) -> Self {
        Self { is_namesake: is_namesake(&self.root, layout), ..self }
    }
}

impl Layout {
    /// Holds the owner of each encoded name. It is missing until the worker has separated older data.
    pub fn keys(&self) -> PathBuf {
        self.data().join("keys")
    }

    /// Returns the key of the project with this root.
    pub fn key_of(&self, root: &Path) -> String {
        key_for(root, is_namesake(root, self))
    }

    pub fn journal(&self, project: &Project) -> PathBuf {
        self.journals().join(project.key())
    }

    /// Holds the topic files, decisions and journals that were forgotten, until they are purged.
    pub fn forgotten(&self, project: &Project) -> PathBuf {
        self.data().join("forgotten").join(project.key())
    }

    /// Holds the hashes of the files that have been exported or imported.
    pub fn exchanged(&self, project: &Project) -> PathBuf {
        under(&self.data(), &format!("exchanged/{}.txt", project.key()))
    }

    /// Holds the names of the topic files that we wrote in a memory folder that the user chose.
    pub(crate) fn written_topics(&self, project: &Project) -> PathBuf {
        let name = text::fingerprint(project.memory.as_os_str().as_encoded_bytes());
        under(&self.data(), &format!("written/{name}.json"))
    }

    pub fn project_cache(&self, project: &Project) -> PathBuf {
        self.project_caches().join(project.key())
    }

    /// Holds memories from other tools as Markdown. They are ranked and searched, but never loaded whole.
    pub fn imported(&self, project: &Project) -> PathBuf {
        self.data().join("imported").join(project.key())
    }

    /// Holds the project review, the user profile and skill candidates.
    pub fn distilled(&self, project: &Project) -> PathBuf {
        self.data().join("distilled").join(project.key())
    }
}

/// Gives the encoded name to this root, unless the folder has an owner for it already.
pub fn claim_key(keys: &Path, root: &Path) -> Result<()> {
    files::replace_unless_changed(&keys.join(encode_path(root)), None, Some(hash(root).as_bytes())).map(drop)
}

fn is_namesake(root: &Path, layout: &Layout) -> bool {
    // A project of which only the encoded name is left has that name for its root.
    if root.is_relative() {
        return false;
    }
    let keys = layout.keys();
    let owner = || std::fs::read_to_string(keys.join(encode_path(root))).ok();
    let claimed = || keys.is_dir().then(|| claim_key(&keys, root).ok()).and_then(|_| owner());
    owner().or_else(claimed).is_some_and(|owner| owner != hash(root))
}

/// Builds a key. The encoding never gives `_`, so the key with a hash is no other folder's name.
fn key_for(root: &Path, is_namesake: bool) -> String {
    if is_namesake { format!("{}_{}", encode_path(root), hash(root)) } else { encode_path(root) }
}

fn hash(root: &Path) -> String {
    text::fingerprint(root.as_os_str().as_encoded_bytes())[..HASH_CHARS].to_owned()
}
