//! Provides a git repository to sync through.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Home, files_in, read, relative, write};

/// A bare repository, and machines that sync through it.
pub struct Remote(pub Home);

impl Default for Remote {
    fn default() -> Self {
        let remote = Self(Home::new());
        remote.0.git(&["init", "-q", "--bare", "--template=", remote.url().as_str()]);
        // Otherwise each push leaves a git behind, which writes to the repository at some later time.
        remote.git(&["config", "receive.autogc", "false"]);
        remote
    }
}

impl Remote {
    /// The address of the project that each machine has a clone of.
    pub const ORIGIN: &str = "git@example.com:team/shop.git";

    pub fn new() -> Self {
        Self::default()
    }

    pub fn url(&self) -> String {
        self.0.root.join("memory.git").to_str().unwrap().to_owned()
    }

    /// Makes a machine with a clone of the project. `settings` go on in the table `sync`.
    pub fn machine(&self, settings: &str) -> Home {
        let home = Home::new();
        home.git(&["init", "-q"]);
        home.git(&["commit", "-q", "--allow-empty", "-m", "first"]);
        home.git(&["remote", "add", "origin", Self::ORIGIN]);
        self.connect(&home, settings);
        home
    }

    /// Replaces a home's settings, so that it syncs through this repository.
    pub fn connect(&self, home: &Home, settings: &str) {
        home.configure(&format!("[sync]\ngit_url = '{}'\n{settings}", self.url()));
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.0.git_command();
        self.0.run(git.arg("-C").arg(self.url()).args(arguments), b"").ok()
    }

    pub fn commits(&self) -> usize {
        self.git(&["rev-list", "--all"]).lines().count()
    }

    /// Returns the names and the texts of all files in the latest commit.
    pub fn latest(&self) -> String {
        self.git(&["grep", "", "memcore"])
    }

    /// Removes the locks that a killed sync has left. This repository's git was that sync's own child, where a
    /// server's would have let go of them.
    pub fn unlock(&self) {
        let is_lock = |path: &PathBuf| memcore::files::has_extension(path, "lock");
        for path in files_in(self.url().as_ref()).into_iter().filter(is_lock) {
            let _ = std::fs::remove_file(path);
        }
    }

    /// Commits a change to each JSON file whose path has `part`, as another program might.
    pub fn edit(&self, part: &str, change: impl Fn(&mut Value)) {
        let checkout = self.0.root.join("checkout");
        let _ = std::fs::remove_dir_all(&checkout);
        let path = checkout.to_str().unwrap();
        self.0.git(&["clone", "-q", "-b", "memcore", &self.url(), path]);
        for file in files_in(&checkout.join("machines"))
            .iter()
            .filter(|file| relative(file, &checkout).contains(part))
        {
            let mut json = serde_json::from_str(&read(file)).unwrap();
            change(&mut json);
            write(file, json.to_string());
        }
        self.0.git(&["-C", path, "commit", "-q", "-a", "-m", "edit"]);
        self.0.git(&["-C", path, "push", "-q"]);
    }
}

impl Home {
    /// Returns the content of every object in a bare repository, also of those that no commit leads to.
    #[track_caller]
    pub fn git_objects(&self, repository: impl AsRef<Path>) -> String {
        let mut git = self.git_command();
        git.arg("--git-dir").arg(repository.as_ref()).args(["cat-file", "--batch-all-objects", "--batch"]);
        self.run(&mut git, b"").ok()
    }
}
