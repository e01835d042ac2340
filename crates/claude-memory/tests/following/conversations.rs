use std::path::PathBuf;

use testkit::{Home, Task};

use crate::support::{Remote, hits_in, sync, talk_in};

const SAID: &str = "We dropped Redis because the cache kept going stale.";

/// Makes two machines. Session ids are counted in each home, so only the first holds sessions.
fn talked(settings: &str) -> (Remote, Home, Home, String) {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(settings), remote.machine("history = true\n"));
    let mut session = laptop.session();
    session.exchange(SAID).edited("src/cache.rs").user("Log in with DB_PASSWORD=Zx81kQp27L").end();
    let id = session.id;
    laptop.settle();
    sync(&[&laptop, &desktop]);
    (remote, laptop, desktop, id)
}

fn has_it(home: &Home) -> bool {
    hits_in(home, &home.project, "redis") == [SAID]
}

#[test]
fn conversations_stay_at_home_by_default() {
    let (remote, _laptop, desktop, _) = talked("");
    assert!(remote.commits() == 0 && !has_it(&desktop));
}

#[test]
fn a_conversation_arrives_redacted_once_and_can_be_undone() {
    let (remote, laptop, desktop, id) = talked("history = true\n");
    assert!(has_it(&desktop) && !remote.latest().contains("Zx81"));
    let sessions = desktop.cli(&["sessions", "--file", "src/cache.rs", "--json"]).json();
    assert!(sessions["sessions"][0]["id"] == id && sessions["sessions"][0]["resume"].is_null(), "{sessions}");
    desktop.cli(&["flush"]).ok();
    assert!(desktop.calls(Task::Learn).is_empty());

    let commits = remote.commits();
    sync(&[&laptop, &desktop]);
    assert_eq!(remote.commits(), commits);
    desktop.cli(&["undo"]).ok();
    sync(&[&desktop]);
    assert!(!has_it(&desktop) && has_it(&laptop));
}

#[test]
fn forgetting_a_conversation_travels_both_ways_and_so_does_a_purge() {
    let (remote, laptop, desktop, id) = talked("history = true\n");
    desktop.cli(&["forget", "--session", &id]).ok();
    sync(&[&desktop, &laptop]);
    assert!(!has_it(&laptop) && !remote.latest().contains("Redis"));
    desktop.cli(&["undo"]).ok();
    sync(&[&desktop, &laptop, &desktop]);
    assert!(has_it(&laptop) && has_it(&desktop));

    laptop.cli(&["forget", "--session", &id, "--purge", "--yes"]).ok();
    sync(&[&laptop, &desktop]);
    assert_eq!(desktop.files_holding("going stale"), [] as [PathBuf; 0]);
}

#[test]
fn an_older_purge_of_the_project_here_does_not_reach_conversations_that_never_came() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine("history = true\n"), remote.machine("history = true\n"));
    talk_in(&laptop, &laptop.project, SAID);
    desktop.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    sync(&[&laptop, &desktop, &laptop]);
    assert!(has_it(&laptop) && !has_it(&desktop));
}
