//! What the model proposes waits, and is accepted, edited or rejected.

use serde_json::json;
use testkit::{Home, Task, read};

use crate::{RULE, WORDS, add_rule, hold, learn, only_proposal, proposals, refusals, reviewing_home};

const PORT: &str = "Staging listens on port 8443.";
const NEW_PORT: &str = "Staging listens on port 9443.";
const MOVED: &str = "Staging now listens on port 9443, we moved it from 8443.";

fn replace_port(text: &str) -> serde_json::Value {
    json!([{"op": "supersede", "entry": "e1", "text": text, "evidence": "Staging now listens on port"}])
}

#[test]
fn a_proposal_does_nothing_until_it_is_accepted() {
    let home = reviewing_home();
    let session = learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    assert_eq!((home.memory_md().as_str(), hold(&home)), ("", None));
    assert!(!home.cli(&["search", "--kind", "memory", "pnpm"]).to_string().contains(RULE));
    let listed = home.cli(&["review"]).ok().replace(&session[..8], "SESSION");
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\d \d\d:\d\d", "TIME")]}, { insta::assert_snapshot!(listed) });
    assert!(home.cli(&["status"]).ok().contains("1 proposal waiting"));
    let start = home.session().start();
    assert!(start.shown_to_user().contains("1 proposed change") && !start.context().contains(RULE));

    assert!(home.cli(&["review", "accept", &id[..5]]).ok().contains(RULE));
    assert!(
        home.memory_md().contains(RULE) && hold(&home).unwrap().contains(RULE) && proposals(&home).is_empty()
    );
    let why = home.cli(&["why", &id, "--json"]).json();
    assert_eq!((&why["author"], &why["origin"]["session"]), (&json!("learning"), &json!(session)));

    home.cli(&["undo"]).ok();
    assert_eq!((home.memory_md().as_str(), hold(&home), only_proposal(&home)), ("", None, id.clone()));
    home.cli(&["review", "accept", "--all"]).ok();
    assert!(hold(&home).is_some());
}

#[test]
fn the_notice_goes_once_nothing_waits() {
    let home = reviewing_home();
    learn(&home, WORDS, json!([add_rule()]));
    home.cli(&["review", "reject", "--all"]).ok();
    assert!(!home.session().start().to_string().contains("review"));
}

#[test]
fn a_proposal_is_reworded_as_it_is_accepted() {
    let home = reviewing_home();
    learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    assert!(home.cli(&["review", "accept", &id, "--text", " "]).failure().contains("empty"));
    assert!(home.cli(&["review", "accept", &id, &id, "--text", "Use pnpm."]).failure().contains("only one"));
    assert!(home.cli(&["edit", &id, "Use pnpm."]).failure().contains("waits for review"));
    home.cli(&["review", "accept", &id, "--text", "# Use pnpm 9\nonly."]).ok();
    assert_eq!(home.memory_md(), "## Feedback\n- \\# Use pnpm 9 only.\n");
    assert!(hold(&home).unwrap().contains("Use pnpm 9"));
}

#[test]
fn a_rejected_entry_does_not_return_even_with_review_off() {
    let home = reviewing_home();
    learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    home.cli(&["review", "reject", &id]).ok();
    home.shift_clock(86_400);
    for (review, text) in
        [("true", RULE), ("true", "Always install packages with pnpm, never with npm."), ("false", RULE)]
    {
        home.cli(&["config", "set", "learning.review", review]).ok();
        let mut operation = add_rule();
        operation["text"] = text.into();
        learn(&home, "Again: always install packages with pnpm here, never with npm.", json!([operation]));
        assert_eq!((proposals(&home).len(), home.memory_md().as_str()), (0, ""), "{text}");
    }
    assert_eq!(refusals(&home), ["rejected in review"]);
    assert!(home.cli(&["why", &id]).ok().contains("you rejected it"));

    let yarn = "Install packages with yarn, never with npm.";
    learn(&home, yarn, json!([{"op": "add", "text": yarn, "evidence": "Install packages with yarn"}]));
    let longer = "Install packages with pnpm, never with npm, and commit the lock file in the same change as the manifest.";
    learn(&home, longer, json!([{"op": "add", "text": longer, "evidence": "commit the lock file"}]));
    assert!(home.memory_md().contains(longer));
    home.cli(&["remember", RULE]).ok();
    assert!(home.memory_md().contains(yarn) && home.memory_md().contains(RULE));
}

