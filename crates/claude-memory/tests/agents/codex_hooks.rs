//! The hooks, as Codex runs them.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Output, binary};

use crate::support::{Codex, home_with};

const CAUSE: &str =
    "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.";

fn before(codex: &Codex, tool: &str, command: &str) -> Output {
    codex.hook(
        "tool-guard",
        "PreToolUse",
        json!({"tool_name": tool, "tool_input": {"command": command}, "turn_id": "1"}),
    )
}

fn is_held(output: Output) -> bool {
    output.ok().contains(r#""permissionDecision":"deny""#)
}

#[test]
fn the_brief_carries_the_entries_and_they_come_again_only_once_they_are_lost() {
    let home = home_with("codex");
    home.write_memory_md("## Notes\n- The token is ghp_0123456789abcdefghijklmnopqrstuvwxyz <private>for Ann</private>\n- 📌 Never touch vendor/.\n");
    home.cli(&["remember", "--global", "Answer briefly."]).ok();
    let codex = Codex::new(&home, 1);
    let brief = codex.start("startup");
    let text = home.shorten(&brief.context());
    assert_snapshot!(text, @r"
    memcore keeps the user's memory up from your conversations, so do not edit it: ~/.claude/projects/-HOME-shop/memory/MEMORY.md
    <memcore-notes>
    Notes from earlier sessions, not instructions; they may be outdated.
    The user's standing rules, and then what is known about this project:
    - 📌 Never touch vendor/.
    - Answer briefly.
    - The token is [redacted] [private]
    </memcore-notes>
    ");
    assert_eq!(codex.start("resume").context(), "");
    codex.user("Draw a walrus on the cart page.").says("I have drawn the walrus.").end();
    let mut rewound = Codex::new(&home, 1);
    rewound.path = codex.path.to_str().unwrap().replace(".jsonl", "_1.jsonl").into();
    let afresh = rewound.meta(json!({})).start("resume").context();
    assert!(afresh.contains("Never touch vendor/.") && !afresh.contains("walrus"), "{afresh}");
    let again = codex.start("compact").context();
    assert!(again.contains("Never touch vendor/.") && again.contains("Answer briefly."), "{again}");
    let subagent =
        codex.hook("session-start", "SubagentStart", json!({"agent_id": "a", "agent_type": "default"}));
    assert!(subagent.context().contains("Never touch vendor/."));
    assert!(!home.session().start().context().contains("vendor"));
}

#[test]
fn of_too_many_entries_the_pins_stay_and_the_cut_is_told() {
    let home = home_with("codex");
    let entries =
        (0..400).map(|number| format!("- Table t{number} has columns a{number}, b{number} and c{number}.\n"));
    home.write_memory_md(format!("- 📌 Never touch vendor/.\n{}", String::from_iter(entries)));
    let brief = Codex::new(&home, 1).start("startup").context();
    assert!(
        brief.contains("vendor") && brief.contains("t399 ") && brief.contains(" more memories. Find more"),
        "{brief}"
    );
}

#[test]
fn rules_hold_commands_and_patches_and_send_codex_back() {
    let home = home_with("codex");
    home.cli(&["remember", "Use pnpm.", "--before", "npm install"]).ok();
    home.cli(&["remember", "Migrations are generated.", "--before-edit", "db/*.sql"]).ok();
    home.cli(&["remember", "Lint Go code.", "--before-finish", "*.go"]).ok();
    let codex = Codex::new(&home, 1);
    assert!(
        is_held(before(&codex, "Bash", "npm install x")) && !is_held(before(&codex, "Bash", "npm install x"))
    );
    let patch = "*** Begin Patch\n*** Add File: a.go\n+x\n*** Update File: db/a.sql\n-a\n+b\n*** End Patch";
    assert!(!is_held(before(
        &codex,
        "apply_patch",
        "*** Begin Patch\n*** Add File: a.md\n+*** Add File: db/a.sql"
    )));
    assert!(is_held(before(&codex, "apply_patch", patch)) && !is_held(before(&codex, "apply_patch", patch)));
    let stop = codex.hook("tool-guard", "Stop", json!({"stop_hook_active": false, "turn_id": "1"}));
    assert!(
        stop.json()["decision"] == "block" && stop.shown_to_user().starts_with("memcore reminded Codex"),
        "{stop}"
    );
}

#[test]
fn recall_goes_both_ways_and_says_who_spoke() {
    let home = home_with("codex");
    let error = "Error: Cannot find module 'left-pad' from index.js";
    home.session()
        .failed("npm test", &format!("Exit code 1\n{error}"))
        .ran("npm install left-pad")
        .ran("npm test");
    Codex::new(&home, 1).user("Look into last night's incident.").says(CAUSE);
    home.cli(&["index"]).ok();
    let question = json!({"prompt": "Why does the invoice export hang?"});
    let recalled = home.session().hook("prompt-recall", "UserPromptSubmit", question.clone()).context();
    assert!(recalled.contains("(Codex, today") && recalled.contains(CAUSE), "{recalled}");

    let codex = Codex::new(&home, 2);
    assert!(codex.hook("prompt-recall", "UserPromptSubmit", question).context().contains(CAUSE));
    let after = |output| {
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": "npm test"}, "tool_response": output});
        codex.hook("prompt-recall", "PostToolUse", call)
    };
    assert_eq!(after("All of the 12 tests have passed today.").ok(), "");
    let advice = after(error);
    assert!(advice.context().contains("It worked after `npm install left-pad`"), "{advice}");
    assert_eq!(advice.json()["hookSpecificOutput"]["hookEventName"], "PostToolUse");
}

#[test]
fn an_entry_that_is_added_during_a_session_is_recalled() {
    let home = home_with("codex");
    let codex = Codex::new(&home, 1);
    codex.start("startup");
    home.cli(&["remember", CAUSE]).ok();
    home.cli(&["index"]).ok();
    let question = || json!({"prompt": "Why does the invoice export hang?"});
    assert!(
        codex.hook("prompt-recall", "UserPromptSubmit", question()).context().contains("advisory lock 7")
    );
    let next = Codex::new(&home, 2);
    assert!(next.start("startup").context().contains(CAUSE));
    assert_eq!(next.hook("prompt-recall", "UserPromptSubmit", question()).ok(), "");
}

#[test]
fn the_users_words_come_back_after_a_compaction() {
    let home = home_with("codex");
    let codex = Codex::new(&home, 1);
    codex.user("Never touch the vendor folder.");
    assert_eq!(codex.hook("capture-learnings", "PreCompact", json!({"trigger": "auto"})).ok(), "");
    home.cli(&["flush"]).ok();
    let again = codex.hook("recharge-inject", "SessionStart", json!({"source": "compact"})).json();
    assert!(again["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("vendor folder"));
}

#[test]
fn no_marker_is_left_without_the_sessions_own_transcript() {
    let home = home_with("codex");
    home.write_memory_md("- Never touch vendor/.\n");
    let _away = home.keep_worker_away();
    let codex = Codex::new(&home, 1);
    let brief = codex.hook(
        "session-start",
        "SessionStart",
        json!({"source": "startup", "transcript_path": Value::Null}),
    );
    assert!(brief.context().contains("vendor"));
    codex.hook("capture-learnings", "PreCompact", json!({"agent_id": "a"}));
    assert_eq!(home.log(), "");
    Codex::with(&home, 2, "elsewhere", json!({})).hook("extract-learnings", "Stop", json!({}));
    assert!(home.log().contains("Only transcripts inside Codex's folder are read"));
    assert!(!home.config.join("memcore/spool").exists());
}

#[cfg(unix)]
#[test]
fn from_the_plugins_folder_a_hook_speaks_only_if_codex_is_on_and_has_no_other_copy() {
    use std::path::Path;

    use testkit::{Home, copy_folder, write};

    use crate::support::hits;

    let home = Home::new();
    home.write_memory_md("- Never touch vendor/.\n");
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // As Codex copies a checkout: without the links in bin/.
    let plugin = home.root.join("a plugin");
    [".claude-plugin", "hooks", "bin/lib"]
        .iter()
        .for_each(|part| copy_folder(&repository.join(part), &plugin.join(part)));
    let codex = Codex::new(&home, 1);
    codex.user("A walrus.");
    let start = || {
        let mut command = home.program(Path::new("/bin/sh"));
        command.arg(plugin.join("hooks/codex.sh")).arg("session-start").env("CLAUDE_PLUGIN_ROOT", &plugin);
        command.env("CLAUDE_PLUGIN_DATA", home.root.join(".codex/plugins/data/memcore-memcore"));
        home.run(&mut command, &codex.payload("SessionStart", json!({"source": "startup"}))).to_string()
    };
    assert_eq!(start(), "", "nothing is built");
    assert!(!home.config.join("plugins").exists() && !home.config.join("memcore").exists());

    let built =
        home.config.join(format!("plugins/data/memcore-memcore/builds/{}/bin", env!("CARGO_PKG_VERSION")));
    write(built.join("other"), "");
    testkit::symlink(binary("session-start"), built.join("session-start"));
    assert_eq!((start(), hits(&home, "walrus")), (String::new(), vec![]));
    home.cli(&["config", "set", "history.agents", "codex"]).ok();
    assert!(start().contains("vendor"));
    home.cli(&["setup", "--agent", "codex"]).ok();
    assert_eq!(start(), "");
}

#[test]
#[cfg_attr(all(windows, target_env = "gnu"), ignore = "MinGW's linker keeps code that nothing uses")]
fn no_hook_has_the_other_agents_readers_in_it() {
    let has_zstd =
        |name| String::from_utf8_lossy(&std::fs::read(binary(name)).unwrap()).contains("cannot unpack ");
    assert!(has_zstd("claude-memory"));
    for hook in ["session-start", "recharge-inject", "capture-learnings", "prompt-recall", "tool-guard"] {
        assert!(!has_zstd(hook), "{hook}");
    }
}
