//! What a session's start and `doctor` are told about the replaced tools.

use memagents::claude_code::legacy::{self, Tool};
use memcore::{Environment, Layout, Project};
use testkit::{Home, write};

use crate::support::{home_with_settings, legacy_home, shows, variant};

fn ask<T>(home: &Home, variables: &[(&str, &str)], question: fn(&Layout, &Project, &Environment) -> T) -> T {
    let environment: Environment =
        variables.iter().copied().chain([(testkit::HOME_VARIABLE, home.root.to_str().unwrap())]).collect();
    let layout = Layout::from_environment(&environment).unwrap();
    question(&layout, &Project::resolve(&home.project, &layout, &environment), &environment)
}

#[test]
fn a_tool_is_detected_until_it_is_migrated() {
    let cases = [
        #[cfg(unix)]
        (legacy_home(), vec![Tool::SimpleMemory, Tool::SessionRecharge]),
        #[cfg(windows)]
        (legacy_home(), vec![Tool::SessionRecharge]),
        (home_with_settings(&variant("cc-simple-memory")), vec![Tool::SimpleMemory]),
        (home_with_settings(&variant("cc-simple-memory-manual")), vec![Tool::SimpleMemory]),
        (home_with_settings(&variant("mcp-memory-service")), vec![Tool::MemoryService]),
        (
            home_with_settings(&variant("plugins")),
            vec![Tool::SessionRecharge, Tool::Memsearch, Tool::MemoryService],
        ),
    ];
    for (home, tools) in cases {
        assert_eq!(ask(&home, &[], legacy::detect), tools);
        home.cli(&["migrate", "--yes"]).ok();
        assert_eq!(ask(&home, &[], legacy::detect), []);
        assert_eq!(ask(&home, &[], legacy::mention_once), None);
    }
}

#[test]
fn a_plugin_that_the_project_disables_is_not_active() {
    let home = home_with_settings(&variant("cc-simple-memory"));
    write(home.project.join(".claude/settings.json"), variant("cc-simple-memory").replace("true", "false"));
    assert_eq!(ask(&home, &[], legacy::detect), []);
}

#[test]
fn a_tool_is_mentioned_once_and_only_to_a_person() {
    let home = home_with_settings(&variant("plugins"));
    assert_eq!(ask(&home, &[("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")], legacy::mention_once), None);
    shows!(ask(&home, &[], legacy::mention_once).unwrap(), @"memcore replaces session-recharge, memsearch, mcp-memory-service, which you still have turned on. `claude-memory migrate` shows a plan to take over, and deletes nothing.");
    assert_eq!(ask(&home, &[], legacy::mention_once), None);

    write(home.project.join(".claude/settings.json"), variant("cc-simple-memory"));
    assert!(
        ask(&home, &[], legacy::mention_once)
            .unwrap()
            .starts_with("memcore replaces cc-simple-memory, which")
    );
}
