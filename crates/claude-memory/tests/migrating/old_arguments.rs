//! The hook binaries, run as the scripts that they replace were.

use std::process::Stdio;

use serde_json::json;
use testkit::{Home, Output, Task, read, write};

use crate::support::{FAILED_SESSION, SESSION, legacy_home, shows};

fn run(home: &Home, binary: &str, arguments: &[&str]) -> Output {
    home.run(home.command(binary).args(arguments), b"")
}

fn transcript(home: &Home) -> String {
    home.memory.with_file_name(format!("{SESSION}.jsonl")).to_str().unwrap().to_owned()
}

#[test]
fn recharge_inject_prints_the_named_sessions_memory() {
    let home = legacy_home();
    shows!(run(&home, "recharge-inject", &[SESSION]), @r"
    === SESSION MEMORY (extracted before compaction) ===
    A record of this session so far, not a new request. Lists run from oldest to newest, and where two items disagree the later one holds.

    ### Session Goal
    Move the invoice export from cron to a queue worker.

    ### Key Decisions Made
    - **Postgres job table**: jobs survive restarts and no new service is needed.

    ### Current State
    - `src/export/worker.rs` is written; not deployed.

    ### Important Context
    - Do not add Redis.

    ### User Preferences (this session)
    - Short answers.

    ### The user's own words
    - Move the invoice export off cron. No Redis.
    Said after the notes above were written:
    - Keep batches under 500 rows.

    ### How Claude's last reply ended
    - Batch size is now 500 and the tests pass.
    === END SESSION MEMORY ===
    ");
    assert_eq!(run(&home, "recharge-inject", &[FAILED_SESSION]).to_string(), "");
    assert!(!home.config.join("memcore").exists());
}

#[test]
fn recharge_inject_exits_0_on_bad_input() {
    let home = legacy_home();
    for arguments in [&["../../x"][..], &[&SESSION.to_uppercase()], &[SESSION, "more"]] {
        let output = run(&home, "recharge-inject", arguments);
        assert!(output.ok().is_empty() && output.stderr.starts_with("recharge-inject: "), "{output}");
    }
}

#[test]
fn capture_learnings_has_written_the_notes_when_it_returns() {
    let home = legacy_home();
    let elsewhere = home.config.join("saved/copy.jsonl");
    write(&elsewhere, read(transcript(&home)));
    std::fs::remove_file(transcript(&home)).unwrap();
    home.answer(Task::Notes, json!({"goal": "Ship the worker."}));
    assert_eq!(run(&home, "capture-learnings", &[SESSION, elsewhere.to_str().unwrap()]).to_string(), "");
    let notes = read(home.config.join(format!("session-memories/{SESSION}.md")));
    assert!(notes.contains("Ship the worker.") && notes.contains("LastLine: 4 "), "{notes}");
    assert_eq!(home.calls(Task::Notes).len(), 1);
}

#[test]
fn capture_learnings_exits_0_and_keeps_the_notes_when_the_model_fails() {
    let home = legacy_home();
    home.fail_like("529");
    let notes = home.config.join(format!("session-memories/{SESSION}.md"));
    let before = read(&notes);
    let output = run(&home, "capture-learnings", &[SESSION, &transcript(&home)]);
    assert!(output.ok().is_empty() && output.stderr.starts_with("capture-learnings: "), "{output}");
    assert_eq!(read(&notes), before);
}

#[test]
fn capture_learnings_exits_1_on_bad_input() {
    let home = legacy_home();
    write(home.project.join("outside.jsonl"), "{}\n");
    let (real, missing) = (transcript(&home), transcript(&home) + ".gone");
    let cases = [&["latest", &real][..], &[SESSION], &[SESSION, "outside.jsonl"], &[SESSION, &missing]];
    shows!(cases.map(|arguments| run(&home, "capture-learnings", arguments).to_string()).concat(), @r#"
    --- stderr
    capture-learnings: "latest" is not a session id. `claude-memory sessions` lists the ids.
    --- exit 1
    --- stderr
    capture-learnings: usage: capture-learnings [SESSION TRANSCRIPT]. With no arguments it reads a hook's JSON from standard input.
    --- exit 1
    --- stderr
    capture-learnings: ~/shop/outside.jsonl is outside ~/.claude. Only transcripts inside Claude Code's folder are read.
    --- exit 1
    --- stderr
    capture-learnings: there is no transcript at ~/.claude/projects/-HOME-shop/3f2b8c1e-7a45-4d09-9b6e-2c51d0a7e814.jsonl.gone. Give a .jsonl file from Claude Code's projects folder.
    --- exit 1
    "#);
    assert!(!home.config.join("memcore").exists());
}

#[test]
fn capture_learnings_respects_an_opt_out() {
    let home = legacy_home();
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    assert!(
        run(&home, "capture-learnings", &[SESSION, &transcript(&home)]).stderr.contains("nothing was stored")
    );
    assert!(!home.config.join("memcore").exists());
}

#[test]
fn gc_memory_is_the_gc_command_when_it_is_run_by_hand() {
    let home = Home::new();
    let twice = "- Amounts are stored as integer cents.\n".repeat(2);
    home.write_memory_md(&twice);
    let mut elsewhere = home.command("gc-memory");
    let dry_run = home.run(elsewhere.current_dir(&home.root).args(["--dry-run", "shop"]), b"");
    assert!(dry_run.ok().contains("This was a dry run") && home.memory_md() == twice, "{dry_run}");
    assert!(run(&home, "gc-memory", &["nowhere"]).failure().contains("nowhere is not a folder"));

    let bare = || {
        let mut command = home.command("gc-memory");
        command.stdin(Stdio::null());
        command
    };
    let as_hook = testkit::run(bare().env("CLAUDE_PROJECT_DIR", &home.project));
    assert!(as_hook.ok().is_empty() && home.memory_md() == twice);
    testkit::run(&mut bare()).ok();
    assert_eq!(home.memory_md(), "- Amounts are stored as integer cents.\n");
}
