//! `setup --agent`, and what `doctor` and `uninstall` make of it.

use std::path::PathBuf;

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, binary, read, write};

fn hooks_file(home: &Home) -> PathBuf {
    home.root.join(".codex").join("hooks.json")
}

fn gemini_file(home: &Home) -> PathBuf {
    home.root.join(".gemini").join("settings.json")
}

/// Uninstalls, with a client that has no plugin.
fn uninstall(home: &Home) -> testkit::Output {
    for list in ["plugin list --json", "plugin marketplace list --json"] {
        write(home.root.join("client").join(list), "[]");
    }
    home.cli(&["uninstall"])
}

fn finding(home: &Home, check: &str) -> String {
    let report: Value = serde_json::from_str(&home.cli(&["doctor", "--json"]).stdout).unwrap();
    let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["check"] == check);
    finding
        .map(|found| home.shorten(&format!("{} {}", found["level"], found["detail"]).replace('"', "")))
        .unwrap_or_default()
}

#[test]
fn it_says_what_it_has_done_and_where_the_sessions_go() {
    let home = Home::new();
    assert_snapshot!(home.cli(&["setup", "--agent", "codex", "--agent", "gemini"]), @"
    Codex        memcore reads its sessions, and has its hooks in ~/.codex/hooks.json
                 Learning sends its new sessions, redacted, to the configured model: sonnet, through Claude Code's login.
                 Its earlier sessions become searchable, and `claude-memory extract --backfill` learns from them.
                 The memory that Codex is given is sent to its own model.
                 To keep a session out, send SKIP_MEMORY_EXTRACTION on a line of its own. The environment variable for that may not work here.
                 Codex runs no hook until you trust it: start Codex, and trust memcore's hooks in /hooks.
                 To search, Codex needs the command on its PATH. Run `claude-memory setup --link`.
    Gemini CLI   memcore reads its sessions, and has its MCP server in ~/.gemini/settings.json
                 Learning sends its new sessions, redacted, to the configured model: sonnet, through Claude Code's login.
                 Its earlier sessions become searchable, and `claude-memory extract --backfill` learns from them.
                 The memory that Gemini CLI is given is sent to its own model.
                 To keep a session out, send SKIP_MEMORY_EXTRACTION on a line of its own. The environment variable for that may not work here.
    ");
    assert_eq!(
        read(home.config.join("memcore/config.toml")),
        "[history]\nagents = [\"codex\", \"gemini\"]\n"
    );
    let server: Value = serde_json::from_str(&read(gemini_file(&home))).unwrap();
    assert_eq!(
        server,
        json!({"mcpServers": {"memcore": {"command": memcore::files::real_path(binary("claude-memory")).unwrap(), "args": ["mcp"]}}})
    );
    assert!(home.cli(&["setup", "--agent", "cursor"]).failure().contains("codex, gemini"));

    let removed = uninstall(&home).to_string();
    assert!(
        removed.starts_with(
            "Removed the hooks in ~/.codex/hooks.json\nRemoved the MCP server in ~/.gemini/settings.json\n"
        ),
        "{removed}"
    );
    assert!(!hooks_file(&home).exists() && !gemini_file(&home).exists());
}

#[test]
fn the_users_own_bytes_stay_and_a_second_run_changes_nothing() {
    let hooks = "\u{feff}{\r\n\t// Mine.\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }\r\n\t\t]\r\n\t}\r\n}\r\n";
    let settings =
        "{\n  /* Mine. */\n  \"mcpServers\": {\n    \"db\": { \"command\": \"db\" }\n  },\n  \"ui\": {}\n}\n";
    let home = Home::new();
    write(hooks_file(&home), hooks);
    write(gemini_file(&home), settings);
    let both = || [read(hooks_file(&home)), read(gemini_file(&home))];
    home.cli(&["setup", "--agent", "codex,gemini"]).ok();
    let installed = both();
    assert!(installed[0].find("say done") < installed[0].find("MEMCORE_HOOK"), "{}", installed[0]);
    assert_eq!(installed[0].matches('\n').count(), installed[0].matches("\r\n").count());
    home.cli(&["setup", "--agent", "codex,gemini"]).ok();
    assert_eq!(both(), installed);
    uninstall(&home).ok();
    assert_eq!(both(), [hooks, settings]);
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_nothing_is_turned_on() {
    let home = Home::new();
    for (agent, path, text, cause) in [
        ("codex", hooks_file(&home), "{\"hooks\": {", "is invalid"),
        ("codex", hooks_file(&home), "{\"hooks\": {\"Stop\": 1}}", "could not be edited"),
        ("codex", hooks_file(&home), "{\"hooks\": null}", "Make `hooks` an object"),
        ("codex", hooks_file(&home), r#"{"a": 1 "b": 2}"#, "is invalid"),
        ("gemini", gemini_file(&home), "{'a': 1}", "is invalid"),
        ("gemini", gemini_file(&home), r#"{"a": 1,}"#, "is invalid"),
        ("gemini", gemini_file(&home), "[]", "not an object"),
        ("gemini", gemini_file(&home), r#"{"mcpServers": {"memcore": {"url": "x"}}}"#, "another MCP server"),
    ] {
        write(&path, text);
        let error = home.cli(&["setup", "--agent", agent]).failure();
        assert!(error.contains(cause) && error.contains(path.to_str().unwrap()), "{error}");
        uninstall(&home).ok();
        assert_eq!(
            (read(&path).as_str(), read(home.config.join("memcore/config.toml")).as_str()),
            (text, "")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_command_runs_from_any_folder_name_and_follows_the_plugin_when_it_moves() {
    let home = Home::new();
    let config = home.root.join("Ann's $config");
    let codex = crate::support::Codex::new(&home, 1);
    for name in ["it's a $(plugin)", "a=b"] {
        let plugin = home.root.join(name);
        write(plugin.join(".claude-plugin/plugin.json"), r#"{"name": "memcore"}"#);
        testkit::symlink(binary("session-start").parent().unwrap(), plugin.join("bin"));
        let mut setup = home.command("claude-memory");
        setup
            .args(["setup", "--agent", "codex"])
            .env("MEMCORE_PLUGIN_ROOT", &plugin)
            .env("CLAUDE_CONFIG_DIR", &config);
        home.run(&mut setup, b"").ok();
        let hooks: Value = serde_json::from_str(&read(hooks_file(&home))).unwrap();
        assert_eq!(hooks["hooks"]["Stop"].as_array().unwrap().len(), 1);
        let command = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
        let input = codex.payload("SessionStart", json!({"source": "startup"}));
        let brief = home.run(home.program("/bin/sh".as_ref()).args(["-c", command]), &input).context();
        assert!(brief.contains("Ann's $config/projects"), "{command}: {brief}");
        home.run(home.command("claude-memory").arg("flush").env("CLAUDE_CONFIG_DIR", &config), b"").ok();
    }
}

#[test]
fn doctor_follows_each_step() {
    let home = Home::new();
    assert_eq!(finding(&home, "codex"), "");
    home.cli(&["config", "set", "history.agents", "codex"]).ok();
    assert_snapshot!(finding(&home, "codex"), @"warning memcore reads the sessions of Codex, but has no hooks in ~/.codex/hooks.json");
    home.cli(&["setup", "--agent", "codex,gemini"]).ok();
    assert_snapshot!(finding(&home, "gemini"), @"ok memcore reads the sessions of Gemini CLI, and has its MCP server in ~/.gemini/settings.json");
    let config = home.root.join(".codex/config.toml");
    write(
        &config,
        format!(
            "[hooks.state.'{}:pre_tool_use:0:0']\ntrusted_hash = \"sha256:0\"\n",
            hooks_file(&home).display()
        ),
    );
    assert_snapshot!(finding(&home, "codex"), @"warning Codex skips 10 memcore hooks that you have not trusted or have turned off");
    write(&config, "[features]\nhooks = false\n");
    assert_snapshot!(finding(&home, "codex"), @"warning ~/.codex/config.toml switches all hooks off");
    write(
        gemini_file(&home),
        r#"{"mcpServers": {"memcore": {"command": "/gone/claude-memory", "trust": true}}}"#,
    );
    assert_snapshot!(finding(&home, "gemini"), @"problem ~/.gemini/settings.json runs /gone/claude-memory, which is gone");
    home.cli(&["setup", "--agent", "gemini"]).ok();
    assert!(
        finding(&home, "gemini").starts_with("ok") && read(gemini_file(&home)).contains("\"trust\": true")
    );
}

#[test]
fn uninstall_leaves_comments_and_the_users_own_server() {
    let home = Home::new();
    let (hooks, settings) = (hooks_file(&home), gemini_file(&home));
    for (agent, path, text) in [
        ("codex", &hooks, "{\n  \"hooks\": {\n    \"Stop\": [\n      // Mine.\n    ]\n  }\n}\n"),
        ("codex", &hooks, "{\n  \"hooks\": {\n    // Mine.\n  }\n}\n"),
        ("gemini", &settings, "{\n  \"mcpServers\": {\n    /* Mine. */\n  }\n}\n"),
        (
            "gemini",
            &settings,
            r#"{"mcpServers": {"memcore": {"command": "claude-memory", "args": ["mcp"]}}}"#,
        ),
        ("gemini", &settings, r#"{"mcpServers": {"memcore": {"command": "claude-memory", "args": ["a"]}}}"#),
    ] {
        write(path, text);
        home.cli(&["setup", "--agent", agent]).ok();
        uninstall(&home).ok();
        assert_eq!(read(path), text);
    }
    write(&settings, r#"{"mcpServers": { /* One. */ }}"#);
    home.cli(&["setup", "--agent", "gemini"]).ok();
    write(&settings, read(&settings).replace("\"args\"", "/* Two. */ \"args\""));
    uninstall(&home).ok();
    let left = read(&settings);
    assert!(
        left.contains("/* One. */") && left.contains("/* Two. */") && !left.contains("memcore"),
        "{left}"
    );
}

#[test]
fn uninstall_without_claude_code_says_what_it_has_removed() {
    let home = Home::new();
    home.cli(&["setup", "--agent", "codex"]).ok();
    let error =
        home.run(home.command("claude-memory").arg("uninstall").env("CLAUDE_BIN", "/gone"), b"").failure();
    assert!(error.contains("removed the hooks in") && !hooks_file(&home).exists(), "{error}");
}

#[test]
fn the_notice_on_learning_is_given_although_a_variable_keeps_the_agent_off() {
    let home = Home::new();
    home.set("MEMCORE_HISTORY_AGENTS", "gemini");
    let said = home.cli(&["setup", "--agent", "codex"]).ok();
    assert!(
        said.contains("Learning sends") && said.contains("MEMCORE_HISTORY_AGENTS keeps it off"),
        "{said}"
    );
}
