use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Task, files_in, read, write};

use crate::support::{HELP, Installed, VERSION};

fn healthy() -> Installed {
    let installed = Installed::new();
    installed.cli(&["index"]).ok();
    installed
}

/// The report without the lines that are fine.
fn trouble(installed: &Installed) -> String {
    let report = installed.cli(&["doctor"]).to_string();
    report
        .lines()
        .filter(|line| !line.starts_with("ok"))
        .map(|line| line.trim_start().to_owned() + "\n")
        .collect()
}

fn finding(installed: &Installed, check: &str) -> Value {
    let report: Value = serde_json::from_str(&installed.cli(&["doctor", "--json"]).stdout).unwrap();
    report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == check).unwrap().clone()
}

#[test]
fn a_healthy_installation_passes_and_the_trial_leaves_nothing() {
    let installed = healthy();
    installed.home.set(testkit::TEMPORARY_FOLDER_VARIABLE, installed.home.root.display());
    let platform = format!("{VERSION} on {} {}", std::env::consts::OS, std::env::consts::ARCH);
    assert_snapshot!(installed.cli(&["doctor"]).to_string().replace(&platform, "VERSION"), @"
    ok      memcore       VERSION
    ok      client        Claude Code 2.1.358
    ok      client flags  Claude Code has every flag that model calls need
    ok      billing       model calls count against your subscription's limits
    ok      plugin        memcore@memcore, in ~/.local/share/memcore/plugin
    ok      hooks         ran 13 hooks in a scratch home
    ok      config        valid
    ok      memory folder ~/.claude/projects/-HOME-shop/memory
    ok      auto memory   on
    ok      load limit    0 of 200 lines, 0 of 25000 characters
    ok      other tools   no other memory tool is active
    ok      collisions    no other project has this memory folder
    ok      queue         empty
    ok      set aside     no jobs
    ok      spend         $0.00 of $2.00 and 0 of 60 calls today
    ok      state         state.db is healthy
    ok      index         0 items
    ok      meaning       search uses words only. `~/.local/share/memcore/plugin/bin/claude-memory setup --semantic` adds search by meaning and downloads 182 MB
    ");
    installed.home.settle();
    assert!(installed.home.files_holding("linter").is_empty() && installed.home.call_count() == 0);
    assert!(
        files_in(&installed.home.root).iter().all(|path| !path.to_str().unwrap().contains("memcore-doctor"))
    );
    assert_eq!(installed.cli(&["doctor", "--json"]).json()["healthy"], true);
}

#[cfg(unix)]
#[test]
fn hooks_that_are_missing_silent_or_failing_are_named() {
    use crate::support::script;

    let installed = healthy();
    let bin = installed.plugin.join("bin");
    std::fs::remove_file(bin.join("gc-memory")).unwrap();
    script(bin.join("recharge-inject"), "");
    script(bin.join("session-start"), "echo 'cannot load libc' >&2; exit 1");
    script(bin.join("claude-memory"), "echo claude-memory 0.0.1");
    assert_snapshot!(trouble(&installed), @"
    problem hooks         the plugin has claude-memory 0.0.1, which is not the version of this command
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.
    problem hooks         tool-guard on PreToolUse: it did not hold a call
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.
    problem hooks         gc-memory on SessionEnd: No such file or directory (os error 2)
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.
    problem hooks         session-start on SessionStart: cannot load libc
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.
    problem hooks         recharge-inject on SessionStart: it did not give back the user's words
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.
    problem hooks         session-start on SubagentStart: cannot load libc
    fix: Install the plugin again, and run `~/.local/share/memcore/plugin/bin/claude-memory setup --link`.

    For a bug report, `~/.local/share/memcore/plugin/bin/claude-memory doctor --share` hides your home folder's name.
    --- stderr
    claude-memory: found 6 problems.
    --- exit 1
    ");
}

#[test]
fn an_old_client_a_disabled_plugin_and_a_login_that_hooks_lack() {
    let installed = healthy();
    installed.client_says("--version", "2.1.99 (Claude Code)");
    installed.client_says("--help", HELP.replace("--safe-mode", ""));
    installed.client_says("auth status", json!({"loggedIn": false}));
    installed.list_plugin(false);
    installed.home.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
    write(installed.settings(), r#"{"disableAllHooks": true}"#);
    assert_snapshot!(trouble(&installed), @"
    problem client        Claude Code 2.1.99; the hooks need 2.1.139
    fix: Run `claude update`.
    warning client flags  no --safe-mode, so model calls switch off hooks, CLAUDE.md and memory one by one
    fix: Run `claude update`.
    problem login         the only login is CLAUDE_CODE_OAUTH_TOKEN, which hooks do not inherit, so nothing is learnt
    fix: Run `claude auth login`, or set ANTHROPIC_API_KEY. Until then, `~/.local/share/memcore/plugin/bin/claude-memory flush` in this shell does the waiting work.
    problem settings.json disableAllHooks is on
    fix: Remove that setting.
    problem plugin        it is disabled
    fix: Run `claude plugin enable memcore@memcore`.

    For a bug report, `~/.local/share/memcore/plugin/bin/claude-memory doctor --share` hides your home folder's name.
    --- stderr
    claude-memory: found 4 problems.
    --- exit 1
    ");
    installed.client_says("--help", HELP.replace("--json-schema", ""));
    assert_eq!(finding(&installed, "client flags")["detail"], "model calls need --json-schema");
}

#[test]
fn it_says_who_pays() {
    let installed = healthy();
    let mut payers = String::new();
    for login in [
        json!({"loggedIn": true, "authMethod": "claude.ai", "apiKeySource": "ANTHROPIC_API_KEY"}),
        json!({"loggedIn": true, "authMethod": "third_party", "apiProvider": "bedrock"}),
    ] {
        installed.client_says("auth status", login);
        payers += &format!("{}\n", finding(&installed, "billing")["detail"]);
        installed.home.set("ANTHROPIC_BASE_URL", "https://user:password@gateway.example");
    }
    assert_snapshot!(payers, @r#"
    "model calls are billed per token to the API key from ANTHROPIC_API_KEY, not to a subscription"
    "model calls are billed by your cloud provider (bedrock), through ANTHROPIC_BASE_URL"
    "#);
}

#[test]
fn memory_that_is_shared_switched_off_or_too_long() {
    let installed = healthy();
    let home = &installed.home;
    let [ours, theirs] = ["my_app", "my-app"].map(|name| home.root.join(name));
    write(ours.join(".claude/settings.json"), r#"{"autoMemoryEnabled": false}"#);
    std::fs::create_dir(&theirs).unwrap();
    let transcript = home.session_in(theirs).user("Hello.").transcript.clone();
    let entries: String = (0..203).map(|number| format!("- Entry {number}\n")).collect();
    write(transcript.with_file_name("memory/MEMORY.md"), entries);
    let report = installed.cli(&["doctor", "--project", ours.to_str().unwrap()]).to_string();
    assert_snapshot!(report.lines().filter(|line| !line.starts_with("ok")).collect::<Vec<_>>().join("\n"), @"
    warning auto memory   off, so Claude Code does not load MEMORY.md
                     fix: Remove `autoMemoryEnabled: false` from your or the project's Claude Code settings.
    problem load limit    Claude never sees the last 3 lines of MEMORY.md (203 of 200 lines, 2326 of 25000 characters)
                     fix: Run `~/.local/share/memcore/plugin/bin/claude-memory gc`.
    warning collisions    this project shares its memory folder with ~/my-app
                     fix: Rename one of them, or give each its own autoMemoryDirectory in .claude/settings.local.json.

    For a bug report, `~/.local/share/memcore/plugin/bin/claude-memory doctor --share` hides your home folder's name.
    --- stderr
    claude-memory: found 1 problem.
    --- exit 1
    ");
}

#[test]
fn set_aside_jobs_and_a_reached_cap_are_shown_without_secrets_or_the_home() {
    let installed = healthy();
    let home = &installed.home;
    let key = format!("sk-ant-api03-{}", "made0up".repeat(8));
    home.configure("[retry]\nattempts = 1\n");
    let error = json!({"is_error": true, "total_cost_usd": 50, "result": format!("{key} in {}", home.root.display())});
    home.print_for(Task::Learn, &error.to_string());
    home.session().exchange("We always use pnpm.").end();
    home.settle();
    assert_snapshot!(trouble(&installed), @"
    problem set aside     1 job failed too often: the model call failed ([redacted] in ~).
    fix: Fix that, then run `~/.local/share/memcore/plugin/bin/claude-memory flush`.
    warning spend         $50.00 of $2.00 and 1 of 60 calls today: the daily cap of $2.00 or 60 calls is reached
    fix: Calls resume tomorrow, or when you raise the cap. `~/.local/share/memcore/plugin/bin/claude-memory config list --all` shows the caps under `spend`.

    For a bug report, `~/.local/share/memcore/plugin/bin/claude-memory doctor --share` hides your home folder's name.
    --- stderr
    claude-memory: found 1 problem.
    --- exit 1
    ");
    let json = installed.cli(&["doctor", "--json", "--share"]).stdout;
    for private in [&key, "pnpm", "someone@", home.root.to_str().unwrap(), &memcore::encode_path(&home.root)]
    {
        assert!(!json.contains(private), "{json}");
    }
}

#[test]
fn with_everything_broken_each_check_still_reports() {
    let installed = healthy();
    let home = &installed.home;
    std::fs::remove_file(testkit::program_in(&home.root.join("bin"), "claude")).unwrap();
    home.configure("[spend\n");
    for file in ["settings.json", "memcore/state.db", "memcore/index/meta.json"] {
        write(home.config.join(file), "damaged ".repeat(100));
    }
    assert_snapshot!(trouble(&installed), @r#"
    problem client        cannot run Claude Code (it was not found)
    fix: Put `claude` on your PATH, or set CLAUDE_BIN to it.
    problem settings.json ~/.claude/settings.json is invalid (expected value at line 1 column 1) and was left alone
    fix: Correct it.
    problem config        ~/.claude/memcore/config.toml: line 1: unclosed table, expected `]`. Correct or remove that line. No session is stored or learnt from until that is fixed
    fix: Run `~/.local/share/memcore/plugin/bin/claude-memory config list` to see every problem.
    problem state         state.db is damaged (file is not a database)
    fix: Run `~/.local/share/memcore/plugin/bin/claude-memory flush`, which keeps a copy of it and recovers everything that can be read. Memory files are not affected.
    problem index         the search index cannot be used (Data corrupted: 'Data corruption (in file `"meta.json"`): Meta file cannot be deserialized. Error("expected value", lin…)
    fix: `~/.local/share/memcore/plugin/bin/claude-memory index --rebuild` builds it again.

    For a bug report, `~/.local/share/memcore/plugin/bin/claude-memory doctor --share` hides your home folder's name.
    --- stderr
    claude-memory: found 5 problems.
    --- exit 1
    "#);
    assert!(read(home.config.join("memcore/state.db")).starts_with("damaged"));
}

#[test]
fn a_newer_database_gets_its_own_next_step() {
    let installed = healthy();
    let database = rusqlite::Connection::open(installed.home.config.join("memcore/state.db")).unwrap();
    database.pragma_update(None, "user_version", 999).unwrap();
    assert!(trouble(&installed).contains("left untouched\nfix: Update memcore.\n"));
}

#[cfg(unix)]
#[test]
fn a_client_without_safe_mode_is_called_with_its_substitutes() {
    let Installed { home, .. } = Installed::new();
    let refuse =
        r#"case "$*" in *--safe-mode*) echo "error: unknown option '--safe-mode'" >&2; exit 1 ;; esac"#;
    home.during_call(Task::Learn, refuse);
    home.hold_session("We always use pnpm.");
    let calls = home.calls(Task::Learn);
    let has_substitutes =
        |call: &testkit::Call| call.environment.contains("CLAUDE_CODE_DISABLE_CLAUDE_MDS=1");
    assert_eq!(calls.iter().map(has_substitutes).collect::<Vec<_>>(), [false, true]);
    assert_eq!(home.cli(&["stats", "--json"]).json()["queue"], json!([]));
}

#[test]
fn another_memory_tool_is_named_by_doctor_and_once_at_a_session_start() {
    let installed = healthy();
    write(
        installed.home.config.join("settings.json"),
        r#"{"enabledPlugins": {"memsearch@memsearch-plugins": true}}"#,
    );
    assert!(finding(&installed, "other tools")["detail"].as_str().unwrap().contains("memsearch"));
    let mentions = || installed.home.session().start().notice().contains("migrate");
    assert_eq!([mentions(), mentions()], [true, false]);
}
