//! Rules and lessons that hold a tool call, through the real binaries.

mod commands;
mod faults;
mod finishing;
mod following;
mod holding;
mod learning;
mod lessons;
mod subagents;

use std::path::PathBuf;

use serde_json::{Value, json};
use testkit::{Home, Output, Session};

testkit::every_file_is_declared!();

const RULE: &str = "Install packages with pnpm, never with npm.";

/// A home with `RULE`, which holds `npm install`.
fn home_with_rule() -> Home {
    let home = Home::new();
    home.cli(&["remember", RULE, "--before", "npm install"]).ok();
    home
}

fn before_tool(session: &Session, tool: &str, input: Value) -> Output {
    session.hook("tool-guard", "PreToolUse", json!({"tool_name": tool, "tool_input": input}))
}

fn before_command(session: &Session, line: &str) -> Output {
    before_tool(session, "Bash", json!({"command": line}))
}

fn before_edit(session: &Session, path: &str, text: &str) -> Output {
    before_tool(session, "Write", json!({"file_path": session.path_of(path), "content": text}))
}

/// Returns what Claude is told in place of the call's result, if the call is held.
#[track_caller]
fn reason(output: Output) -> Option<String> {
    let decision =
        Some(output.ok()).filter(|json| !json.is_empty()).map(|_| output.json()["hookSpecificOutput"].take());
    let decision = decision.filter(|decision| !decision.is_null())?;
    assert_eq!(decision["permissionDecision"], "deny", "a hook grants nothing");
    Some(decision["permissionDecisionReason"].as_str().unwrap().to_owned())
}

#[track_caller]
fn holds(session: &Session, line: &str) -> bool {
    reason(before_command(session, line)).is_some()
}

fn rules(home: &Home) -> Vec<Value> {
    home.cli(&["rules", "--json"]).json()["rules"].as_array().unwrap().clone()
}

fn rule_file(home: &Home) -> PathBuf {
    testkit::native(
        home.config.join(format!("memcore/rules/project{}.txt", memcore::encode_path(&home.project))),
    )
}
