//! Scenes in which the worker learns from a session.

use serde_json::json;
use testkit::{Home, Task, files_in, read};

use super::base::{Outcome, REPLACED, Scene, Step, archive, command, fresh, used};
use crate::support::{ENTRY, JOURNAL_LINE, damage_table, damaged_copies, held, journal, messages};

pub const WORDS: &str =
    "In this repo we always use pnpm, never npm. Be brief everywhere. We go with Postgres.";

pub const SCENES: &[Scene] = &[
    Scene {
        name: "first run",
        writes: &["state.db", "/memory/"],
        prepare: |home| learning(fresh(home), ""),
        check: is_learnt_once,
    },
    Scene {
        name: "learning",
        writes: &["/memory/", "memcore/rules/"],
        prepare: |home| learning(used(home), ""),
        check: is_learnt_once,
    },
    Scene {
        name: "damaged database",
        writes: &["state.rescu"],
        prepare: |home| {
            let arguments = learning(used(home), "");
            damage_table(home, "calls_by_day");
            arguments
        },
        check: |home, outcome| {
            is_learnt_once(home, outcome);
            assert_eq!(damaged_copies(home).len(), 1);
        },
    },
];

/// Ends a session from which the worker will learn three entries. `settings` are TOML tables.
pub fn learning(home: &Home, settings: &str) -> Step {
    let operations = json!([
        {"op": "supersede", "entry": "e2", "text": ENTRY, "evidence": "always use pnpm",
         "trigger": {"before": "npm install"}},
        {"op": "add", "scope": "global", "kind": "feedback", "text": "Be brief.", "evidence": "Be brief everywhere"},
        {"op": "add", "scope": "project", "kind": "decision", "text": "Orders live in Postgres.",
         "why": "Reports need joins.", "evidence": "go with Postgres"},
    ]);
    home.answer(Task::Learn, json!({"operations": operations, "journal": [JOURNAL_LINE]}));
    home.answer(Task::Notes, json!({"goal": "Move to pnpm."}));
    // The worker waits for the retry of a job that a full disk has failed.
    home.configure(&format!("[retry]\nfirst_wait_seconds = 1\n{settings}"));
    let _away = home.keep_worker_away();
    let mut session = home.session();
    session.exchange(WORDS).pre_compact();
    session.end();
    command(home, &["worker"])
}

pub fn is_learnt_once(home: &Home, _: &Outcome) {
    let notes: String = files_in(&home.config.join("session-memories")).iter().map(read).collect();
    for (file, text) in [
        (home.memory_md(), ENTRY),
        (archive(home), REPLACED),
        (read(home.global_path()), "Be brief."),
        (read(home.memory.join("DECISIONS.md")), "Reports need joins."),
        (journal(home), JOURNAL_LINE),
        (notes, "Move to pnpm."),
    ] {
        assert_eq!(file.matches(text).count(), 1, "{text:?} in:\n{file}");
    }
    assert!(!home.memory_md().contains(REPLACED));
    assert_eq!(messages(home, "pnpm").len(), 1);
    assert_eq!(held(&home.session(), "npm install").matches(ENTRY).count(), 1);
}
