//! What a model learns from other agents' sessions, and when.

use chrono::{TimeDelta, Utc};
use serde_json::json;
use testkit::{Home, Task, read};

use crate::support::{Codex, LONG_REPLY, gemini, home_with};

const RULE: &str = "In all my projects, always use pnpm, never npm.";
const ENTRY: &str = "Install packages with pnpm only.";

fn learning_home(agents: &str, scope: &str) -> Home {
    let home = home_with(agents);
    let add = json!({"op": "add", "scope": scope, "kind": "feedback", "text": ENTRY, "evidence": "always use pnpm"});
    home.answer_operations(Task::Learn, json!([add]));
    home
}

#[test]
fn a_person_in_codex_sets_a_global_rule_and_codex_exec_does_not() {
    for (source, is_learnt) in [("cli", true), ("exec", false)] {
        let home = learning_home("codex", "global");
        Codex::with(&home, 1, ".codex", json!({"source": source})).user(RULE).says(LONG_REPLY).end();
        assert!(home.calls(Task::Learn)[0].input.contains(RULE));
        assert_eq!(read(home.global_path()).contains(ENTRY), is_learnt, "{source}");
    }
}

#[test]
fn codex_exec_counts_as_unattended() {
    let home = Home::new();
    home.configure("[history]\nagents = [\"codex\"]\n[learning]\nunattended = false\n");
    Codex::with(&home, 1, ".codex", json!({"source": "exec"})).user(RULE).says(LONG_REPLY).end();
    assert_eq!(home.call_count(), 0);
    Codex::new(&home, 2).user(RULE).says(LONG_REPLY).end();
    assert_eq!(home.call_count(), 1);
}

#[test]
fn a_new_gemini_session_is_learnt_from_once_and_an_earlier_one_only_by_a_backfill() {
    let home = learning_home("gemini", "project");
    gemini(&home, 1, Utc::now() - TimeDelta::days(2), "An earlier walrus.");
    gemini(&home, 2, Utc::now(), RULE);
    home.cli(&["search", "walrus"]).ok();
    for _ in 0..2 {
        home.cli(&["flush"]).ok();
        assert!(home.memory_md().contains(ENTRY) && home.calls(Task::Learn).len() == 1, "{}", home.log());
    }
    home.cli(&["config", "set", "history.agents", "codex"]).ok();
    home.cli(&["extract", "--backfill", "--yes"]).ok();
    assert_eq!(home.calls(Task::Learn).len(), 1);
    home.cli(&["config", "set", "history.agents", "gemini"]).ok();
    home.cli(&["extract", "--backfill", "--yes"]).ok();
    assert!(home.calls(Task::Learn)[1].input.contains("An earlier walrus."));
}

#[test]
fn commands_that_failed_in_codex_give_claude_code_a_lesson() {
    let home = home_with("codex");
    for number in 1..=2 {
        let error = "error: unrecognized subcommand 'yarn'";
        Codex::new(&home, number).user("Run the tests.").ran("wrap yarn test", 2, error).ran(
            "yarn test",
            0,
            "",
        );
    }
    home.cli(&["index"]).ok();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "wrap yarn lint"}});
    let held = home.session().hook("tool-guard", "PreToolUse", call).ok();
    assert!(held.contains("`yarn test` worked instead"), "{held}");
}
