//! Secrets in rules, triggers, held calls and lessons.

use serde_json::json;
use testkit::{Home, Task, files_in, read, write};

use super::planted::{
    LEAKY, PASSWORD, assert_has_no_secret, assert_is_only_in, assert_is_redacted, leaky, printed,
};
use crate::support::{before_command, data, fail_and_fix, held, rule_file};

#[test]
fn a_rule_and_the_call_that_it_holds_leave_no_secret() {
    let home = Home::new();
    home.session().user("Deploy it.").ran(&leaky("deploy --now"));
    let remembered = home.cli(&["remember", &leaky("Never deploy with"), "--before", "deploy"]).ok();
    assert_is_redacted(&remembered, &["Never deploy with"]);
    assert_is_redacted(&read(rule_file(&home)), &["Never deploy with"]);
    assert_is_redacted(&printed(&home, &["rules", "test", "--before", "deploy"]), &["deploy --now"]);

    let (session, call) = (home.session(), format!("deploy {PASSWORD}"));
    let answer = session.hook("tool-guard", "PreToolUse", before_command(&call));
    assert_is_redacted(&answer.ok(), &["Rule from memory: Never deploy with", "\\\"Never deploy with"]);
    assert_eq!(held(&session, &call), "");
    let log: String = files_in(&data(&home, "rules/holds")).iter().map(read).collect();
    assert!(log.starts_with("held ") && log.contains("\noverridden "), "{log}");
    assert_is_redacted(&printed(&home, &["rules"]), &["Never deploy with"]);
    assert_is_only_in(&home, &[]);
}

#[test]
fn a_trigger_with_a_secret_is_refused_whoever_gives_it() {
    let home = Home::new();
    home.cli(&["remember", "Use pnpm."]).ok();
    let (id, value) = (home.id_of("pnpm"), format!("deploy {PASSWORD}"));
    for option in ["--before", "--before-edit", "--before-tool", "--before-finish"] {
        let refusal = home.cli(&["remember", "Be careful.", option, &value]).failure();
        assert!(refusal.contains("looks like a secret"), "{refusal}");
        assert_has_no_secret(&refusal);
    }
    for option in ["--unless-has", "--unless-ran", "--unless-edited"] {
        let refusal = home.cli(&["rules", "set", &id, "--before", "make", option, &value]).failure();
        assert!(refusal.contains("looks like a secret"), "{refusal}");
        assert_has_no_secret(&refusal);
    }
    let trigger = json!({"before": "deploy", "unless_has": PASSWORD});
    let add = json!({"op": "add", "text": leaky("Never deploy with"), "evidence": "Never deploy with", "trigger": trigger});
    home.answer_operations(Task::Learn, json!([add]));
    home.hold_session(&leaky("Never deploy with"));
    assert_is_redacted(&home.memory_md(), &["Never deploy with"]);
    assert_eq!(home.cli(&["stats", "--json"]).json()["refused_operations"], json!({"malformed trigger": 1}));
    assert_is_only_in(&home, &[]);
}

#[test]
fn a_secret_that_is_typed_into_a_rule_or_its_file_stays_there() {
    let home = Home::new();
    home.write_memory_md(format!("- {}\n", leaky("Never run `npm publish` with")));
    assert_is_redacted(&printed(&home, &["rules", "suggest"]), &["Never run `npm publish` with"]);
    home.cli(&["rules", "set", &home.id_of("publish"), "--before", "deploy"]).ok();
    assert_is_redacted(&held(&home.session(), "deploy"), &["Never run `npm publish` with"]);
    assert_is_only_in(&home, &[home.memory_md_path()]);

    let id = home.id_of("publish");
    write(
        rule_file(&home),
        format!("{id} --before 'make {PASSWORD}'\n{id} {LEAKY}\n{PASSWORD} --before make\n"),
    );
    let answer = home.session().hook("tool-guard", "PreToolUse", before_command(&format!("make {PASSWORD}")));
    assert_is_redacted(&answer.ok(), &["Never run `npm publish` with"]);
    let listed = printed(&home, &["rules"]);
    assert!((1..=3).all(|number| listed.contains(&format!("line {number}: "))), "{listed}");
    assert_has_no_secret(&listed);
    home.hold_session("Thanks, that is all for today.");
    assert_is_redacted(&home.calls(Task::Learn)[0].input, &["trigger: --before 'make"]);
    assert_is_only_in(&home, &[home.memory_md_path(), rule_file(&home)]);

    home.cli(&["rules", "off", &id]).ok();
    assert_is_redacted(&home.cli(&["export"]).ok(), &["--before 'make"]);
    // The trigger goes into the record of its entry when that leaves.
    home.cli(&["forget", &id]).ok();
    assert_is_redacted(&printed(&home, &["why", &id]), &["--before 'make"]);
    assert_is_redacted(&printed(&home, &["history"]), &["--before 'make"]);
}

#[test]
fn a_lesson_has_no_secret_of_the_calls_that_it_was_found_in() {
    let home = Home::new();
    (0..2).for_each(|_| drop(fail_and_fix(&home, &format!("test {PASSWORD}"))));
    assert_is_redacted(&printed(&home, &["rules"]), &["yarn test"]);
    assert_is_redacted(&held(&home.session(), &format!("wrap yarn test {PASSWORD}")), &["yarn test"]);
    assert_is_only_in(&home, &[]);
}
