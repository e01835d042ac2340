//! The index follows its sources unasked, and fixes itself.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task, files_in, read, write};

use crate::{home_with, texts};

#[test]
fn hand_edits_new_turns_and_rewinds_show_without_a_manual_index() {
    let home = Home::new();
    let mut session = home.session();
    let fork_point = session.user("Start.").last_record.clone();
    home.write_memory_md("- The walrus is red.\n");
    home.cli(&["index"]).ok();

    home.write_memory_md("- The walrus is tan.\n");
    session.user("A second walrus.");
    assert_eq!(texts(&home, &["walrus"]), ["The walrus is tan.", "A second walrus."]);
    std::fs::remove_file(home.memory_md_path()).unwrap();
    session.last_record = fork_point;
    session.user("Another walrus.");
    assert_eq!(texts(&home, &["walrus"]), ["Another walrus."]);
}

#[test]
fn a_long_session_that_grows_has_each_turn_once() {
    let home = Home::new();
    let mut session = home.session();
    for round in 0..6 {
        (0..70).for_each(|turn| _ = session.user(&format!("walrus {round}-{turn}")));
        let mut found = texts(&home, &["walrus", "--limit", "1000"]);
        assert_eq!(found.len(), (round + 1) * 70);
        found.sort();
        found.dedup();
        assert_eq!(found.len(), (round + 1) * 70);
    }
}

#[test]
fn a_damaged_or_outdated_index_is_built_again_even_with_the_transcripts_gone() {
    let home = Home::new();
    let transcript = home.session().user("A walrus.").transcript.clone();
    home.cli(&["index"]).ok();
    std::fs::remove_file(transcript).unwrap();
    let damages: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| bytes.iter().enumerate().map(|(at, byte)| if at < 8 { !byte } else { *byte }).collect(),
        |bytes| String::from_utf8_lossy(&bytes).replace(r#"version\":"#, r#"version\":9"#).into(),
    ];
    for damage in damages {
        for ending in ["meta.json", ".idx", ".term", ".store", ".fast", ".fieldnorm", ".managed.json"] {
            let is_chosen = |path: &PathBuf| path.to_str().unwrap().ends_with(ending);
            let path = files_in(&home.config.join("memcore/index")).into_iter().find(is_chosen).unwrap();
            testkit::wait_for_later_file_time();
            write(&path, damage(std::fs::read(&path).unwrap()));
            assert_eq!(texts(&home, &["walrus"]), ["A walrus."], "{ending}");
        }
    }
    assert!(home.cli(&["index", "--rebuild"]).ok().contains("1 item"));
}

#[test]
fn what_is_forgotten_is_not_found_until_that_is_undone() {
    let home = home_with(&["Another session's walrus."]);
    let session = home.session().user("A walrus.").id.clone();
    home.cli(&["remember", "The walrus is tan."]).ok();
    let id = home.id_of("walrus");
    for (target, left) in
        [(vec![id.as_str()], 2), (vec!["--session", &session], 2), (vec!["--everything"], 0)]
    {
        assert_eq!(texts(&home, &["walrus"]).len(), 3);
        home.cli(&[vec!["forget"], target].concat()).ok();
        assert_eq!(texts(&home, &["walrus"]).len(), left);
        home.cli(&["index", "--rebuild"]).ok();
        assert_eq!(texts(&home, &["walrus"]).len(), left);
        home.cli(&["undo"]).ok();
    }
}

#[test]
fn a_purge_leaves_nothing_in_the_index_and_a_new_one_does_not_bring_it_back() {
    let fact = "The vault is called zq7walrus9.";
    let home = home_with(&["Unrelated words about a vault."; 9]);
    home.answer_operations(Task::Learn, json!([{"op": "add", "text": fact, "evidence": fact}]));
    home.hold_session(fact);
    home.settle();
    std::fs::remove_dir_all(home.root.join("model")).unwrap();
    assert_eq!(texts(&home, &["zq7walrus9"]).len(), 2);
    assert!(
        files_in(&home.config.join("memcore/index")).iter().any(|path| read(path).contains("zq7walrus9"))
    );
    home.session().user(&format!("An old session that no hook saw. {fact}"));

    home.cli(&["forget", "--purge", "--yes", &home.id_of("vault")]).ok();
    for command in [&["stats"][..], &["index"], &["index", "--rebuild"]] {
        home.cli(command).ok();
        assert_eq!(home.files_holding("zq7walrus9"), [] as [PathBuf; 0]);
        assert_eq!([texts(&home, &["zq7walrus9"]).len(), texts(&home, &["vault"]).len()], [0, 9]);
    }
}
