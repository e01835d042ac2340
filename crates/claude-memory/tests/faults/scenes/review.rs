//! Scenes in which the user steers: proposals wait and are decided on, and an entry is edited or promoted.

use testkit::{Home, read, write};

use super::base::{
    DETAIL, LINKED, LINKED_COMMAND, Outcome, REMEMBERED, REPLACED, Scene, Step, claude_md, command, triggers,
    used,
};
use super::learning::{WORDS, is_learnt_once, learning};
use crate::support::{ENTRY, held};

const PROPOSED: [&str; 3] = ["Be brief.", ENTRY, "Orders live in Postgres."];
const REWORDED: &str = "Each invoice starts with the month.";
const TEAM_RULE: &str = "# Shop\n\nRun the linter first.\n";
const FILES: &[&str] = &["/memory/", "memcore/rules/"];

pub const SCENES: &[Scene] = &[
    Scene {
        name: "proposal",
        writes: &["state.db"],
        prepare: proposing,
        check: |home, outcome| {
            assert_all_wait(home);
            home.cli(&["review", "accept", "--all"]).ok();
            is_learnt_once(home, outcome);
        },
    },
    Scene {
        name: "accept",
        writes: FILES,
        prepare: |home| deciding(home, "accept"),
        check: |home, outcome| {
            assert_is_decided(home, outcome);
            is_learnt_once(home, outcome);
        },
    },
    Scene {
        name: "reject",
        writes: &["state.db"],
        prepare: |home| deciding(home, "reject"),
        check: |home, outcome| {
            assert_is_decided(home, outcome);
            // The model gives the same answer again.
            home.hold_session(WORDS);
            assert_eq!(home.cli(&["stats", "--json"]).json()["refused_operations"]["rejected in review"], 3);
            assert_is_not_learnt(home);
        },
    },
    Scene {
        name: "edit",
        writes: FILES,
        prepare: |home| {
            used(home).cli(&["remember", REMEMBERED, "--before", "make invoices"]).ok();
            command(home, &["edit", &home.id_of(REMEMBERED), REWORDED])
        },
        check: |home, outcome| {
            let copies = || [REMEMBERED, REWORDED].map(|text| home.memory_md().matches(text).count());
            if copies() == [1, 0] && !outcome.succeeded() {
                outcome.repeat(home).ok();
            }
            assert_eq!(copies(), [0, 1]);
            assert_eq!(triggers(home), ["make exports: on", "make invoices: on"]);
            assert!(held(&home.session(), "make invoices").contains(REWORDED));
        },
    },
    Scene {
        name: "promote",
        writes: &["/memory/", "memcore/rules/", "/shop/"],
        prepare: |home| {
            write(claude_md(used(home)), TEAM_RULE);
            command(home, &["promote", &home.id_of(LINKED), "--yes"])
        },
        check: is_promoted_once,
    },
];

fn proposing(home: &Home) -> Step {
    learning(used(home), "[learning]\nreview = true\n")
}

fn deciding(home: &Home, decision: &str) -> Step {
    proposing(home).run(home).ok();
    command(home, &["review", decision, "--all"])
}

fn waiting(home: &Home) -> Vec<String> {
    let review = home.cli(&["review", "--json"]).json();
    let texts = review["proposals"].as_array().unwrap().iter().map(|one| one["text"].as_str().unwrap());
    let mut texts = Vec::from_iter(texts.map(str::to_owned));
    texts.sort();
    texts
}

fn assert_all_wait(home: &Home) {
    assert_eq!(waiting(home), PROPOSED);
    assert_is_not_learnt(home);
}

fn assert_is_not_learnt(home: &Home) {
    let memory = home.memory_md() + &read(home.global_path()) + &read(home.memory.join("DECISIONS.md"));
    assert!(memory.contains(REPLACED) && !PROPOSED.iter().any(|text| memory.contains(text)), "{memory}");
    assert_eq!(triggers(home), ["make exports: on"]);
}

/// Asserts that the step has decided on all proposals or on none, and in that case that a second run does.
fn assert_is_decided(home: &Home, outcome: &Outcome) {
    if !outcome.succeeded() && !waiting(home).is_empty() {
        assert_all_wait(home);
        outcome.repeat(home).ok();
    }
    assert_eq!(waiting(home), [""; 0]);
}

fn is_promoted_once(home: &Home, outcome: &Outcome) {
    if read(claude_md(home)) == TEAM_RULE && !outcome.succeeded() {
        outcome.repeat(home).ok();
    }
    let shared = read(claude_md(home));
    assert!(shared.starts_with(TEAM_RULE) && !home.memory_md().contains(LINKED), "{shared}");
    assert_eq!([LINKED, DETAIL].map(|text| shared.matches(text).count()), [1, 1], "{shared}");
    assert_eq!(held(&home.session(), LINKED_COMMAND).matches(LINKED).count(), 1);
    home.cli(&["undo"]).ok();
    assert_eq!((read(claude_md(home)), triggers(home)), (TEAM_RULE.into(), vec!["make exports: on".into()]));
}
