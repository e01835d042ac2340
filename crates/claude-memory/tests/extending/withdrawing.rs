//! Which entries the team loses when they leave memory here, and what the user is told of a rewrite.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task, write};

use crate::remember;
use crate::service::Team;

const PINNED: &str = "Never deploy on a Friday.";
const OTHER: &str = "Staging is on 8443.";

/// With the ids of the two entries, which the team has.
fn sharing_home() -> (Team, Home, [String; 2]) {
    let (team, home) = (Team::new(), Home::new());
    team.join(&home, "push = true");
    let ids = [PINNED, OTHER].map(|text| remember(&home, text));
    home.cli(&["pin", &ids[0]]).ok();
    assert_eq!(synced(&team, &home), [PINNED, OTHER]);
    (team, home, ids)
}

fn synced(team: &Team, home: &Home) -> Vec<String> {
    home.cli(&["sync"]).ok();
    home.settle();
    team.contents()
}

fn news(home: &Home) -> String {
    let session = home.session();
    let news = session.start().notice();
    session.end();
    home.settle();
    news
}

#[test]
fn the_words_of_an_archive_reason_withdraw_nothing_here_or_after_an_import() {
    for reason in ["it became obsolete", "it became 4be19c2"] {
        let (team, home, [_, id]) = sharing_home();
        let other = Home::new();
        let carry_over = || {
            write(other.project.join("export.json"), home.cli(&["export"]).ok());
            other.cli(&["import", "export.json"]).ok();
        };
        carry_over();
        home.answer_operations(Task::CleanUp, json!([{"op": "archive", "entry": "e2", "reason": reason}]));
        home.cli(&["gc"]).ok();
        assert!(home.cli(&["why", &id]).ok().contains(reason));
        assert_eq!(synced(&team, &home), [PINNED, OTHER]);
        carry_over();
        assert!(other.memory_md().contains(OTHER));
    }
}

#[test]
fn a_pin_that_a_rewrite_drops_is_told_once_stays_with_the_team_and_can_be_restored() {
    let (team, home, [id, _]) = sharing_home();
    home.write_memory_md(format!("# Memory, consolidated by Claude Code overnight\n\n- {OTHER}\n"));
    assert_eq!(synced(&team, &home), [PINNED, OTHER]);
    assert_snapshot!(news(&home).replace(&id, "ID"), @r#"memcore: Claude Code or an editor rewrote memory. The pinned entry "Never deploy on a Friday." is gone: `claude-memory restore ID` brings it back, and `claude-memory forget ID` confirms that it should go."#);
    assert_eq!(news(&home), "");
    home.cli(&["restore", &id]).ok();
    assert!(home.memory_md().contains(&format!("📌 {PINNED}")));
    assert_eq!(synced(&team, &home), [PINNED, OTHER]);
}

#[test]
fn forgetting_or_purging_a_dropped_pin_withdraws_it_and_its_notice() {
    for flags in [&[][..], &["--purge", "--yes"]] {
        let (team, home, [id, _]) = sharing_home();
        home.write_memory_md(format!("- {OTHER}\n"));
        assert_eq!(synced(&team, &home), [PINNED, OTHER]);
        home.cli(&[&["forget", &id], flags].concat()).ok();
        assert_eq!((synced(&team, &home), news(&home)), (vec![OTHER.to_owned()], String::new()));
    }
}

#[test]
fn an_entry_that_only_loses_its_pin_is_told_of_whether_or_not_it_is_reworded() {
    for line in [PINNED, "Never ever deploy on a Friday."] {
        let (_team, home, _) = sharing_home();
        home.write_memory_md(format!("- {line}\n- {OTHER}\n"));
        let way_back = format!("lost its pin: `claude-memory pin {}`", home.id_of("Friday"));
        assert!(news(&home).contains(&way_back), "{line}");
    }
}

#[test]
fn an_unpinned_entry_is_withdrawn_when_deleted_by_hand_but_not_when_the_client_consolidates() {
    for is_consolidating in [false, true] {
        let (team, home, [_, id]) = sharing_home();
        if is_consolidating {
            write(home.memory.join(".consolidate-lock"), "1234");
        }
        home.write_memory_md(format!("- 📌 {PINNED}\n"));
        assert_eq!(synced(&team, &home).contains(&OTHER.to_owned()), is_consolidating);
        assert_eq!(news(&home).contains(&format!("restore {id}")), is_consolidating);
    }
}

#[test]
fn a_rewrite_that_no_command_has_seen_is_noticed_at_the_next_start() {
    let home = Home::new();
    home.cli(&["remember", "--pin", PINNED]).ok();
    news(&home);
    home.write_memory_md("# Memory\n\n## Nothing is left here but two headings\n");
    home.session().start();
    home.settle();
    assert!(news(&home).contains(PINNED));
}
