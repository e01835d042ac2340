use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use testkit::Remote;
use testkit::{Home, Output};

pub const REMOTE: &str = Remote::ORIGIN;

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

#[track_caller]
pub fn sync(machines: &[&Home]) {
    for home in machines {
        home.cli(&["sync"]).ok();
    }
}
