//! Tells in which folders a project has been seen, without git and without the database, so that a hook can ask.
//!
//! The store knows each project's identity. It lists the folders that share one in a file under `places/`,
//! which is named after a mark that a hook can read from any of them.

use std::io;
use std::path::PathBuf;

use super::Project;
use crate::files::{self, FolderId};
use crate::{Layout, git, text};

impl Layout {
    fn places(&self) -> PathBuf {
        self.data().join("places")
    }
}

impl Project {
    /// Returns a hash of something that moves with the folder: its remote, or else the first commit in its
    /// reflog, or else the folder's own id.
    pub fn mark(&self) -> String {
        // The worktrees of a bare repository have that for their root.
        let bare = || self.root.join("HEAD").is_file().then(|| self.root.clone());
        let of_git = git::folder(&self.root).or_else(bare).and_then(|folder| {
            let remote = git::remote_url(&folder).map(|url| git::plain_remote(&self.located(&url)));
            remote.or_else(|| git::first_logged_commit(&folder))
        });
        let mark = of_git.or_else(|| FolderId::of(&self.root)?.unique_name());
        text::fingerprint(mark.unwrap_or_else(|| self.root.to_string_lossy().into()))
    }

    /// Makes a remote that is a relative path into a full one.
    pub fn located(&self, url: &str) -> String {
        if url.contains(':') {
            url.into()
        } else {
            files::slashed(&files::without_dots(&self.root.join(url)))
        }
    }

    /// Lists the folders that this project has been seen in, the earliest first.
    pub fn places(&self, layout: &Layout) -> Vec<Self> {
        let paths: Vec<String> = files::read_cache(&layout.places().join(self.mark()));
        let place = |[root, memory]: &[String; 2]| {
            Self { root: root.into(), directory: root.into(), memory: memory.into(), is_namesake: false }
                .with_own_key(layout)
        };
        paths.as_chunks().0.iter().map(place).collect()
    }

    /// Writes the list that `places` reads: each root and then its memory folder. A type of its own would add to the
    /// size of the hooks.
    pub fn save_places(layout: &Layout, mark: &str, places: &[Self]) -> io::Result<()> {
        let path = layout.places().join(mark);
        let paths = Vec::from_iter(places.iter().flat_map(|place| [&place.root, &place.memory]));
        if paths.is_empty() {
            files::remove_if_present(&path)
        } else {
            files::update_cache(&path, &serde_json::to_vec(&paths)?)
        }
    }

    pub fn is_recorded(&self, layout: &Layout) -> bool {
        self.places(layout).iter().any(|place| place.root == self.root)
    }

    /// Tells whether the project's folder no longer exists, or is only a link to its new place.
    pub fn is_gone(&self) -> bool {
        !files::real_path(&self.root).is_ok_and(|real| real == self.root)
    }

    /// Finds the latest folder that the project was in before this one, and that is gone.
    pub fn moved_from(&self, layout: &Layout) -> Option<Self> {
        self.places(layout)
            .into_iter()
            .take_while(|place| place.root != self.root)
            .filter(Self::is_gone)
            .last()
    }

    /// Words the notice for a project that has left this folder.
    pub fn move_notice(&self) -> String {
        format!(
            "memcore: this project was in {}, which is gone. Run `claude-memory relink` to bring over its memory, rules and history.",
            text::shorten_middle(&self.root.to_string_lossy(), 300)
        )
    }
}
