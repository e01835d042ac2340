//! Scenes in which a machine syncs, with conversations. The one that is cut short both takes changes in and sends
//! its own. Faults strike git too, in our copy and in the repository.

use std::path::PathBuf;

use testkit::{Home, Remote, read, write};

use super::base::{
    DETAIL, KEPT, LINKED, Outcome, REMEMBERED, REPLACED, Scene, Step, archive, command, triggers, used,
};
use crate::support::{data, messages};

const SECRET: &str = "Zx81kQp27LmN";
const THEIRS: &str = "Deploys go out on Tuesdays.";
const GLOBAL: &str = "Answer in plain English.";
const PURGED: &str = "The warehouse door code changes monthly.";
const OUR_LINE: &str = "Vacuum the table afterwards.";
const THEIR_LINE: &str = "Mail the report to finance.";
const TALK: [&str; 2] = ["Narwhal here.", "Narwhal there."];
const WRITES: &[&str] = &["/memory/", "state.db", "memcore/sync/", "memory.git/"];

pub const SCENES: &[Scene] = &[
    Scene {
        name: "first sync",
        writes: WRITES,
        prepare: |home| {
            let (remote, other) = connect(home);
            add_news(home, &other);
            syncing(home, remote, other)
        },
        check: |home, outcome| {
            for machine in converged(home, outcome) {
                assert_has_once(machine, &[KEPT, REPLACED, LINKED]);
                assert_eq!(triggers(machine), ["make deploy: on", "make exports: on", "make invoices: on"]);
                assert_eq!(read(machine.memory.join("exports.md")).trim(), DETAIL);
            }
        },
    },
    Scene { name: "sync", writes: WRITES, prepare: changing_both, check: has_all_changes },
];

fn connect(home: &Home) -> (Remote, Home) {
    let (remote, other) = (Remote::new(), Home::new());
    [used(home), &other].into_iter().for_each(|machine| remote.connect(machine, "history = true\n"));
    // Session ids are counted in each home.
    (0..100).for_each(|_| drop(other.session()));
    (remote, other)
}

/// Gives each machine a rule, a conversation and a secret that the other lacks.
fn add_news(home: &Home, other: &Home) {
    home.cli(&["remember", REMEMBERED, "--before", "make invoices"]).ok();
    other.cli(&["remember", THEIRS, "--before", "make deploy"]).ok();
    other.cli(&["remember", GLOBAL, "--global"]).ok();
    for (machine, talk) in [home, other].into_iter().zip(TALK) {
        machine.session().user(talk).user(&format!("Log in with DB_PASSWORD={SECRET}"));
    }
    write(home.memory.join("login.md"), format!("SMTP_PASS={SECRET}\n"));
}

fn syncing(home: &Home, remote: Remote, other: Home) -> Step {
    other.cli(&["sync"]).ok();
    other.settle();
    Step { sync: Some((remote, other)), ..command(home, &["sync"]) }
}

fn changing_both(home: &Home) -> Step {
    let (remote, other) = connect(home);
    home.cli(&["remember", PURGED]).ok();
    home.session().user(PURGED);
    [home, &other].into_iter().for_each(|machine| drop(machine.cli(&["sync"]).ok()));
    add_news(home, &other);
    home.cli(&["rules", "off", &home.id_of(LINKED)]).ok();
    other.cli(&["forget", &other.id_of(REPLACED)]).ok();
    other.cli(&["forget", &other.id_of(PURGED), "--purge", "--yes"]).ok();
    write(home.memory.join("exports.md"), format!("{DETAIL}\n\n{OUR_LINE}\n"));
    write(other.memory.join("exports.md"), format!("{THEIR_LINE}\n\n{DETAIL}\n"));
    syncing(home, remote, other)
}

fn has_all_changes(home: &Home, outcome: &Outcome) {
    let (remote, _) = outcome.step.sync.as_ref().unwrap();
    for machine in converged(home, outcome) {
        assert_has_once(machine, &[KEPT, LINKED]);
        assert_eq!(archive(machine).matches(REPLACED).count(), 1, "{}", archive(machine));
        assert_eq!(triggers(machine), ["make deploy: on", "make exports: off", "make invoices: on"]);
        assert_eq!(
            read(machine.memory.join("exports.md")),
            format!("{THEIR_LINE}\n\n{DETAIL}\n\n{OUR_LINE}\n")
        );
        assert_eq!(machine.files_holding("door code"), [] as [PathBuf; 0]);
    }
    assert!(!remote.latest().contains("door code"));
    assert!(!home.git_objects(data(home, "sync")).contains("door code"));
}

/// Syncs both machines, and checks what holds in both scenes. Returns the machines.
fn converged<'a>(home: &'a Home, outcome: &'a Outcome) -> [&'a Home; 2] {
    let (remote, other) = outcome.step.sync.as_ref().unwrap();
    for machine in [other, home, other] {
        let synced = machine.cli(&["sync"]);
        assert!(synced.code == Some(0) && synced.stderr.is_empty(), "{synced}");
    }
    assert_eq!(home.cli(&["sync", "--json"]).json()["git"]["sent"], 0);
    let objects = home.git_objects(remote.url());
    assert!(objects.contains("DB_PASSWORD=[redacted]") && objects.contains("SMTP_PASS=[redacted]"));
    assert!(!objects.contains(SECRET) && other.files_holding(SECRET).is_empty());
    for machine in [home, other] {
        assert_eq!(messages(machine, "Narwhal"), TALK);
        assert_eq!(read(machine.global_path()).matches(GLOBAL).count(), 1);
    }
    [home, other]
}

/// Asserts that MEMORY.md has just these entries, and those of `add_news`.
#[track_caller]
fn assert_has_once(machine: &Home, old: &[&str]) {
    let (memory, all) = (machine.memory_md(), [old, &[REMEMBERED, THEIRS]].concat());
    assert!(all.iter().all(|entry| memory.matches(entry).count() == 1), "{memory}");
    assert_eq!(memory.lines().filter(|line| line.starts_with("- ")).count(), all.len(), "{memory}");
}
