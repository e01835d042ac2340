//! What happens to Claude Code's settings files.

use std::fs;

use serde_json::json;
use testkit::{Home, read, write};

use crate::support::{home_with_settings, legacy_home, settings, shows, variant};

fn migrated(text: &str) -> String {
    let home = home_with_settings(text);
    home.cli(&["migrate", "--yes"]).ok();
    read(settings(&home))
}

#[test]
fn the_users_own_hooks_and_indentation_stay() {
    let home = legacy_home();
    home.cli(&["migrate", "--yes"]).ok();
    shows!(read(settings(&home)), @r#"
    {
        "model": "opus",
        "permissions": {
            "allow": [
                "Bash(cargo test:*)"
            ]
        },
        "hooks": {
            "PreToolUse": [
                {
                    "matcher": "Bash",
                    "hooks": [
                        {
                            "type": "command",
                            "command": "~/bin/check-command.sh"
                        }
                    ]
                }
            ]
        }
    }
    "#);
}

#[test]
fn a_hook_that_shares_its_group_goes_alone() {
    shows!(migrated(&variant("cc-simple-memory-manual")), @r#"
    {
      "hooks": {
        "Stop": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "~/bin/notify-done.sh"
              }
            ]
          }
        ]
      }
    }
    "#);
}

#[test]
fn the_services_hooks_go_and_its_status_line_stays() {
    shows!(migrated(&variant("mcp-memory-service")), @r#"
    {
      "model": "opus",
      "permissions": {
        "allow": [
          "Bash(cargo test:*)"
        ]
      },
      "statusLine": {
        "type": "command",
        "command": "/home/dev/.claude/hooks/statusline.sh",
        "padding": 0
      }
    }
    "#);
}

#[test]
fn only_the_replaced_plugins_are_disabled() {
    shows!(migrated(&variant("plugins")), @r#"
    {
      "enabledPlugins": {
        "memsearch@memsearch-plugins": false,
        "session-recharge@session-recharge": false,
        "mcp-memory-service@mcp-memory-service": false,
        "claude-mem@thedotmack": true
      }
    }
    "#);
    let with_permissions = variant("cc-simple-memory");
    assert_eq!(migrated(&with_permissions), with_permissions.replace("true", "false"));
}

#[test]
fn every_other_byte_stays() {
    let odd = "\u{feff}{\"z\":1.50,\r\n\t\"enabledPlugins\" : {\"memsearch@x\" : true},\"a\":\"\\u00e9\\/\"}";
    assert_eq!(migrated(odd), odd.replace("true", "false"));
}

#[cfg(unix)]
#[test]
fn a_link_and_a_mode_are_kept() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let real = home.root.join("dotfiles/settings.json");
    write(&real, variant("plugins"));
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    testkit::symlink(&real, settings(&home));
    home.cli(&["migrate", "--yes"]).ok();
    assert!(settings(&home).is_symlink() && read(&real).contains("false"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_projects_files_are_covered_from_a_subfolder() {
    let home = Home::new();
    let files = ["settings.json", "settings.local.json"].map(|name| home.project.join(".claude").join(name));
    files.iter().for_each(|file| write(file, variant("cc-simple-memory")));
    fs::create_dir(home.project.join("src")).unwrap();
    home.cli(&["migrate", "--yes", "--project", "src"]).ok();
    assert_eq!(files.map(|file| read(file).contains("-dev\": false")), [true, true]);
}

#[test]
fn an_invalid_file_is_reported_and_untouched_while_the_rest_is_done() {
    let broken = variant("plugins").replace("true\n", "true,\n");
    let home = home_with_settings(&broken);
    write(home.project.join(".claude/settings.json"), variant("cc-simple-memory"));
    shows!(home.cli(&["migrate", "--yes"]), @"
    Found cc-simple-memory.

    Switch off, in ~/shop/.claude/settings.json
      cc-simple-memory: plugin cc-simple-memory@cc-simple-memory-dev

    Notes
      cc-simple-memory's memory, decisions and archives are used where they are.
      What went to /tmp/claude/extract-learnings.log now goes to ~/.claude/memcore/memcore.log.

    Cannot be done
      ~/.claude/settings.json is not a valid JSON object (line 7, column 3) and was left alone. Fix it.

    Partly done. The backup is in ~/.claude/memcore/migration/backup-[time].
    --- stderr
    claude-memory: ~/.claude/settings.json is not a valid JSON object (line 7, column 3) and was left alone. Fix it.
    Then run `claude-memory migrate` again.
    --- exit 3
    ");
    assert_eq!(read(settings(&home)), broken);
    assert!(read(home.project.join(".claude/settings.json")).contains("false"));
}

#[test]
fn a_read_only_file_is_reported_and_untouched() {
    let home = home_with_settings(&variant("plugins"));
    testkit::make_read_only(settings(&home));
    shows!(home.cli(&["migrate", "--yes"]), @r"
    Found session-recharge, memsearch, mcp-memory-service.

    Notes
      What went to ~/.claude/session-memories/debug.log now goes to ~/.claude/memcore/memcore.log.
      To keep searching by meaning, run `claude-memory setup --semantic`.

    Nothing was changed.
    --- stderr
    claude-memory: ~/.claude/settings.json is read-only and was left alone. Make it writable to let memcore change it.
    Then run `claude-memory migrate` again.
    --- exit 3
    ");
    assert_eq!(read(settings(&home)), variant("plugins"));
}

#[test]
fn unfamiliar_shapes_are_passed_over() {
    for text in
        ["", r#"{"hooks": [], "enabledPlugins": 3}"#, r#"{"hooks": {"Stop": [7, {"hooks": [null]}]}}"#]
    {
        assert_eq!(migrated(text), text);
    }
}

#[test]
fn a_hook_that_also_runs_the_users_command_is_left_to_them() {
    let command = "~/.claude/hooks/session-memory/extract.sh && ~/bin/notify.sh";
    let text = json!({"hooks": {"PreCompact": [{"hooks": [{"command": command}]}]}}).to_string();
    let home = home_with_settings(&text);
    assert!(home.cli(&["migrate", "--yes"]).failure().contains("Take that part out by hand"));
    assert_eq!(read(settings(&home)), text);
}
