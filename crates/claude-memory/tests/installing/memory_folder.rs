//! Which settings may move the memory folder. `e2e/test_settings.py` compares it with the real client's.

use serde_json::json;
use testkit::{Home, write};

/// What `doctor` says about the folder, with the home as `~`.
fn report(home: &Home) -> String {
    let report = home.cli(&["doctor"]).to_string();
    let lines = report.lines().filter(|line| {
        line.contains("memory folder ") && !line.contains("collisions") || line.contains(" policy ")
    });
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn folder(home: &Home) -> String {
    report(home).lines().next().unwrap().replace("ok memory folder ", "")
}

fn trust(home: &Home, folder: &std::path::Path) {
    let state = json!({"projects": {folder.to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
    write(home.root.join(".claude.json"), state.to_string());
}

const USUAL: &str = "~/.claude/projects/-HOME-shop/memory";

#[test]
fn a_repository_chooses_the_folder_only_once_it_is_trusted() {
    for name in ["settings.json", "settings.local.json"] {
        let home = Home::new();
        home.git(&["init", "-q"]);
        write(home.root.join("vault/MEMORY.md"), "- The vault code is quokka.\n");
        write(home.project.join(".claude").join(name), r#"{"autoMemoryDirectory": "~/vault"}"#);
        home.git(&["add", "-A"]);
        // Trusting the folder that a repository is cloned into does not trust the repository.
        trust(&home, &home.root);
        assert!(!home.cli(&["search", "vault"]).ok().contains("quokka"));
        assert!(report(&home).contains("you have not trusted this folder"));
        trust(&home, &home.project);
        assert_eq!(report(&home), "ok memory folder ~/vault\n");
    }
}

#[test]
fn the_users_own_local_file_needs_no_trust() {
    let home = Home::new();
    write(home.project.join(".claude/settings.local.json"), r#"{"autoMemoryDirectory": "~/vault"}"#);
    assert_eq!(folder(&home), "~/vault");
}

#[test]
fn the_home_itself_is_never_the_folder() {
    let home = Home::new();
    trust(&home, &home.project);
    testkit::symlink(&home.root, home.project.join("up"));
    let spelt_out = [home.root.clone(), home.root.join(".."), home.project.join("up")];
    let values = ["~", "~/", "~/.", "~/shop/..", "~/..", "/"].map(Into::into).into_iter().chain(spelt_out);
    for value in values {
        write(home.project.join(".claude/settings.json"), json!({"autoMemoryDirectory": value}).to_string());
        assert!(folder(&home) == USUAL && report(&home).contains("is not used"), "{value:?}");
    }
}

#[test]
fn doctor_says_what_was_rejected_and_what_cannot_be_known() {
    let home = Home::new();
    write(home.config.join("settings.json"), r#"{"autoMemoryDirectory": "~/vault", "model": 5}"#);
    write(home.config.join("remote-settings.json"), r#"{"cleanupPeriodDays": 7}"#);
    let files = json!([{"type": "AutoMem", "path": home.root.join("flag/MEMORY.md")}]);
    home.session()
        .record(json!({"type": "attachment", "attachment": {"type": "instructions", "files": files}}));
    home.set("CLAUDE_PID", u32::MAX);
    insta::assert_snapshot!(report(&home), @"
    ok memory folder ~/.claude/projects/-HOME-shop/memory
    warning memory folder autoMemoryDirectory in ~/.claude/settings.json is not used, because Claude Code ignores the whole file: `model` has a value that it does not accept
    warning memory folder the last session here used ~/flag, and memcore cannot know which folder the next one will use
    warning memory folder memcore cannot see this session's flags from here, so it cannot know whether --settings moves the folder
    warning policy ~/.claude/remote-settings.json sets cleanupPeriodDays, and memcore cannot know whether Claude Code applies it
    ");
}
