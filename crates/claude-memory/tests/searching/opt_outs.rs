//! A project stays out when its folder is renamed or deleted, even if only a hook ever saw it.

use std::fs::{remove_dir_all, remove_file, rename};
use std::path::Path;

use testkit::{Home, write};

const FILE: &str = ".claude/memcore.toml";
const OFF: &str = "[privacy]\ncapture = false\n";

fn talk_in(home: &Home, folder: &Path, words: &str) {
    let mut session = home.session_in(folder.to_owned());
    session.start();
    session.exchange(words).end();
}

fn is_kept(home: &Home, word: &str) -> bool {
    home.cli(&["index"]).ok();
    home.cli(&["flush"]).ok();
    home.settle();
    home.cli(&["search", "--all", word]).ok().contains(word) || !home.files_holding(word).is_empty()
}

#[test]
fn the_projects_own_file_is_remembered() {
    for (settings, is_deleted) in [(OFF, true), (OFF, false), ("[privacy]\ncapture = flase\n", true)] {
        let home = Home::new();
        let client = home.root.join("client");
        write(client.join(FILE), settings);
        write(client.join(".git/HEAD"), "");
        talk_in(&home, &client, "The merger is called quokka.");
        // No hook saw this one.
        home.session_in(client.join("src/api")).exchange("The quokka price is final.");
        // Moved first, since a running worker takes a folder that has only lost its file for a change of mind.
        rename(&client, home.root.join("old")).unwrap();
        if is_deleted {
            remove_dir_all(home.root.join("old")).unwrap();
        }
        assert!(!is_kept(&home, "quokka"), "{settings}");
    }
}

#[test]
fn a_worktree_stays_out_when_it_or_its_main_checkout_goes() {
    for gone in ["tree", "client"] {
        let home = Home::new();
        home.git(&["init", "-q", "../client"]);
        home.git(&["-C", "../client", "commit", "-qm", "Start", "--allow-empty"]);
        home.git(&["-C", "../client", "worktree", "add", "-q", "../tree"]);
        write(home.root.join("client").join(FILE), OFF);
        talk_in(&home, &home.root.join("tree"), "The merger is called quokka.");
        remove_dir_all(home.root.join(gone)).unwrap();
        assert!(!is_kept(&home, "quokka"), "{gone}");
    }
}

#[test]
fn a_new_folder_at_the_same_path_lets_in_only_its_own_sessions() {
    let home = Home::new();
    let client = home.root.join("client");
    write(client.join(FILE), OFF);
    talk_in(&home, &client, "The merger is called quokka.");
    rename(&client, home.root.join("old")).unwrap();
    testkit::wait_for_later_file_time();
    talk_in(&home, &client, "The garden needs a wombat fence.");
    assert!(is_kept(&home, "wombat") && !is_kept(&home, "quokka"));
}

#[test]
fn taking_the_setting_out_lets_the_project_in_for_good() {
    let home = Home::new();
    let client = home.root.join("client");
    write(client.join(FILE), OFF);
    talk_in(&home, &client, "The merger is called quokka.");
    remove_file(client.join(FILE)).unwrap();
    assert!(is_kept(&home, "quokka"));
    remove_dir_all(&client).unwrap();
    assert!(is_kept(&home, "quokka"));
}

#[test]
fn a_listed_folder_is_followed_through_a_link_and_a_rename() {
    let home = Home::new();
    let [client, renamed] = ["client", "renamed"].map(|name| home.root.join(name));
    testkit::symlink(&client, home.root.join("link"));
    home.configure("[privacy]\nexcluded_projects = [\"~/link\"]\n");
    talk_in(&home, &client, "The merger is called quokka.");
    rename(&client, &renamed).unwrap();
    if renamed.metadata().unwrap().created().is_ok() {
        talk_in(&home, &renamed, "The quokka price is final.");
    }
    remove_dir_all(&renamed).unwrap();
    assert!(!is_kept(&home, "quokka"));
    home.configure("");
    assert!(is_kept(&home, "quokka"));
}

#[test]
fn a_session_that_a_variable_kept_out_stays_out_without_it() {
    let home = Home::new();
    home.set("MEMCORE_PRIVACY_CAPTURE", false);
    talk_in(&home, &home.project, "The merger is called quokka.");
    home.set("MEMCORE_PRIVACY_CAPTURE", "");
    assert!(!is_kept(&home, "quokka"));
}

#[test]
fn the_memory_of_a_deleted_project_is_not_searched_or_exported() {
    let home = Home::new();
    let client = home.root.join("client");
    write(client.join(FILE), OFF);
    talk_in(&home, &client, "Hello.");
    let folder = home.config.join("projects").join(memcore::encode_path(&client));
    write(folder.join("memory/MEMORY.md"), "- The merger is called quokka.\n");
    remove_dir_all(&client).unwrap();
    home.cli(&["index"]).ok();
    for command in [&["search", "--all", "merger"][..], &["export", "--all"]] {
        assert!(!home.cli(command).ok().contains("quokka"), "{command:?}");
    }
}
