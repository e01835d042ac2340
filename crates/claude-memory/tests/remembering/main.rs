//! Remembering between sessions and across compactions, through the real binaries.

mod accounts;
mod authors;
mod compaction;
mod evidence;
mod failures;
mod learning;
mod privacy;
mod repeats;
mod rereading;
mod scheduling;

use serde_json::{Value, json};
use testkit::{Home, Task};

testkit::every_file_is_declared!();

const RULE: &str = "In this repo we always use pnpm, never npm.";
const ENTRY: &str = "Install packages with pnpm only.";

fn add(scope: &str, text: &str, evidence: &str) -> Value {
    json!({"op": "add", "scope": scope, "kind": "feedback", "text": text, "evidence": evidence})
}

/// A home whose model learns `ENTRY` from `RULE`.
fn learning_home() -> Home {
    let home = Home::new();
    home.answer_operations(Task::Learn, json!([add("project", ENTRY, "always use pnpm")]));
    home
}

fn stats(home: &Home) -> Value {
    home.cli(&["stats", "--json"]).json()
}
