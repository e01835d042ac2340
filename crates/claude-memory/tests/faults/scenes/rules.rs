//! Scenes that change a rule file, a hold log or the lessons. Those in `memory` move triggers with their entries.

use testkit::Home;

use super::base::{LINKED, LINKED_COMMAND, Outcome, REMEMBERED, Scene, Step, command, triggers, used};
use crate::support::{before_command, fail_and_fix, held, reason_in};

const FAILING: &str = "wrap yarn test";
const RULE_FILE: &str = "memcore/rules/";

pub const SCENES: &[Scene] = &[
    Scene {
        name: "new rule",
        writes: &[RULE_FILE, "/memory/"],
        prepare: |home| command(used(home), &["remember", REMEMBERED, "--before", "make invoices"]),
        check: |home, outcome| {
            let is_there = home.memory_md().contains(REMEMBERED);
            assert_eq!(held(&home.session(), "make invoices").contains(REMEMBERED), is_there);
            goes_from(home, outcome, &["make exports: on"], &["make exports: on", "make invoices: on"]);
            assert_eq!(home.memory_md().matches(REMEMBERED).count(), 1);
        },
    },
    Scene {
        name: "rules set",
        writes: &[RULE_FILE],
        prepare: |home| command(home, &["rules", "set", &used(home).id_of(LINKED), "--before", "psql"]),
        check: |home, outcome| goes_from(home, outcome, &["make exports: on"], &["psql: on"]),
    },
    Scene {
        name: "rules off",
        writes: &[RULE_FILE],
        prepare: |home| command(home, &["rules", "off", &used(home).id_of(LINKED)]),
        check: |home, outcome| goes_from(home, outcome, &["make exports: on"], &["make exports: off"]),
    },
    Scene { name: "hold", writes: &["rules/holds/"], prepare: holding, check: passes_when_repeated },
    Scene {
        name: "lesson",
        writes: &["lessons.json", "memcore/cache/"],
        prepare: |home| {
            let _away = used(home).keep_worker_away();
            home.configure("[learning]\nenabled = false\n");
            (0..2).for_each(|_| fail_and_fix(home, "test").end());
            command(home, &["worker"])
        },
        check: |home, _| {
            assert_eq!(held(&home.session(), FAILING).matches("failed in 2 sessions").count(), 1)
        },
    },
    Scene {
        name: "lesson off",
        writes: &["rules/holds/"],
        prepare: |home| {
            (0..2).for_each(|_| drop(fail_and_fix(used(home), "test")));
            let listed = home.cli(&["rules", "--json"]).json();
            command(home, &["rules", "off", listed["rules"][1]["id"].as_str().unwrap()])
        },
        check: |home, outcome| {
            let with_lesson = |state| ["make exports: on", state];
            goes_from(home, outcome, &with_lesson("wrap yarn test: on"), &with_lesson("wrap yarn test: off"));
            assert_eq!(held(&home.session(), FAILING), "");
        },
    },
];

/// Asserts that the step has changed the triggers wholly or not at all, and in that case that a second run does.
#[track_caller]
fn goes_from(home: &Home, outcome: &Outcome, before: &[&str], after: &[&str]) {
    let mut now = triggers(home);
    if now == before && !outcome.succeeded() {
        outcome.repeat(home).ok();
        now = triggers(home);
    }
    assert_eq!(now, after);
}

/// The exception makes the hook keep a file for the session, besides the rule's log.
fn holding(home: &Home) -> Step {
    let id = used(home).id_of(LINKED);
    home.cli(&["rules", "set", &id, "--before", LINKED_COMMAND, "--unless-ran", "make check"]).ok();
    let call = home.session().payload("PreToolUse", before_command(LINKED_COMMAND));
    Step { program: "tool-guard", input: call, ..command(home, &[]) }
}

/// A hold that Claude has seen must be on record, or the call could never pass.
fn passes_when_repeated(home: &Home, outcome: &Outcome) {
    let is_killed = outcome.output.code.is_none();
    let was_held = !is_killed && reason_in(&outcome.output).contains(LINKED);
    let [second, third] = [(); 2].map(|()| reason_in(&outcome.repeat(home)).contains(LINKED));
    assert!(is_killed || was_held != second, "{}", outcome.output);
    assert!(!third && held(&home.session(), LINKED_COMMAND).contains(LINKED));
    let rule = home.cli(&["rules", "--json"]).json()["rules"][0].take();
    assert!(rule["held"] == 2 && rule["overridden"] == 1, "{rule}");
}
