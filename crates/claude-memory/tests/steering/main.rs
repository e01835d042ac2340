//! Review, `edit`, `promote`, and keeping global memory out of an export or import, through the real binaries.

mod editing;
mod erasing;
mod global_memory;
mod promoting;
mod reviewing;

use serde_json::{Value, json};
use testkit::{Home, Task};

testkit::every_file_is_declared!();

const RULE: &str = "Install packages with pnpm, never with npm.";
const WORDS: &str = "No! We install packages with pnpm here, never with npm.";

fn reviewing_home() -> Home {
    let home = Home::new();
    home.cli(&["config", "set", "learning.review", "true"]).ok();
    home
}

fn add_rule() -> Value {
    json!({"op": "add", "kind": "feedback", "text": RULE, "evidence": "install packages with pnpm here",
        "trigger": {"before": "npm install"}})
}

/// Has the model answer a session with these operations, and returns the session's id.
fn learn(home: &Home, words: &str, operations: Value) -> String {
    home.answer_operations(Task::Learn, operations);
    let mut session = home.session();
    session.user("Add the package.").ran("npm install left-pad").exchange(words).end();
    home.cli(&["flush"]).ok();
    home.settle();
    session.id
}

fn proposals(home: &Home) -> Vec<Value> {
    home.cli(&["review", "--json"]).json()["proposals"].as_array().unwrap().clone()
}

#[track_caller]
fn only_proposal(home: &Home) -> String {
    let [proposal] = &proposals(home)[..] else { panic!("{:#?}", proposals(home)) };
    proposal["id"].as_str().unwrap().to_owned()
}

fn refusals(home: &Home) -> Vec<String> {
    home.cli(&["stats", "--json"]).json()["refused_operations"].as_object().unwrap().keys().cloned().collect()
}

/// Returns what Claude is told if a new session's `npm install` is held.
fn hold(home: &Home) -> Option<String> {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}});
    let output = home.session().hook("tool-guard", "PreToolUse", call);
    let answer = (!output.ok().is_empty()).then(|| output.json())?;
    answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().map(str::to_owned)
}
