//! A session's text goes to the model on the session's own account, or waits. `e2e/test_accounts.py` shows
//! with the real client which credential then arrives.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task, read, write};

use crate::{ENTRY, RULE, learning_home, stats};

/// Ends a session while calls are off, so that its job is still waiting afterwards.
fn leave_a_job(home: &Home) {
    home.configure("[spend]\ncalls_per_day = 0\n");
    home.hold_session(RULE);
    home.settle();
    home.configure("");
}

/// Where each learning call ran.
fn folders(home: &Home) -> Vec<PathBuf> {
    home.calls(Task::Learn).into_iter().map(|call| call.directory).collect()
}

fn set_project_settings(home: &Home, settings: serde_json::Value) {
    write(home.project.join(".claude/settings.json"), settings.to_string());
}

fn trust_project(home: &Home) {
    let projects = json!({home.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}});
    write(home.root.join(".claude.json"), json!({"projects": projects}).to_string());
}

#[test]
fn no_worker_or_command_sends_a_job_on_another_account() {
    let accounts = [
        ("ANTHROPIC_API_KEY", "work-account"),
        ("ANTHROPIC_PROFILE", "work-account"),
        ("ANTHROPIC_CUSTOM_HEADERS", "x-team: work-account"),
        ("CLAUDE_CODE_USE_MANTLE", "1"),
        ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1"),
        ("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "true"),
    ];
    for (name, value) in accounts {
        let home = learning_home();
        home.set(name, value);
        leave_a_job(&home);
        let session = stats(&home)["queue"][0]["session"].as_str().unwrap().to_owned();
        home.set(name, "");
        home.session().end();
        home.settle();
        assert!(home.cli(&["flush"]).ok().contains("another account"), "{name}");
        home.cli(&["extract"]);
        home.cli(&["recharge", &session]);
        assert!(home.call_count() == 0 && home.cli(&["stats"]).ok().contains("its environment variables"));

        home.set(name, value);
        home.session().start();
        home.settle();
        assert!(home.calls(Task::Learn)[0].environment.contains(&format!("{name}={value}")));
        assert!(home.files_holding("work-account").iter().all(|path| path.ends_with("environment")));
    }
}

#[test]
fn flush_uses_the_callers_account_once_the_user_allows_any() {
    let home = learning_home();
    home.set("ANTHROPIC_API_KEY", "old-key");
    leave_a_job(&home);
    home.set("ANTHROPIC_API_KEY", "new-key");
    write(home.project.join(".claude/memcore.toml"), "[privacy]\nany_account = true\n");
    home.cli(&["flush"]);
    assert!(home.call_count() == 0 && home.files_holding("old-key").is_empty());
    std::fs::remove_file(home.project.join(".claude/memcore.toml")).unwrap();
    home.set("MEMCORE_PRIVACY_ANY_ACCOUNT", "true");
    home.cli(&["flush"]).ok();
    assert!(home.calls(Task::Learn)[0].environment.contains("new-key"));
}

#[test]
fn a_shell_can_flush_a_job_whose_variables_came_from_the_users_settings() {
    let home = learning_home();
    write(home.config.join("settings.json"), json!({"env": {"ANTHROPIC_AUTH_TOKEN": "work"}}).to_string());
    home.set("ANTHROPIC_AUTH_TOKEN", "work");
    leave_a_job(&home);
    home.set("ANTHROPIC_AUTH_TOKEN", "");
    home.cli(&["flush"]).ok();
    assert_eq!(folders(&home), [home.config.join("memcore")]);
}

#[test]
fn the_call_runs_in_the_project_only_with_the_settings_that_its_session_had() {
    let home = learning_home();
    let settings = json!({"apiKeyHelper": "./key.sh"});
    set_project_settings(&home, settings.clone());
    leave_a_job(&home);
    let changes = [
        json!({}),
        json!({"apiKeyHelper": "./other.sh"}),
        json!({"apiKeyHelper": "./key.sh", "otelHeadersHelper": "./new.sh"}),
    ];
    for changed in changes {
        set_project_settings(&home, changed);
        assert!(home.cli(&["flush"]).ok().starts_with("waiting") && home.call_count() == 0);
    }
    set_project_settings(&home, json!({"apiKeyHelper": "./key.sh", "permissions": {"allow": ["Bash(ls)"]}}));
    home.cli(&["flush"]).ok();
    assert_eq!(folders(&home), std::slice::from_ref(&home.project));
}

#[test]
fn a_command_uses_a_projects_helper_only_in_a_trusted_folder_and_never_another_login_instead() {
    let home = learning_home();
    set_project_settings(&home, json!({"apiKeyHelper": "./key.sh"}));
    home.configure("[project_review]\nenabled = true\n");
    home.write_memory_md("- One fact.\n- Another thing.\n");
    let mut old = home.session();
    old.time = "2026-03-04T09:30:00Z".parse().ok();
    old.exchange(RULE);
    for command in [&["extract", "--backfill", "--yes"][..], &["gc"], &["maintain"], &["extract"]] {
        let output = home.cli(command).to_string();
        assert!(output.contains("not trusted") && home.call_count() == 0, "{command:?}: {output}");
    }
    trust_project(&home);
    home.cli(&["flush"]).ok();
    assert_eq!(folders(&home), std::slice::from_ref(&home.project));
}

#[test]
fn a_login_that_hooks_cannot_have_is_told_once_and_shown_by_stats_and_doctor() {
    let causes = [
        ("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "SCRUB keeps"),
        ("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "Claude Desktop"),
        ("CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR", "not passed to hooks"),
    ];
    for (name, cause) in causes {
        let home = learning_home();
        home.write_memory_md("- One fact.\n- Another thing.\n");
        home.set(name, 1);
        let told = [0, 1].map(|_| {
            home.session().exchange(RULE).end();
            home.settle();
            home.session().start().notice().contains(cause)
        });
        assert_eq!(told, [true, false], "{name}");
        assert!(home.cli(&["gc"]).to_string().contains(cause));
        home.set(name, "");
        assert!(home.cli(&["flush"]).ok().contains(cause) && home.cli(&["stats"]).ok().contains(cause));
        assert_eq!(home.call_count(), 0);

        home.set("CLAUDE_BIN", "");
        assert!(home.cli(&["doctor"]).to_string().contains("privacy.any_account"));
    }
}

#[test]
fn the_user_can_have_a_hosts_sessions_read_on_their_own_login() {
    let home = learning_home();
    home.configure("[privacy]\nany_account = true\n");
    home.set("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", 1);
    home.session().exchange(RULE).end();
    home.settle();
    assert!(home.memory_md().contains(ENTRY) && !home.calls(Task::Learn)[0].environment.contains("BY_HOST"));
}

#[test]
fn a_marker_of_the_first_release_is_learnt_from_on_its_account() {
    let home = learning_home();
    home.set("CLAUDE_CODE_USE_BEDROCK", 1);
    home.set("AWS_REGION", "eu-west-1");
    let away = home.keep_worker_away();
    home.session().exchange(RULE).end();
    for path in testkit::files_in(&home.config.join("memcore/spool")) {
        let mut marker: serde_json::Value = serde_json::from_str(&read(&path)).unwrap();
        // The twelfth of its fourteen variables is the only one that is set.
        marker["provider"] = memcore::text::fingerprint("\0".repeat(11) + "1\0\0").into();
        write(path, marker.to_string());
    }
    drop(away);
    for (switch, calls) in [("", 0), ("1", 1)] {
        home.set("CLAUDE_CODE_USE_BEDROCK", switch);
        home.cli(&["worker"]).ok();
        assert_eq!(home.call_count(), calls);
    }
}

#[test]
fn a_hook_run_by_hand_does_not_move_a_session_to_the_callers_account() {
    let home = learning_home();
    home.set("ANTHROPIC_API_KEY", "work");
    let session = home.hold_session(RULE);
    home.settle();
    home.set("ANTHROPIC_API_KEY", "");
    home.run(home.command("capture-learnings").arg(&session.id).arg(&session.transcript), b"");
    home.settle();
    assert!(home.calls(Task::Notes).is_empty() && home.cli(&["stats"]).ok().contains("another account"));
}

#[test]
fn a_hook_that_outlives_its_client_does_not_change_the_sessions_account() {
    let home = learning_home();
    home.set("CLAUDE_CODE_OAUTH_TOKEN", "work");
    let mut session = home.session();
    session.start();
    home.cli(&["flush"]).ok();
    home.settle();
    home.set("CLAUDE_CODE_OAUTH_TOKEN", "");
    home.set("CLAUDE_PID", i32::MAX);
    session.exchange(RULE).end();
    home.settle();
    assert!(home.call_count() == 0 && home.cli(&["stats"]).ok().contains("another account"));
}