#[test]
fn a_rejection_outlasts_a_purge_and_removes_nobody_elses_entry() {
    let (home, teammate) = (reviewing_home(), Home::new());
    teammate.cli(&["remember", RULE]).ok();
    learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    home.cli(&["review", "reject", &id]).ok();
    let export = teammate.root.join("shop.json");
    testkit::write(&export, home.cli(&["export"]).ok());
    teammate.cli(&["import", export.to_str().unwrap()]).ok();
    assert!(teammate.memory_md().contains(RULE));

    home.cli(&["forget", &id, "--purge", "--yes"]).ok();
    home.shift_clock(86_400);
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!(refusals(&home), ["rejected in review"]);
}

#[test]
fn an_older_replacement_does_not_overwrite_a_newer_one() {
    let home = reviewing_home();
    home.cli(&["remember", PORT]).ok();
    learn(&home, MOVED, replace_port(NEW_PORT));
    learn(
        &home,
        "Staging now listens on port 7443, not on 8443.",
        replace_port("Staging listens on port 7443."),
    );
    home.cli(&["review", "accept", proposals(&home)[1]["id"].as_str().unwrap()]).ok();
    assert!(proposals(&home).is_empty() && home.memory_md().contains("7443"));
}

#[test]
fn undoing_a_rejection_puts_the_proposal_back() {
    let home = reviewing_home();
    learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    home.cli(&["review", "reject", &id]).ok();
    home.cli(&["undo"]).ok();
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!((only_proposal(&home), refusals(&home).len()), (id, 0));
    assert!(home.calls(Task::Learn)[1].input.contains(&format!("Do not propose them again:\n- {RULE}")));
}

#[test]
fn undoing_what_was_learnt_does_not_bring_back_a_rejected_proposal() {
    let home = reviewing_home();
    (0..2).for_each(|_| drop(learn(&home, WORDS, json!([add_rule()]))));
    home.cli(&["review", "reject", "--all"]).ok();
    home.cli(&["undo", "2"]).ok();
    assert!(proposals(&home).is_empty());
}

#[test]
fn one_unknown_id_changes_nothing() {
    let home = reviewing_home();
    learn(&home, WORDS, json!([add_rule()]));
    let id = only_proposal(&home);
    for action in ["accept", "reject"] {
        assert!(home.cli(&["review", action, &id, "0000000"]).failure().contains("0000000"));
        assert!(home.cli(&["review", action]).failure().contains("--all"));
    }
    assert_eq!(only_proposal(&home), id);
}

#[test]
fn every_kind_of_operation_waits_and_then_does_what_it_would_have_done_at_once() {
    let memory = format!(
        "- {PORT}\n- Deploys go out on Tuesdays.\n- Money is in cents.\n- Money is in cents everywhere.\n- {RULE}\n"
    );
    let words = format!(
        "{MOVED} Deploys no longer go out on Tuesdays. {WORDS} We decided to keep orders in Postgres because of joins."
    );
    let operations = json!([
        replace_port(NEW_PORT)[0],
        {"op": "archive", "entry": "e2", "evidence": "Deploys no longer go out on Tuesdays", "reason": "it ended"},
        {"op": "merge", "entries": ["e3", "e4"], "text": "Money is in cents, everywhere."},
        {"op": "trigger", "entry": "e5", "evidence": "install packages with pnpm here", "trigger": {"before": "npm install"}},
        {"op": "add", "kind": "decision", "text": "Keep orders in Postgres.", "why": "joins", "tags": ["storage"],
            "evidence": "We decided to keep orders in Postgres"},
    ]);
    let [reviewed, direct] = [reviewing_home(), Home::new()];
    for home in [&reviewed, &direct] {
        home.write_memory_md(&memory);
        learn(home, &words, operations.clone());
        assert_eq!(refusals(home), [""; 0]);
    }
    assert_eq!((reviewed.memory_md(), hold(&reviewed), proposals(&reviewed).len()), (memory, None, 5));
    reviewed.cli(&["review", "accept", "--all"]).ok();
    let state =
        |home: &Home| (home.memory_md(), read(home.memory.join("DECISIONS.md")), hold(home).is_some());
    assert_eq!(state(&reviewed), state(&direct));
    assert!(state(&direct).2 && !direct.memory_md().contains("Tuesdays"));
}

