use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Task, make_read_only, read, write};

use crate::support::Installed;

fn with_memory() -> Installed {
    let installed = Installed::new();
    installed.cli(&["remember", "Tabs, not spaces."]).ok();
    installed.cli(&["remember", "--global", "Answer briefly."]).ok();
    installed
}

#[cfg(unix)]
#[test]
fn it_takes_back_what_was_added_and_keeps_the_memory() {
    let installed = with_memory();
    let own = r#"{"zeta":1,"permissions":{"allow":["Read(~/.claude/rules/global-memory.md)"]},"alpha":2}"#;
    write(installed.settings(), own);
    write(installed.home.config.join("plugins/data/memcore-inline/builds/1.0.0/build.log"), "");
    installed.cli(&["setup", "--yes"]).ok();
    assert_snapshot!(installed.cli(&["uninstall"]), @r"
    Removed the plugin memcore@memcore
    Removed the marketplace memcore
    Removed the permission Read(~/.claude/memory/global-archive.md)
    Removed the permission Bash(claude-memory remember --global *)
    Removed the permission Bash(claude-memory search *)
    Removed the permission Bash(claude-memory sessions *)
    Removed the permission Bash(claude-memory expand *)
    Removed the permission Bash(claude-memory show *)
    Removed the permission Bash(claude-memory why *)
    Removed the permission Bash(claude-memory history *)
    Removed the permission Bash(claude-memory decisions *)
    Removed the permission Bash(claude-memory brief *)
    Removed the permission Bash(claude-memory preferences *)
    Removed the permission Bash(claude-memory stats *)
    Removed the permission Bash(claude-memory log *)
    Removed the permission Bash(claude-memory rules)
    Removed the permission Bash(claude-memory rules test *)
    Removed the permission Skill(memcore:memory-recall)
    Removed ~/.local/bin/claude-memory
    Removed ~/.local/share/memcore/plugin
    Removed ~/.claude/plugins/data/memcore-inline
    Your memory is kept, in ~/.claude/memcore, ~/.claude/rules/global-memory.md, ~/.claude/projects.
    Restart any open Claude Code session, which would still call the hooks.
    ");
    assert_eq!(read(installed.settings()), own);
    assert!(!installed.link().is_symlink() && !installed.home.root.join(".local/share/memcore").exists());
    let shown = installed.cli(&["show"]).ok();
    assert!(shown.contains("Tabs") && shown.contains("briefly"));

    installed.client_says("plugin list --json", "[]");
    installed.client_says("plugin marketplace list --json", "[]");
    assert!(installed.cli(&["uninstall"]).ok().starts_with("There was nothing to remove."));
}

#[test]
fn a_settings_file_that_we_made_goes_unless_it_has_gained_settings() {
    let installed = Installed::new();
    installed.cli(&["setup", "--permissions"]).ok();
    installed.cli(&["uninstall"]).ok();
    assert!(!installed.settings().exists());

    installed.cli(&["setup", "--permissions"]).ok();
    let mut settings: Value = serde_json::from_str(&read(installed.settings())).unwrap();
    (settings["zeta"], settings["alpha"]) = (json!(1), json!(2));
    write(installed.settings(), settings.to_string());
    installed.cli(&["uninstall"]).ok();
    assert_eq!(read(installed.settings()), "{\n  \"zeta\": 1,\n  \"alpha\": 2\n}");
}

#[test]
fn a_purge_asks_first_and_leaves_the_clients_own_memory_and_the_users_files() {
    let installed = with_memory();
    let home = &installed.home;
    let own_files =
        [home.config.join("rules/style.md"), installed.link(), installed.plugin.join("install.sh")];
    own_files.iter().for_each(|path| write(path, "Mine."));
    assert!(installed.cli(&["uninstall", "--purge"]).failure().contains("nothing was removed"));
    assert_eq!(read(home.root.join("client/calls")), "");

    assert_snapshot!(installed.cli(&["uninstall", "--purge", "--yes"]), @"
    Removed the plugin memcore@memcore
    Removed the marketplace memcore
    Removed ~/.claude/memcore
    Removed ~/.claude/rules/global-memory.md
    The memory folders in ~/.claude/projects are Claude Code's own, and are kept.
    Restart any open Claude Code session, which would still call the hooks.
    ");
    assert!(home.files_holding("briefly").is_empty() && home.memory_md().contains("Tabs"));
    assert_eq!(own_files.map(read), ["Mine."; 3]);
}

#[test]
fn invalid_or_read_only_settings_stop_it_before_anything_goes() {
    for (text, cause) in [("{", "is invalid"), ("{}", "is read-only")] {
        let installed = Installed::new();
        write(installed.settings(), text);
        make_read_only(installed.settings());
        assert!(installed.cli(&["uninstall"]).failure().contains(cause));
        assert!(read(installed.settings()) == text && installed.plugin.exists());
        assert_eq!(read(installed.home.root.join("client/calls")), "");
    }
}

#[test]
fn a_waiting_worker_leaves_without_a_call() {
    let installed = Installed::new();
    let mut session = installed.home.session();
    session.exchange("We always use pnpm.").stop();
    testkit::wait_until("the worker waits", || {
        installed.home.config.join("memcore/cache/work-waiting").exists()
    });
    installed.cli(&["uninstall"]).ok();
    installed.home.settle();
    assert_eq!(installed.home.call_count(), 0);
}

#[test]
fn a_purge_outlasts_a_call_that_is_under_way() {
    let installed = Installed::new();
    let home = &installed.home;
    let operation = json!({"op": "add", "scope": "global", "kind": "feedback", "text": "Use pnpm.", "evidence": "always use pnpm"});
    home.answer_operations(Task::Learn, json!([operation]));
    let hold = home.hold_calls(Task::Learn);
    home.session().exchange("We always use pnpm.").end();
    testkit::wait_until("the model is called", || home.call_count() == 1);
    let mut purge =
        testkit::Process::start(home.command("claude-memory").args(["uninstall", "--purge", "--yes"]));
    testkit::wait_until("the worker is told to leave", || {
        let is_of_worker = |lock: &std::path::PathBuf| lock.to_str().unwrap().contains("worker-");
        !testkit::files_in(&home.config.join("memcore/locks")).iter().any(is_of_worker)
    });
    drop(hold);
    purge.finish().ok();
    home.settle();
    assert!(!home.global_path().exists() && !home.config.join("memcore").exists());
}
