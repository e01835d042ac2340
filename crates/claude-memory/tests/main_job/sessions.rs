//! Hooks, learning, the brief, recall and `doctor`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use testkit::{Home, Task, copy_folder, fixture, place_binary, program_in, read, wait_until, write};

use crate::{found, home};

const WORDS: &str = "In this repo we always use pnpm, never npm.";
const ENTRY: &str = "Install packages with pnpm only.";
const CAUSE: &str =
    "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.";

/// Returns the folder of the plugin's own files, which is the repository.
fn plugin() -> std::path::PathBuf {
    fixture("").ancestors().nth(3).unwrap().to_owned()
}

/// Lists the binaries that `hooks/hooks.json` names.
fn hooks() -> BTreeSet<String> {
    let file: Value = serde_json::from_str(&read(plugin().join("hooks/hooks.json"))).unwrap();
    let groups = file["hooks"].as_object().unwrap().values().flat_map(|groups| groups.as_array().unwrap());
    let hooks = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    hooks.map(|hook| hook["command"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()).collect()
}

/// The log tells of a hook only when it has failed.
#[track_caller]
fn assert_no_hook_failed(home: &Home) {
    home.settle();
    assert!(hooks().iter().all(|hook| !home.log().contains(&format!("{hook}:"))), "{}", home.log());
}

#[test]
fn memory_is_kept_in_the_folder_that_the_client_names() {
    let home = home();
    let project = home.project.to_str().unwrap();
    let name = project.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    assert!(name.contains("-Ann-Lee-") && name.ends_with("-tea-shop"), "{name}");
    if cfg!(windows) {
        assert_eq!((&project[1..3], &name[1..3]), (r":\", "--"));
    }
    let memory_md = home.config.join("projects").join(name).join("memory").join("MEMORY.md");
    let below = home.session_in(home.project.join("src"));
    assert!(below.start().context().contains(memory_md.to_str().unwrap()), "{}", below.start());
    home.cli(&["remember", ENTRY]).ok();
    assert!(read(memory_md).contains(ENTRY));
}

#[test]
fn a_worker_learns_after_the_hook_has_returned_and_the_next_session_is_briefed() {
    let home = home();
    let add = json!({"op": "add", "scope": "project", "kind": "feedback", "text": ENTRY, "evidence": "always use pnpm"});
    home.answer(Task::Learn, json!({"operations": [add], "left_off": "The lock file is half moved."}));
    let hold = home.hold_calls(Task::Learn);
    let mut session = home.session();
    // Running a hook waits until it has exited and its pipes are closed, as the client does.
    session.exchange(WORDS).stop();
    session.end();
    wait_until("the worker calls the model", || home.call_count() == 1);
    assert_eq!(home.memory_md(), "");
    drop(hold);
    home.settle();

    let calls = home.calls(Task::Learn);
    assert!(
        calls.len() == 1 && calls[0].input.contains(WORDS) && !calls[0].system_prompt.is_empty(),
        "{calls:?}"
    );
    assert!(home.memory_md().contains(ENTRY), "{}", home.log());
    let next = home.session();
    assert!(next.start().context().contains("The lock file is half moved."));
    let subagent = json!({"agent_id": "a1", "agent_type": "Explore"});
    assert!(next.hook("session-start", "SubagentStart", subagent).context().contains(ENTRY));
    assert_no_hook_failed(&home);
}

#[test]
fn a_compaction_keeps_the_users_words_and_the_models_notes() {
    let home = home();
    home.answer(Task::Notes, json!({"goal": "Move the shop to pnpm."}));
    let mut session = home.session();
    assert!(session.exchange(WORDS).pre_compact().context().contains("word for word"));
    home.cli(&["flush"]).ok();
    let given = session.recharged();
    assert!(given.contains(WORDS) && given.contains("Move the shop to pnpm."), "{given}");
    session.end();
    assert_no_hook_failed(&home);
}

#[test]
fn an_earlier_conversation_is_found_by_a_search_and_recalled_for_a_prompt() {
    let home = home();
    home.session().user("Run the tests.").claude("All tests pass.").user("Thanks, push it.").claude(CAUSE);
    home.session_in(home.root.join("other shop")).user("Our cron is fine.");
    home.cli(&["index"]).ok();
    assert_eq!(found(&home, "cron"), [CAUSE]);
    let prompt = json!({"prompt": "Why does the invoice export hang?"});
    assert!(home.session().hook("prompt-recall", "UserPromptSubmit", prompt).context().contains(CAUSE));
    assert_no_hook_failed(&home);
}

#[test]
fn a_slash_command_remembers_the_text_as_it_was_typed() {
    let home = home();
    let text = r#"Logs are in "C:\Café logs\" & %TEMP%, not in $HOME."#;
    let typed = json!({
        "expansion_type": "slash_command", "command_source": "plugin",
        "command_name": "memcore:remember", "command_args": text,
    });
    let result = home.session().hook("slash-command", "UserPromptExpansion", typed);
    assert!(result.context().contains(text) && home.memory_md().contains(text), "{result}");
}

#[test]
fn doctor_tries_every_hook_of_an_installed_plugin_and_misses_none() {
    let home = home();
    let installed = home.root.join("the plugin");
    for part in [".claude-plugin", "hooks"] {
        copy_folder(&plugin().join(part), &installed.join(part));
    }
    let program = |name: &str| program_in(&installed.join("bin"), name);
    hooks()
        .iter()
        .map(String::as_str)
        .chain(["claude-memory"])
        .for_each(|name| place_binary(name, &program(name)));
    let plugins =
        json!([{"id": "memcore@memcore", "scope": "user", "enabled": true, "installPath": installed}]);
    write(home.root.join("client/--version"), "2.1.358 (Claude Code)");
    write(home.root.join("client/plugin list --json"), plugins.to_string());
    home.cli(&["index"]).ok();
    let findings = |check: &str| {
        let report: Value = serde_json::from_str(&home.cli(&["doctor", "--json"]).stdout).unwrap();
        let all = report["findings"].as_array().unwrap().iter();
        let wanted = all.filter(|finding| check.split(", ").any(|check| finding["check"] == check));
        wanted.map(|finding| format!("{} {}", finding["level"], finding["detail"])).collect::<Vec<_>>()
    };
    let sound = findings("client, plugin, hooks, memory folder, state, index");
    assert!(sound.len() == 6 && sound.iter().all(|finding| finding.starts_with("\"ok\"")), "{sound:#?}");

    std::fs::remove_file(program("gc-memory")).unwrap();
    let broken = findings("hooks");
    assert!(broken.len() == 1 && broken[0].starts_with("\"problem\" \"gc-memory"), "{broken:#?}");
}