#[test]
fn a_replacement_follows_its_entry_and_leaves_a_pin_alone() {
    let home = reviewing_home();
    home.cli(&["remember", PORT]).ok();
    learn(&home, MOVED, replace_port(NEW_PORT));
    home.cli(&["edit", &home.id_of(PORT), "Staging is on port 8443."]).ok();
    assert_eq!(proposals(&home)[0]["entries"][0]["text"], "Staging is on port 8443.");

    home.cli(&["pin", &home.id_of("Staging is on")]).ok();
    assert!(proposals(&home).is_empty());
    home.cli(&["undo"]).ok();
    learn(
        &home,
        "Staging now listens on port 7443, not on 8443.",
        replace_port("Staging listens on port 7443."),
    );
    home.cli(&["review", "accept", "--all"]).ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- Staging listens on port 7443.\n");
}

#[test]
fn what_claude_has_written_down_meanwhile_no_longer_waits() {
    let home = reviewing_home();
    learn(
        &home,
        MOVED,
        json!([{"op": "add", "text": NEW_PORT, "evidence": "Staging now listens on port 9443"}]),
    );
    only_proposal(&home);
    home.write_memory_md(format!("- [Staging](staging.md) — {NEW_PORT}\n"));
    assert!(proposals(&home).is_empty());
}

#[test]
fn a_trigger_for_an_entry_that_is_there_waits_and_stays_off_once_rejected() {
    let home = reviewing_home();
    home.cli(&["remember", RULE]).ok();
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!(proposals(&home)[0]["action"], "trigger");
    home.cli(&["review", "reject", "--all"]).ok();
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!((proposals(&home).len(), hold(&home)), (0, None));
}

#[test]
fn a_global_proposal_waits_in_every_project_and_a_projects_own_does_not() {
    let home = reviewing_home();
    let always = "Always write commit messages in the imperative.";
    let global =
        json!({"op": "add", "scope": "global", "text": always, "evidence": "Always write commit messages"});
    learn(&home, &format!("{always} {WORDS}"), json!([global, add_rule()]));
    let other = home.root.join("other");
    std::fs::create_dir(&other).unwrap();
    home.cli(&["review", "accept", "--all", "--project", other.to_str().unwrap()]).ok();
    assert!(read(home.global_path()).contains(always));
    assert_eq!(Vec::from_iter(proposals(&home).iter().map(|one| one["text"].clone())), [RULE]);
}

#[test]
fn a_repository_cannot_switch_review_off() {
    let home = reviewing_home();
    testkit::write(home.project.join(".claude/memcore.toml"), "[learning]\nreview = false\n");
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!((proposals(&home).len(), home.memory_md().as_str()), (1, ""));
}

#[test]
fn proposals_follow_a_project_that_has_moved() {
    let home = reviewing_home();
    let [old, new] = ["old", "new"].map(|name| testkit::native(home.root.join(name)));
    home.git(&["init", "-q", old.to_str().unwrap()]);
    home.answer_operations(Task::Learn, json!([add_rule()]));
    home.session_in(old.clone()).exchange(WORDS).end();
    home.settle();
    std::fs::rename(&old, &new).unwrap();
    let there =
        |arguments: &[&str]| home.cli(&[arguments, &["--project", new.to_str().unwrap()]].concat()).ok();
    there(&["relink", old.to_str().unwrap(), "--yes"]);
    assert!(there(&["review", "accept", "--all"]).contains(RULE));
}
