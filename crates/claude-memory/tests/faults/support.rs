//! What these tests share beyond the test home.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Output, Session, Task, files_in, read};

pub const RULE: &str = "In this repo we always use pnpm, never npm.";
pub const ENTRY: &str = "Install packages with pnpm only.";
pub const JOURNAL_LINE: &str = "Settled on a package manager.";

/// A home whose model learns `ENTRY` from `RULE`.
pub fn learning_home() -> Home {
    let home = Home::new();
    let add = json!({"op": "add", "scope": "project", "kind": "feedback", "text": ENTRY, "evidence": "always use pnpm"});
    home.answer(Task::Learn, json!({"operations": [add], "journal": [JOURNAL_LINE]}));
    home
}

pub fn seed() -> u64 {
    std::env::var("MEMCORE_FAULT_SEED")
        .map_or(1, |seed| seed.parse().expect("MEMCORE_FAULT_SEED is a number"))
}

pub fn data(home: &Home, name: &str) -> PathBuf {
    testkit::native(home.config.join("memcore").join(name))
}

/// The texts of the messages that a search finds, sorted.
#[track_caller]
pub fn messages(home: &Home, query: &str) -> Vec<String> {
    let found = home.cli(&["search", query, "--kind", "message", "--limit", "1000", "--json"]).json();
    let hits = found["hits"].as_array().unwrap().iter();
    let mut texts: Vec<String> = hits.map(|hit| hit["text"].as_str().unwrap().to_owned()).collect();
    texts.retain(|text| text.contains(query));
    texts.sort();
    texts
}

pub fn rule_file(home: &Home) -> PathBuf {
    data(home, &format!("rules/project{}.txt", memcore::encode_path(&home.project)))
}

/// Returns the fields of the event that comes before a shell command.
pub fn before_command(line: &str) -> serde_json::Value {
    json!({"tool_name": "Bash", "tool_input": {"command": line}})
}

/// Returns what Claude is told in place of running the command, which is empty if the command passes.
#[track_caller]
pub fn held(session: &Session, line: &str) -> String {
    reason_in(&session.hook("tool-guard", "PreToolUse", before_command(line)))
}

#[track_caller]
pub fn reason_in(output: &Output) -> String {
    let answer = if output.ok().is_empty() { json!({}) } else { output.json() };
    answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default().to_owned()
}

/// Adds a session in which a command fails, and works without its first word. Two such sessions make a lesson.
pub fn fail_and_fix<'a>(home: &'a Home, arguments: &str) -> Session<'a> {
    let (mut session, error) =
        (home.session(), format!("error: unrecognized subcommand 'yarn' in {arguments}"));
    session.user("Run the tests.").failed(&format!("wrap yarn {arguments}"), &error);
    session.ran(&format!("yarn {arguments}"));
    session
}

/// Lists every vector that is on disk, sorted.
pub fn stored_vectors(home: &Home) -> Vec<Vec<u8>> {
    let mut paths = files_in(&data(home, "index/vectors"));
    paths.retain(|path| memcore::files::has_extension(path, "vectors"));
    let bytes: Vec<u8> = paths.iter().flat_map(|path| std::fs::read(path).unwrap()).collect();
    let mut vectors = Vec::from_iter(bytes.chunks(memcore::Vector::BYTES).map(<[u8]>::to_vec));
    vectors.sort();
    vectors
}

pub fn journal(home: &Home) -> String {
    files_in(&data(home, "journal")).iter().map(read).collect()
}

pub fn damaged_copies(home: &Home) -> Vec<PathBuf> {
    let is_copy = |path: &PathBuf| {
        path.to_str().is_some_and(|path| path.contains("state.damaged-") && path.ends_with(".db"))
    };
    files_in(&data(home, "")).into_iter().filter(is_copy).collect()
}

/// Overwrites the first page of a table or index with noise.
pub fn damage_table(home: &Home, table: &str) {
    let path = data(home, "state.db");
    let sql = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?";
    let (page, size): (usize, usize) = rusqlite::Connection::open(&path)
        .and_then(|database| database.query_row(sql, [table], |row| Ok((row.get(0)?, row.get(1)?))))
        .unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[(page - 1) * size..page * size].fill(0xa5);
    testkit::write(path, bytes);
}

/// Each hook with an event that it is installed for.
pub fn hooks() -> [(&'static str, &'static str, serde_json::Value); 7] {
    [
        ("session-start", "SessionStart", json!({"source": "startup"})),
        (
            "prompt-recall",
            "UserPromptSubmit",
            json!({"prompt": "Why does the walrus export hang on Mondays?"}),
        ),
        ("extract-learnings", "Stop", json!({})),
        ("capture-learnings", "PreCompact", json!({"trigger": "auto"})),
        ("recharge-inject", "SessionStart", json!({"source": "compact"})),
        ("tool-guard", "PreToolUse", before_command("make")),
        ("gc-memory", "SessionEnd", json!({"reason": "other"})),
    ]
}
