//! Gives the history's entries triggers of every kind, and makes the calls that `tool-guard` is timed on.

use anyhow::{Context, Result, ensure};
use memcore::SessionId;
use serde_json::{Value, json};

use crate::home::Home;

const COUNT: usize = 200;
const KINDS: usize = 5;
/// No rule holds these, but each names a program that some rule is about, so the line has to be parsed.
pub const USUAL: [&str; 3] = [
    "cd web && git status --short | head -20",
    "make test0 2>&1 | tail -30",
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix the cart\n\nThe total was wrong.\nEOF\n)\"",
];

pub fn write(home: &Home) -> Result<()> {
    let shown: Value = serde_json::from_str(&home.cli(&["show", "project", "--json"])?)?;
    let entries = shown["files"][0]["entries"].as_array().context("there is no MEMORY.md")?;
    for (number, entry) in entries.iter().cycle().take(COUNT).enumerate() {
        let (option, value, exception, unless) = match number % KINDS {
            0 => ("--before", format!("git task{number}"), "--unless-ran", format!("make test{number}")),
            1 => ("--before", format!("npm run task{number}"), "--unless-has", "--dry-run".into()),
            2 => ("--before-edit", format!("src/part{number}/**"), "--unless-edited", "CHANGELOG.md".into()),
            3 => ("--before-tool", format!("mcp__server__tool{number}"), "--unless-has", "draft".into()),
            _ => ("--before-finish", format!("lib/part{number}/*.rs"), "--unless-ran", "cargo clippy".into()),
        };
        let id = entry["id"].as_str().unwrap_or_default();
        home.cli(&["rules", "set", id, "--json", option, &value, exception, &unless])?;
    }
    let listed: Value = serde_json::from_str(&home.cli(&["rules", "--json"])?)?;
    ensure!(listed["rules"].as_array().map_or(0, Vec::len) >= COUNT.min(entries.len()), "rules are missing");
    Ok(())
}

/// Returns a line that a rule holds.
pub fn held(run: usize) -> String {
    format!("npm run task{} 2>&1 | tail", run * KINDS % COUNT + 1)
}

pub fn payload(home: &Home, session: &SessionId, line: &str) -> String {
    let payload = home.payload(session, "PreToolUse", ("tool_input", json!({"command": line})));
    payload.replacen('{', r#"{"tool_name":"Bash","#, 1)
}
