use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use testkit::{Home, Output, read};

pub const REMOTE: &str = "git@example.com:team/shop.git";

/// Makes a repository with one commit, whose id depends on `first_message`.
pub fn repository(home: &Home, name: &str, remote: Option<&str>, first_message: &str) -> PathBuf {
    let folder = testkit::native(home.root.join(name));
    let path = folder.to_str().unwrap();
    home.git(&["init", "-q", path]);
    home.git(&["-C", path, "commit", "-q", "--allow-empty", "-m", first_message]);
    remote.iter().for_each(|url| home.git(&["-C", path, "remote", "add", "origin", url]));
    folder
}

/// Renames a folder. Programs start in the home's own project, so tests move another.
pub fn rename(home: &Home, from: &Path, to: &str) -> PathBuf {
    home.settle();
    std::fs::rename(from, home.root.join(to)).unwrap();
    home.root.join(to)
}

#[track_caller]
pub fn cli_in(home: &Home, folder: &Path, arguments: &[&str]) -> Output {
    home.run(home.command("claude-memory").current_dir(folder).args(arguments), b"")
}

pub fn memory_of(home: &Home, folder: &Path) -> PathBuf {
    home.config.join("projects").join(memcore::encode_path(folder)).join("memory")
}

/// Holds a session of one exchange in this folder, and returns its id.
pub fn talk_in(home: &Home, folder: &Path, words: &str) -> String {
    let mut session = home.session_in(folder.to_owned());
    session.exchange(words).end();
    home.settle();
    session.id
}

/// Starts and ends a session in this folder.
pub fn start_in(home: &Home, folder: &Path) -> Output {
    let session = home.session_in(folder.to_owned());
    let output = session.start();
    session.end();
    home.settle();
    output
}

#[track_caller]
pub fn hits_in(home: &Home, folder: &Path, query: &str) -> Vec<String> {
    let results = cli_in(home, folder, &["search", query, "--json"]).json();
    results["hits"].as_array().unwrap().iter().map(|hit| hit["text"].as_str().unwrap().to_owned()).collect()
}

/// Lists the texts of the project's and the global entries.
#[track_caller]
pub fn entries(home: &Home) -> BTreeSet<String> {
    let shown = home.cli(&["show", "--json"]).json();
    let entries =
        shown["files"].as_array().unwrap().iter().flat_map(|file| file["entries"].as_array().unwrap());
    entries.map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

/// A bare repository, and machines that sync through it.
pub struct Remote(pub Home);

impl Remote {
    pub fn new() -> Self {
        let remote = Self(Home::new());
        remote.0.git(&["init", "-q", "--bare", remote.url().as_str()]);
        remote
    }

    pub fn url(&self) -> String {
        self.0.root.join("memory.git").to_str().unwrap().to_owned()
    }

    /// Makes a machine with a clone of the project. `settings` go on in the table `sync`.
    pub fn machine(&self, settings: &str) -> Home {
        let home = Home::new();
        repository(&home, "shop", Some(REMOTE), "first");
        home.configure(&format!("[sync]\ngit_url = '{}'\n{settings}", self.url()));
        home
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

    /// Commits a change to each JSON file whose path has `part`, as another program might.
    pub fn edit(&self, part: &str, change: impl Fn(&mut Value)) {
        let checkout = self.0.root.join("checkout");
        let _ = std::fs::remove_dir_all(&checkout);
        let path = checkout.to_str().unwrap();
        self.0.git(&["clone", "-q", "-b", "memcore", &self.url(), path]);
        for file in testkit::files_in(&checkout.join("machines"))
            .iter()
            .filter(|file| testkit::relative(file, &checkout).contains(part))
        {
            let mut json = serde_json::from_str(&read(file)).unwrap();
            change(&mut json);
            testkit::write(file, json.to_string());
        }
        self.0.git(&["-C", path, "commit", "-q", "-a", "-m", "edit"]);
        self.0.git(&["-C", path, "push", "-q"]);
    }
}

#[track_caller]
pub fn sync(machines: &[&Home]) {
    for home in machines {
        home.cli(&["sync"]).ok();
    }
}
