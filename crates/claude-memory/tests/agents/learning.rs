//! What a model learns from other agents' sessions, and when.

use chrono::{TimeDelta, Utc};
use serde_json::json;
use testkit::{Home, Task, read, wait_for_later_file_time};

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

fn set(home: &Home, key: &str, value: &str) {
    wait_for_later_file_time();
    home.cli(&["config", "set", key, value]).ok();
}

fn was_sent(home: &Home, task: Task, words: &str) -> bool {
    home.calls(task).iter().any(|call| call.input.contains(words))
}

#[test]
fn what_is_said_while_an_agent_is_off_waits_for_a_backfill() {
    let home = learning_home("codex,gemini", "project");
    let known = Codex::new(&home, 1);
    known.user("The first words.").says(LONG_REPLY).end();
    // A worker that is still reading has the settings from before.
    home.settle();
    set(&home, "history.agents", "");
    known.user("A walrus in a known session.").says("A narwhal.");
    let new = Codex::new(&home, 2);
    new.user("A walrus in a new session.").says(LONG_REPLY);
    gemini(&home, 1, Utc::now(), "A walrus in Gemini.");
    set(&home, "history.agents", "codex,gemini");
    home.cli(&["search", "walrus"]).ok();
    known.user("Yes, do that.").says(LONG_REPLY).hook("capture-learnings", "PreCompact", json!({}));
    known.end();
    new.user(RULE).says(LONG_REPLY).end();
    assert!(was_sent(&home, Task::Learn, RULE));
    for task in [Task::Learn, Task::Notes] {
        assert!(was_sent(&home, task, "Yes, do that."));
        assert!(!was_sent(&home, task, "walrus") && !was_sent(&home, task, "narwhal"));
    }
    home.cli(&["extract", "--backfill", "--yes"]).ok();
    for words in ["in a known session", "in a new session", "in Gemini."] {
        assert!(was_sent(&home, Task::Learn, words), "{words}");
    }
}

#[test]
fn a_change_of_another_setting_does_not_hide_a_new_gemini_session() {
    let home = learning_home("gemini", "project");
    gemini(&home, 1, Utc::now(), RULE);
    set(&home, "history.keep_days", "400");
    home.cli(&["flush"]).ok();
    assert!(was_sent(&home, Task::Learn, RULE));
}

#[test]
fn with_the_variable_alone_a_codex_session_is_learnt_from_its_start() {
    let home = learning_home("", "project");
    home.set("MEMCORE_HISTORY_AGENTS", "codex");
    let (codex, away) = (Codex::new(&home, 1), home.keep_worker_away());
    codex.start("startup");
    codex.user(RULE).says(LONG_REPLY);
    drop(away);
    codex.end();
    assert!(was_sent(&home, Task::Learn, RULE));
}
