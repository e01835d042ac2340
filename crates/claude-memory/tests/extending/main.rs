//! Beyond one machine and one provider, through the real binaries. `e2e/` has the real memory service.

mod exporting;
mod importing;
mod maintenance;
mod providers;
mod pushed_text;
mod round_trips;
mod service;
mod skills;
mod withdrawing;

use serde_json::{Value, json};
use testkit::{Home, Task};

testkit::every_file_is_declared!();

const RULE: &str = "In this repo we always use pnpm, never npm.";
const ENTRY: &str = "Install packages with pnpm only.";
const SECRET: &str = "ghp_4Kq9Zt7Lm2Xw8Rb5Nc1Vd6Hy3Jf0Sg9Pa2Ue";
const DAY: i64 = 24 * 60 * 60;

fn learnt() -> Value {
    json!({"operations": [{"op": "add", "kind": "feedback", "text": ENTRY, "evidence": "always use pnpm"}]})
}

fn learning_home() -> Home {
    let home = Home::new();
    home.answer(Task::Learn, learnt());
    home
}

/// Returns the entry's id.
fn remember(home: &Home, text: &str) -> String {
    home.cli(&["remember", text, "--json"]).json()["lines"][0]["id"].as_str().unwrap().to_owned()
}

fn memory_hits(home: &Home, query: &str) -> Vec<Value> {
    home.cli(&["search", query, "--kind", "memory", "--json"]).json()["hits"].as_array().unwrap().clone()
}

fn recalled(home: &Home, prompt: &str) -> String {
    home.session().hook("prompt-recall", "UserPromptSubmit", json!({"prompt": prompt})).context()
}

fn set_remote(home: &Home, url: &str) {
    home.git(&["init", "-q"]);
    home.git(&["config", "remote.origin.url", url]);
}
