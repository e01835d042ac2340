use insta::assert_snapshot;
use testkit::{make_read_only, read, write};

use crate::support::Installed;

#[cfg(unix)]
#[test]
fn it_changes_nothing_until_asked_and_nothing_the_second_time() {
    let installed = Installed::new();
    assert_snapshot!(installed.cli(&["setup"]), @"
    Plugin       installed, in ~/.local/share/memcore/plugin
    Command      not linked into your PATH. `~/.local/share/memcore/plugin/bin/claude-memory setup --link` creates ~/.local/bin/claude-memory.
    Permissions  `~/.local/share/memcore/plugin/bin/claude-memory setup --permissions` adds these to settings.json:
                   Read(~/.claude/rules/global-memory.md)
                   Read(~/.claude/memory/global-archive.md)
                   Bash(claude-memory remember --global *)
                   Bash(claude-memory search *)
                   Bash(claude-memory sessions *)
                   Bash(claude-memory expand *)
                   Bash(claude-memory show *)
                   Bash(claude-memory why *)
                   Bash(claude-memory history *)
                   Bash(claude-memory decisions *)
                   Bash(claude-memory brief *)
                   Bash(claude-memory preferences *)
                   Bash(claude-memory stats *)
                   Bash(claude-memory log *)
                   Bash(claude-memory rules)
                   Bash(claude-memory rules test *)
                   Skill(memcore:memory-recall)
    Meaning      search uses words only. `~/.local/share/memcore/plugin/bin/claude-memory setup --semantic` downloads 182 MB and adds search by meaning.
    ");
    assert!(!installed.link().exists() && !installed.settings().exists());

    assert_snapshot!(installed.cli(&["setup", "--yes"]), @"
    Plugin       installed, in ~/.local/share/memcore/plugin
    Command      linked as ~/.local/bin/claude-memory
                 Add ~/.local/bin to your PATH.
    Permissions  settings.json allows the read-only commands, and additions to global memory
    Meaning      search uses words only. `~/.local/share/memcore/plugin/bin/claude-memory setup --semantic` downloads 182 MB and adds search by meaning.
    ");
    assert_eq!(installed.link().read_link().unwrap(), installed.plugin.join("bin/claude-memory"));
    let settings = read(installed.settings());
    assert_eq!(installed.cli(&["setup", "--yes", "--json"]).json()["link"]["state"], "in_place");
    assert_eq!(read(installed.settings()), settings);
}

#[cfg(windows)]
#[test]
fn on_windows_it_makes_no_link_and_allows_both_shells_until_an_uninstall() {
    let installed = Installed::new();
    installed.cli(&["remember", "Tabs, not spaces."]).ok();
    assert!(installed.cli(&["setup"]).ok().contains("Add its folder to your PATH."));
    assert!(!installed.settings().exists());
    installed.cli(&["setup", "--yes"]).ok();
    let settings = read(installed.settings());
    let allowed =
        |shell: &str| Vec::from_iter(settings.lines().filter_map(|line| line.trim().strip_prefix(shell)));
    assert_eq!(allowed("\"PowerShell("), allowed("\"Bash("));
    assert!(settings.contains("PowerShell(claude-memory search *)") && !installed.link().exists());
    installed.cli(&["setup", "--yes"]).ok();
    assert_eq!(read(installed.settings()), settings);

    installed.cli(&["uninstall"]).ok();
    assert!(!installed.settings().exists() && !installed.plugin.exists());
    assert!(installed.home.memory_md().contains("Tabs"));
}

#[test]
fn other_settings_keep_their_order_and_indentation() {
    let installed = Installed::new();
    let own = "{\n    \"zeta\": 1,\n    \"permissions\": {\n        \"deny\": [],\n        \"allow\": [\"Bash(ls)\"]\n    },\n    \"alpha\": \"é\"\n}\n";
    write(installed.settings(), own);
    installed.cli(&["setup", "--permissions"]).ok();
    let settings = read(installed.settings());
    let lines =
        settings.split_inclusive('\n').filter(|line| !(cfg!(windows) && line.contains("PowerShell(")));
    assert_snapshot!(lines.collect::<String>(), @r#"
    {
        "zeta": 1,
        "permissions": {
            "deny": [],
            "allow": [
                "Bash(ls)",
                "Read(~/.claude/rules/global-memory.md)",
                "Read(~/.claude/memory/global-archive.md)",
                "Bash(claude-memory remember --global *)",
                "Bash(claude-memory search *)",
                "Bash(claude-memory sessions *)",
                "Bash(claude-memory expand *)",
                "Bash(claude-memory show *)",
                "Bash(claude-memory why *)",
                "Bash(claude-memory history *)",
                "Bash(claude-memory decisions *)",
                "Bash(claude-memory brief *)",
                "Bash(claude-memory preferences *)",
                "Bash(claude-memory stats *)",
                "Bash(claude-memory log *)",
                "Bash(claude-memory rules)",
                "Bash(claude-memory rules test *)",
                "Skill(memcore:memory-recall)"
            ]
        },
        "alpha": "é"
    }
    "#);
    assert_eq!(read(installed.home.config.join("memcore/settings.before-setup.json")), own);
    assert!(!installed.link().exists());
}

#[test]
fn a_config_folder_outside_the_home_gets_absolute_rules() {
    let installed = Installed::new();
    installed.home.set("CLAUDE_CONFIG_DIR", installed.home.config.display());
    installed.home.set(testkit::HOME_VARIABLE, installed.home.project.display());
    let rules = installed.cli(&["setup", "--json"]).json()["missing_permissions"].take();
    let mut path = installed.home.global_path().display().to_string();
    if cfg!(windows) {
        // In a rule `C:\Users` is `/c/Users`.
        path = format!("/{}{}", path[..1].to_lowercase(), path[2..].replace('\\', "/"));
    }
    assert_eq!(rules[0], format!("Read(/{path})"));
}

#[test]
fn invalid_or_read_only_settings_are_reported_and_left_and_the_link_is_still_made() {
    let mut errors = String::new();
    for text in ["{\"model\": ", "[]", "{\"permissions\": {\"allow\": \"all\"}}", "{}"] {
        let installed = Installed::new();
        write(installed.settings(), text);
        if text == "{}" {
            make_read_only(installed.settings());
        }
        errors += &installed.home.shorten(&installed.cli(&["setup", "--yes"]).failure());
        assert!(read(installed.settings()) == text && installed.link().exists() == cfg!(unix));
    }
    assert_snapshot!(errors, @"
    claude-memory: ~/.claude/settings.json is invalid (EOF while parsing a value at line 1 column 10) and was left alone. Correct it.
    claude-memory: ~/.claude/settings.json is invalid (it is not an object) and was left alone. Correct it.
    claude-memory: ~/.claude/settings.json is invalid (permissions.allow is not a list) and was left alone. Correct it.
    claude-memory: ~/.claude/settings.json is read-only and was left alone. Make it writable to let memcore change it.
    ");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_plugin_that_is_gone_is_mended_but_another_program_is_left() {
    let installed = Installed::new();
    write(installed.link(), "theirs");
    assert!(installed.cli(&["setup", "--link"]).failure().contains("is another program and was left alone"));
    assert_eq!(read(installed.link()), "theirs");

    std::fs::remove_file(installed.link()).unwrap();
    testkit::symlink("/gone/memcore/plugin/bin/claude-memory", installed.link());
    assert_eq!(installed.cli(&["setup", "--json"]).json()["link"]["state"], "stale");
    assert_eq!(installed.cli(&["setup", "--link", "--json"]).json()["link"]["state"], "in_place");
}
