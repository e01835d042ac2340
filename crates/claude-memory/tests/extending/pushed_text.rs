//! What the team is told of an entry, and that it stays true.

use testkit::server::Response;
use testkit::{Home, write};

use crate::exporting::carry;
use crate::service::Team;
use crate::{memory_hits, remember};

fn pushing_home(team: &Team) -> Home {
    let home = Home::new();
    home.write_memory_md("");
    home.cli(&["show"]).ok();
    team.join(&home, "push = true");
    home.cli(&["sync"]).ok();
    home
}

#[test]
fn an_entry_keeps_its_heading_and_takes_no_file_that_is_personal_older_or_only_mentioned() {
    let team = Team::new();
    let home = pushing_home(&team);
    write(home.memory.join("me.md"), "---\ntype: user\n---\nIs new to Rust.\n");
    write(home.memory.join("other.md"), "Another topic.\n");
    write(home.memory.join("old.md"), "From before.\n");
    testkit::set_modified(&home.memory.join("old.md"), std::time::UNIX_EPOCH);
    home.write_memory_md(
        "# Memory\n- [Me](me.md) — a beginner\n- [Old](old.md) — see the log\n- Carts are in [this](other.md).\n\n## Staging\nNever do these:\n- Drop the database.\n",
    );
    home.cli(&["sync"]).ok();
    let mut contents = team.contents();
    contents.sort();
    assert_eq!(
        contents,
        ["Carts are in this.", "Staging: Never do these: Drop the database.", "see the log"]
    );
}

#[test]
fn a_changed_topic_file_replaces_its_old_text_and_a_purge_holds_on_a_second_machine() {
    let team = Team::new();
    let home = pushing_home(&team);
    home.write_memory_md("- [Ports](ports.md) — staging\n");
    for port in [8443, 9443, 8443] {
        write(home.memory.join("ports.md"), format!("It listens on {port}.\n"));
        home.cli(&["sync"]).ok();
        assert_eq!(team.contents(), [format!("staging\n\nIt listens on {port}.")]);
    }
    assert_eq!(team.state().memories[0]["restore_deleted"], true);

    let second = Home::new();
    carry(&home, &second);
    second.cli(&["forget", &second.id_of("staging"), "--purge", "--yes"]).ok();
    team.join(&second, "");
    second.cli(&["sync"]).ok();
    assert!(memory_hits(&second, "listens").is_empty());
}

#[test]
fn one_refusal_holds_up_no_other_push_and_a_new_service_can_be_filled() {
    let team = Team::new();
    let home = pushing_home(&team);
    team.state().mishap =
        Some(|request| (request.body["content"] == "Refused.").then(|| Response::Json(500, "no".into())));
    remember(&home, "Refused.");
    home.settle();
    let id = remember(&home, "Staging is on 8443.");
    home.cli(&["sync"]).failure();
    home.settle();
    assert!(team.contents().contains(&"Staging is on 8443.".into()));

    let next = Team::new();
    next.join(&home, "push = true");
    home.cli(&["sync", "--existing"]).ok();
    assert_eq!(next.contents().len(), 2);
    home.cli(&["config", "set", "service.enabled", "false"]).ok();
    assert!(home.cli(&["forget", &id, "--purge", "--yes"]).stderr.contains("service still has 1 entry"));
}

#[test]
fn switching_push_off_and_on_sends_nothing_from_between_and_takes_nothing_back() {
    let team = Team::new();
    let home = pushing_home(&team);
    write(home.memory.join("ports.md"), "It listens on 8443.\n");
    home.write_memory_md("- [Ports](ports.md) — staging\n- [Me](moved.md) — my health\n");
    home.cli(&["sync"]).ok();
    home.cli(&["config", "set", "service.push", "false"]).ok();
    home.write_memory_md(home.memory_md() + "- Kept to myself.\n");
    home.cli(&["config", "set", "service.push", "true"]).ok();
    home.cli(&["sync"]).ok();
    assert_eq!(team.contents(), ["staging\n\nIt listens on 8443."]);
}

#[test]
fn a_text_stays_while_a_teammate_or_another_entry_has_it() {
    let team = Team::new();
    let home = pushing_home(&team);
    team.add("Staging is on 8443.", &["shop"]);
    team.state().mishap =
        Some(|request| (request.target == "POST /api/memories").then(|| Response::Json(503, "busy".into())));
    let id = remember(&home, "Staging is on 8443.");
    home.settle();
    team.state().mishap = None;
    home.cli(&["sync"]).ok();
    home.cli(&["forget", &id]).ok();
    home.settle();

    write(home.memory.join("twin.md"), "Refunds need approval.\n");
    let twins = ["- Refunds need approval.\n", "- [Twin](twin.md) — Refunds need approval.\n"];
    for memory_md in [twins[0], &twins.concat(), twins[1]] {
        home.write_memory_md(memory_md);
        home.cli(&["sync"]).ok();
    }
    assert_eq!(team.contents(), ["Staging is on 8443.", "Refunds need approval."]);
}
