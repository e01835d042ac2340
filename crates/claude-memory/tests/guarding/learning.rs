//! The triggers that the learning model proposes, and Rust's checks of them.

use serde_json::{Value, json};
use testkit::{Home, Task};

use crate::{RULE, before_command, before_edit, holds, home_with_rule, reason, rules};

const WORDS: &str = "No! We install packages with pnpm here, never with npm.";

fn add(trigger: Value) -> Value {
    json!({"op": "add", "kind": "feedback", "text": RULE, "evidence": "install packages with pnpm here", "trigger": trigger})
}

/// Has the model answer a session with this operation, and returns the reasons for what was refused so far.
fn learn(home: &Home, words: &str, operation: Value) -> Vec<String> {
    home.answer_operations(Task::Learn, json!([operation]));
    let mut session = home.session();
    session.user("Add the package.").ran("npm install left-pad").exchange(words).end();
    home.cli(&["flush"]).ok();
    home.cli(&["stats", "--json"]).json()["refused_operations"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_correction_in_one_session_holds_the_call_in_the_next() {
    let home = Home::new();
    assert_eq!(
        learn(&home, WORDS, add(json!({"before": "npm install", "unless_has": "", "before_edit": null}))),
        [""; 0]
    );
    assert!(reason(before_command(&home.session(), "npm install")).unwrap().contains(RULE));
    assert_eq!(rules(&home)[0]["origin"], "learning");
    learn(&home, "Thanks, that is all for today.", json!({"op": "confirm", "entry": "e1"}));
    assert!(home.calls(Task::Learn)[1].input.contains("trigger: --before 'npm install'"));
}

#[test]
fn a_refused_trigger_leaves_the_entry() {
    for (trigger, refusal) in [
        (json!({"before": "make"}), "trigger would hold too many calls"),
        (json!({"before_tool": "Grep"}), "trigger would hold too many calls"),
        (json!({"before_edit": "**"}), "trigger would hold too many calls"),
        (json!({"before": "a && b"}), "malformed trigger"),
        (json!({"before": "npm", "before_edit": "a"}), "malformed trigger"),
        (json!("npm install"), "malformed trigger"),
    ] {
        let home = Home::new();
        let mut earlier = home.session();
        earlier.user("Build it.");
        (0..100).for_each(|number| _ = earlier.ran(if number < 4 { "make" } else { "ls" }));
        home.cli(&["index"]).ok();
        assert_eq!(learn(&home, WORDS, add(trigger.clone())), [refusal], "{trigger}");
        assert!(home.memory_md().contains(RULE) && rules(&home).is_empty());
    }
}

#[test]
fn only_words_that_a_person_typed_give_a_trigger() {
    let home = Home::new();
    home.answer_operations(Task::Learn, json!([add(json!({"before": "npm install"}))]));
    home.session().exchange("What does the README say?").claude(WORDS).end();
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(RULE) && rules(&home).is_empty());
    let for_entry = json!({"op": "trigger", "entry": "e1", "trigger": {"before": "npm install"}});
    assert_eq!(
        learn(&home, "Thanks, go on.", for_entry.clone()),
        ["trigger not from the user's typed words"]
    );
    assert!(rules(&home).is_empty());
    learn(&home, WORDS, for_entry);
    assert!(holds(&home.session(), "npm install"));
}

#[test]
fn a_block_and_a_finish_rule_wait_for_the_user() {
    let home = Home::new();
    learn(&home, WORDS, add(json!({"before": "npm install", "block": true})));
    let session = home.session();
    assert!(holds(&session, "npm install") && !holds(&session, "npm install"));

    learn(&home, WORDS, add(json!({"before_finish": "package.json", "unless_ran": ["pnpm install"]})));
    let is_sent_back = || {
        before_edit(&session, "package.json", "");
        session.hook("tool-guard", "Stop", json!({})).ok().contains("block")
    };
    assert_eq!(rules(&home).last().unwrap()["state"], "suggested");
    assert!(home.cli(&["rules", "suggest"]).ok().contains("--before-finish package.json") && !is_sent_back());
    home.cli(&["rules", "on", &home.id_of(RULE)]).ok();
    assert!(is_sent_back());
}

#[test]
fn a_model_cannot_change_what_the_user_has_set_or_switched_off() {
    let proposal = add(json!({"before": "npm"}));
    let home = home_with_rule();
    assert_eq!(learn(&home, WORDS, proposal.clone()), ["the user has set this entry's trigger"]);
    let home = Home::new();
    learn(&home, WORDS, proposal.clone());
    home.cli(&["rules", "off", &home.id_of(RULE)]).ok();
    learn(&home, WORDS, proposal);
    assert!(!holds(&home.session(), "npm install"));
}

#[test]
fn a_superseding_entry_keeps_the_trigger_unless_it_turns_the_rule_round() {
    for (text, acts) in
        [("Install packages with bun, never with npm.", true), ("Install packages with npm.", false)]
    {
        let home = home_with_rule();
        let words = format!("We have switched. {text}");
        learn(&home, &words, json!({"op": "supersede", "entry": "e1", "text": text, "evidence": words}));
        assert!(home.memory_md().contains(text));
        let told = reason(before_command(&home.session(), "npm install"));
        assert_eq!(told.is_some_and(|told| told.contains(text)), acts, "{text}");
        home.cli(&["undo"]).ok();
        assert!(reason(before_command(&home.session(), "npm install")).unwrap().contains(RULE));
    }
}
