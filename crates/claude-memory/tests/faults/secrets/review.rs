//! Secrets in proposals, in an entry's new text, and in an entry that is promoted to a file which a team shares.

use serde_json::json;
use testkit::{Home, Task, read, write};

use super::planted::{PASSWORD, assert_is_only_in, assert_is_redacted, leaky, printed};
use crate::support::{held, rule_file};

#[test]
fn a_proposal_has_no_secret_while_it_waits_or_once_it_is_decided_on() {
    let home = Home::new();
    home.configure("[learning]\nreview = true\n");
    home.write_memory_md(format!("- {}\n", leaky("Orders live in MySQL with")));
    let planted = [
        "Orders now live in Postgres with",
        "Reports need joins and",
        "The replica has",
        "Mail goes out with",
    ];
    let [decision, why, detail, other] = planted.map(leaky);
    let operations = json!([
        {"op": "supersede", "entry": "e1", "text": decision, "why": why, "detail": detail, "tags": [PASSWORD], "evidence": planted[0]},
        {"op": "add", "text": other, "evidence": planted[3]},
    ]);
    home.answer_operations(Task::Learn, operations);
    home.hold_session(&[decision, why, detail, other].join(".\n"));
    assert_is_redacted(&printed(&home, &["review"]), &[&planted[..], &["MySQL with"]].concat());
    home.answer_operations(Task::Learn, json!([]));
    home.hold_session("Thanks, that is all for today.");
    assert_is_redacted(&home.calls(Task::Learn)[1].input, &[planted[0], planted[3]]);
    assert_is_only_in(&home, &[home.memory_md_path()]);

    // What is replaced follows its entry into the archive and the undo history, so the user takes the secret out.
    home.write_memory_md("- Orders live in MySQL with a password.\n");
    let review = home.cli(&["review", "--json"]).json();
    let mut proposals = review["proposals"].as_array().unwrap().iter();
    let mail =
        proposals.find(|one| one["text"].as_str().unwrap().contains("Mail")).unwrap()["id"].as_str().unwrap();
    assert_is_redacted(&home.cli(&["review", "reject", mail]).ok(), &[planted[3]]);
    assert_is_redacted(&printed(&home, &["why", mail]), &[planted[3]]);
    home.cli(&["undo"]).ok();
    let accepted = home.cli(&["review", "accept", mail, "--text", &leaky("Mail is sent with")]).ok();
    assert_is_redacted(&accepted, &["Mail is sent with"]);
    home.cli(&["review", "accept", "--all"]).ok();
    assert_is_redacted(&home.cli(&["export"]).ok(), &[planted[0], planted[2], "Mail is sent with"]);
    assert_is_only_in(&home, &[]);
}

#[test]
fn an_edit_brings_no_secret_into_an_entry_or_its_rule() {
    let home = Home::new();
    home.cli(&["remember", "Never deploy on Fridays.", "--before", "deploy"]).ok();
    let edited = home.cli(&["edit", &home.id_of("Fridays"), &leaky("Never deploy with")]).ok();
    for text in [edited, home.memory_md(), read(rule_file(&home)), held(&home.session(), "deploy")] {
        assert_is_redacted(&text, &["Never deploy with"]);
    }
    assert_is_only_in(&home, &[]);
}

#[test]
fn a_promoted_entry_takes_no_secret_into_the_repository() {
    let home = Home::new();
    home.write_memory_md(format!("- [Deploys](deploys.md) — {}\n", leaky("Deploy with")));
    write(home.memory.join("deploys.md"), leaky("The staging host has"));
    let (id, planted) = (home.id_of("Deploy with"), ["Deploy with", "The staging host has"]);
    home.cli(&["rules", "set", &id, "--before", "deploy"]).ok();
    assert_is_redacted(&home.cli(&["promote", &id, "--yes"]).ok(), &planted);
    assert_is_redacted(&read(home.project.join("CLAUDE.md")), &planted);
    assert_is_redacted(&held(&home.session(), "deploy"), &planted[..1]);

    // The diff shows the lines around the new entry too.
    home.cli(&["undo"]).ok();
    write(home.project.join("CLAUDE.md"), format!("## Notes\n- {}\n", leaky("Their own line has")));
    let asked = home.cli(&["promote", &id]).to_string();
    let promoted = home.cli(&["promote", &id, "--yes", "--json"]).ok();
    [asked, promoted].iter().for_each(|diff| assert_is_redacted(diff, &["Their own line has", planted[0]]));
}
