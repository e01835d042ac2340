//! Rules that hold a tool call.

use serde_json::{Value, json};
use testkit::Session;

use crate::home;

/// Returns what Claude is told in place of the call's result, which is empty if the call passes.
#[track_caller]
fn held_with(session: &Session, tool: &str, input: Value) -> String {
    let output = session.hook("tool-guard", "PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    if output.stdout.is_empty() {
        return String::new();
    }
    let answer = &output.json()["hookSpecificOutput"];
    assert_eq!(answer["permissionDecision"], "deny");
    answer["permissionDecisionReason"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_is_held_once() {
    let home = home();
    home.cli(&["remember", "Install with pnpm.", "--before", "npm install"]).ok();
    let session = home.session();
    let run = |line: &str| held_with(&session, "Bash", json!({"command": line}));
    assert_eq!(run("pnpm install"), "");
    assert!(run("cd web && npm install left-pad").contains("Install with pnpm."));
    assert_eq!(run("cd web && npm install left-pad"), "");
}

#[test]
fn an_edit_is_held_by_a_glob_from_the_projects_root() {
    let home = home();
    home.cli(&["remember", "These are generated.", "--before-edit", "src/gen/**/*.ts"]).ok();
    let session = home.session();
    let edit =
        |file: &str| held_with(&session, "Write", json!({"file_path": session.path_of(file), "content": ""}));
    assert_eq!([edit("src/api.ts"), edit("src/gen/api.md"), edit("../src/gen/api.ts")], ["", "", ""]);
    assert!(edit("src/gen/new types/api.ts").contains("These are generated."));
}
