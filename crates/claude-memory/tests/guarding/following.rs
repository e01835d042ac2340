//! A trigger follows its entry through all that can happen to it.

use serde_json::json;
use testkit::{Home, Task, read, write};

use crate::{RULE, before_command, holds, home_with_rule, reason, rule_file, rules};

const REWORDED: &str = "Install all packages with pnpm, never with npm.";

fn told(home: &Home) -> String {
    reason(before_command(&home.session(), "npm install")).unwrap_or_default()
}

#[test]
fn through_a_hand_edit_at_once_and_through_its_undo() {
    let home = home_with_rule();
    home.write_memory_md(home.memory_md().replace(RULE, REWORDED));
    assert!(told(&home).contains(REWORDED));
    let id = home.id_of(REWORDED);
    assert!(read(rule_file(&home)).ends_with(&format!("{id} --before 'npm install'  # {REWORDED}\n")));
    assert_eq!(rules(&home)[0]["held"], 1);
    home.cli(&["undo", "2"]).ok();
    assert!(told(&home).contains(RULE));
    assert_eq!(rules(&home).len(), 1);
}

#[test]
fn through_a_hand_edit_that_is_typed_back() {
    let home = home_with_rule();
    for (old, new) in [(RULE, REWORDED), (REWORDED, RULE), (RULE, REWORDED)] {
        home.write_memory_md(home.memory_md().replace(old, new));
        assert_eq!(rules(&home).iter().map(|rule| &rule["text"]).collect::<Vec<_>>(), [new]);
    }
}

#[test]
fn setting_a_trigger_can_be_undone_after_a_rewording() {
    let home = home_with_rule();
    home.cli(&["rules", "set", &home.id_of(RULE), "--before", "yarn"]).ok();
    home.write_memory_md(home.memory_md().replace(RULE, REWORDED));
    home.cli(&["undo", "2"]).ok();
    assert!(told(&home).contains(REWORDED) && !holds(&home.session(), "yarn"));
    assert_eq!(home.cli(&["rules", "--json"]).json()["warnings"], json!([]));
}

#[test]
fn out_of_the_file_and_back_by_hand() {
    let home = home_with_rule();
    let memory = home.memory_md();
    home.write_memory_md("- The port is 8080.\n");
    assert_eq!(told(&home), "");
    assert_eq!(home.cli(&["rules", "--json"]).json()["warnings"], json!([]));
    assert!(!read(rule_file(&home)).contains("npm"));
    home.write_memory_md(memory);
    home.cli(&["show"]).ok();
    assert!(told(&home).contains(RULE));
}

#[test]
fn through_forget_restore_and_undo() {
    let home = home_with_rule();
    let id = home.id_of(RULE);
    for (command, acts) in [
        (&["pin", &id][..], true),
        (&["forget", &id], false),
        (&["undo"], true),
        (&["forget", &id], false),
        (&["restore", &id], true),
        (&["rules", "set", &id, "--before", "yarn"], false),
        (&["undo"], true),
        (&["rules", "off", &id], false),
        (&["undo"], true),
        (&["forget", "--everything"], false),
        (&["undo"], true),
    ] {
        home.cli(command).ok();
        assert_eq!(told(&home).contains(RULE), acts, "{command:?}");
        assert!(rules(&home).len() <= 1, "{command:?}");
    }
}

#[test]
fn undoing_remember_takes_the_trigger_too_and_no_other() {
    let home = home_with_rule();
    home.cli(&["remember", "Ship with make.", "--before", "./ship.sh"]).ok();
    home.cli(&["undo", "1"]).ok();
    assert!(told(&home).is_empty() && holds(&home.session(), "sh -x; ./ship.sh"));
    assert_eq!(rules(&home).len(), 1);
}

#[test]
fn through_a_clean_up_that_merges_two_rules() {
    let home = home_with_rule();
    home.cli(&["remember", "Install packages with pnpm, never with yarn.", "--before", "yarn"]).ok();
    let merged = "Install packages with pnpm, never with npm or yarn.";
    home.answer_operations(Task::CleanUp, json!([{"op": "merge", "entries": ["e1", "e2"], "text": merged}]));
    home.cli(&["gc", "--force"]).ok();
    assert!(home.calls(Task::CleanUp)[0].input.contains("has a trigger"));
    assert!(told(&home).contains(merged) && holds(&home.session(), "yarn add a"));
    home.cli(&["undo"]).ok();
    assert!(told(&home).contains(RULE));
    assert_eq!(rules(&home).len(), 2);
}

#[test]
fn into_another_home_through_an_export() {
    let home = home_with_rule();
    home.cli(&["remember", "Never force a push.", "--global", "--before", "git push -f", "--block"]).ok();
    home.cli(&["remember", "Use make.", "--before", "gcc"]).ok();
    home.cli(&["rules", "off", &home.id_of("Use make.")]).ok();
    let other = Home::new();
    other.cli(&["remember", RULE]).ok();
    write(other.root.join("export.json"), home.cli(&["export"]).ok());
    for _ in 0..2 {
        other.cli(&["import", "../export.json"]).ok();
        assert_eq!(rules(&other), rules(&home));
    }
    assert!(told(&other).contains(RULE));
}

#[test]
fn a_purge_leaves_nothing_of_it() {
    let home = Home::new();
    home.cli(&["remember", "Ask before a release.", "--before", "release zanzibar"]).ok();
    let id = home.id_of("Ask before");
    home.cli(&["rules", "off", &id]).ok();
    home.cli(&["undo"]).ok();
    assert!(holds(&home.session(), "release zanzibar"));
    write(
        rule_file(&home),
        read(rule_file(&home)) + &format!("# {id} --before zanzibar  # Ask before a release."),
    );
    home.cli(&["forget", &id, "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("zanzibar"), [] as [std::path::PathBuf; 0]);
}
