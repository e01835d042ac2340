//! The off switches, and what must never be kept.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task};

use crate::{ENTRY, RULE, add, learning_home};

const NOWHERE: [PathBuf; 0] = [];

#[test]
fn the_opt_out_line_withdraws_what_was_taken_and_compaction_survival_goes_on() {
    let home = Home::new();
    home.write_memory_md("- Old fact.\n");
    let operations = json!([add("project", ENTRY, "always use pnpm")]);
    home.answer(
        Task::Learn,
        json!({"operations": operations, "journal": ["Moved to pnpm."], "left_off": "On pnpm."}),
    );
    home.answer(Task::Notes, json!({"goal": "Move to pnpm."}));
    let mut session = home.session();
    session.exchange(RULE).exchange("What does SKIP_MEMORY_EXTRACTION do?").pre_compact();
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY));

    session.exchange("On second thought:\nSKIP_MEMORY_EXTRACTION").pre_compact();
    session.end();
    home.cli(&["flush"]).ok();
    home.settle();
    std::fs::remove_dir_all(home.root.join("model/calls")).unwrap();
    assert_eq!(home.files_holding("pnpm"), NOWHERE);
    assert_eq!(home.memory_md(), "- Old fact.\n");
    assert!(session.recharged().contains(RULE));
}

#[test]
fn an_opted_out_or_excluded_session_is_neither_sent_nor_stored() {
    let switches: [fn(&Home); 3] = [
        |home| home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1),
        |home| home.configure("[privacy]\nexcluded_projects = [\"~/shop\"]\n"),
        |home| testkit::write(home.project.join(".claude/memcore.toml"), "[privacy]\ncapture = false\n"),
    ];
    for switch_off in switches {
        let home = learning_home();
        switch_off(&home);
        let mut session = home.session();
        session.start();
        session.exchange(RULE).pre_compact();
        session.end();
        home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");
        home.cli(&["flush"]).ok();
        assert!(home.cli(&["extract"]).ok().contains("skip: "));
        assert_eq!((home.call_count(), home.files_holding("pnpm")), (0, NOWHERE.into()));
        assert!(session.recharged().contains(RULE));
    }
}

#[test]
fn learning_can_be_off_for_all_sessions_or_for_unattended_ones() {
    for (setting, attended, calls) in [("enabled", 1, 0), ("unattended", 0, 0), ("unattended", 1, 1)] {
        let home = Home::new();
        home.configure(&format!("[learning]\n{setting} = false\n"));
        home.set("CLAUDE_CODE_SESSION_ATTENDED", attended);
        home.hold_session(RULE);
        assert_eq!(home.call_count(), calls, "{setting} {attended}");
    }
}

#[test]
fn secrets_and_private_spans_reach_no_file_prompt_or_output() {
    let home = Home::new();
    let secret = "Zx81kQp27LmN04vBc93TyU56";
    let leaky = format!("key sk-ant-api03-{secret} and DB_PASSWORD={secret} <private>{secret}</private>");
    let operations = json!([{"op": "add", "text": leaky, "detail": leaky, "tags": [leaky], "evidence": "and DB_PASSWORD"}]);
    home.answer(Task::Learn, json!({"operations": operations, "journal": [leaky], "left_off": leaky}));
    home.answer(Task::Notes, json!({"goal": leaky}));
    let mut session = home.session();
    session.exchange(RULE).user(&leaky).claude(&leaky).ran(&leaky).failed("deploy", &leaky).pre_compact();
    home.cli(&["flush"]).ok();
    home.cli(&["remember", "--global", &leaky]).ok();

    assert!(home.memory_md().contains("[redacted]"));
    assert_eq!(home.files_holding(secret), NOWHERE);
    assert!(!session.recharged().contains(secret));
}

#[test]
fn a_broken_settings_file_stops_capture_until_it_is_mended() {
    let home = learning_home();
    home.configure("[privacy]\nexcluded_projects = [\"~/shop\"\n");
    home.session().exchange(RULE).end();
    assert!(home.cli(&["flush"]).failure().contains("config.toml: line "));
    assert_eq!(home.files_holding("pnpm"), NOWHERE);
    home.configure("");
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY));
}
