//! Whatever is forgotten, purged or opted out leaves the review queue too.

use serde_json::json;
use testkit::Home;

use crate::{learn, only_proposal, proposals, reviewing_home};

const CODE: &str = "73914466";
const SAID: &str = "The door code of the warehouse is 73914466, keep that in mind.";
const ENTRY: &str = "The door code of the warehouse is 73914466.";

fn home_with_proposal() -> (Home, String) {
    let home = reviewing_home();
    let add = json!({"op": "add", "text": ENTRY, "evidence": "door code of the warehouse is 73914466", "detail": SAID});
    let session = learn(&home, SAID, json!([add]));
    only_proposal(&home);
    (home, session)
}

#[track_caller]
fn assert_erased(home: &Home, case: &str) {
    home.settle();
    let mut files = home.files_holding(CODE);
    files.retain(|path| path.starts_with(home.config.join("memcore")) || path.starts_with(&home.memory));
    assert!(files.is_empty() && proposals(home).is_empty(), "{case}: {files:?}");
}

#[test]
fn forgetting_a_session_or_the_project_drops_its_proposals_until_that_is_undone() {
    let (home, session) = home_with_proposal();
    for target in [&["--session", &session][..], &["--everything"]] {
        home.cli(&[&["forget"], target].concat()).ok();
        assert!(proposals(&home).is_empty());
        home.cli(&["undo"]).ok();
        only_proposal(&home);
    }
}

#[test]
fn a_purge_of_the_session_erases_a_proposal_whatever_became_of_it() {
    let (accept, reject) = (["review", "accept", "--all"], ["review", "reject", "--all"]);
    let histories: [&[&[&str]]; 6] =
        [&[], &[&accept], &[&reject], &[&accept, &["undo"]], &[&reject, &["undo"]], &[&["undo"]]];
    for steps in histories {
        let (home, session) = home_with_proposal();
        steps.iter().for_each(|step| drop(home.cli(step).ok()));
        home.cli(&["forget", "--session", &session, "--purge", "--yes"]).ok();
        assert_erased(&home, &format!("{steps:?}"));
    }
}

#[test]
fn a_purge_of_an_entry_or_of_the_project_erases_its_proposal() {
    for action in ["accept", "reject"] {
        let (home, _) = home_with_proposal();
        let decided = home.cli(&["review", action, "--all", "--json"]).json();
        home.cli(&["forget", decided["lines"][0]["id"].as_str().unwrap(), "--purge", "--yes"]).ok();
        assert_erased(&home, action);
    }
    let (home, _) = home_with_proposal();
    home.cli(&["remember", "To get into the warehouse, type the door code 73914466."]).ok();
    home.cli(&["forget", &home.id_of("To get into"), "--purge", "--yes"]).ok();
    assert_erased(&home, "another wording");

    let (home, _) = home_with_proposal();
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_erased(&home, "everything");
}

#[test]
fn a_session_that_opts_out_takes_its_proposals_along() {
    for steps in [&[][..], &["review", "reject", "--all"], &["review", "accept", "--all"]] {
        let home = reviewing_home();
        let add = json!({"op": "add", "kind": "decision", "text": ENTRY, "detail": SAID, "evidence": "door code of the warehouse is 73914466"});
        home.answer_operations(testkit::Task::Learn, json!([add]));
        let mut session = home.session();
        session.exchange(SAID).pre_compact();
        home.settle();
        only_proposal(&home);
        (!steps.is_empty()).then(|| home.cli(steps).ok());
        session.exchange("SKIP_MEMORY_EXTRACTION").end();
        assert_erased(&home, &format!("{steps:?}"));
    }
}
