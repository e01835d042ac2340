//! `rules` and its subcommands, as the user sees them.

use serde_json::json;
use testkit::{Home, write};

use crate::{RULE, holds, home_with_rule, rules};

/// Gives the project 200 calls, of which four open a pull request and twenty run the tests.
fn add_history(home: &Home) {
    for _ in 0..2 {
        let mut session = home.session();
        session.user("Finish it.").ran("gh pr create --fill").ran("gh pr create --draft").ran("npm install");
        for number in 0..97 {
            match number {
                ..10 => session.ran("make test"),
                _ => session.tool("Grep", json!({"pattern": "a"}), Ok("")),
            };
        }
    }
}

#[test]
fn rules_and_stats_say_how_often_each_was_followed() {
    let home = Home::new();
    insta::assert_snapshot!(home.cli(&["rules"]), @r#"
    There are no rules yet. `claude-memory rules suggest` proposes some, or add one:
      `claude-memory remember "Use pnpm." --before 'npm install'`
    "#);
    insta::assert_snapshot!(home.cli(&["remember", RULE, "--before", "npm install"]), @r"
    added     95eec40  Install packages with pnpm, never with npm.
    trigger   95eec40  --before 'npm install'
    ");
    home.cli(&["remember", "Never force a push.", "--global", "--before", "git push -f", "--block"]).ok();
    assert!(holds(&home.session(), "npm install"));
    insta::assert_snapshot!(home.cli(&["rules", "off", &home.id_of("Never force")[..5]]), @r"
    a654d39  Never force a push.
             --before 'git push -f' --block  (off)
             set by you, global; has not held a call yet
    ");
    insta::assert_snapshot!(home.cli(&["rules"]), @r"
    95eec40  Install packages with pnpm, never with npm.
             --before 'npm install'
             set by you; followed 1, overridden 0
    a654d39  Never force a push.
             --before 'git push -f' --block  (off)
             set by you, global; has not held a call yet
    Triggers: ~/.claude/memcore/rules/project-HOME-shop.txt
    Triggers: ~/.claude/memcore/rules/global.txt
    ");
    insta::assert_snapshot!(format!("{:#}", rules(&home)[0]), @r#"
    {
      "id": "95eec40",
      "scope": "project",
      "text": "Install packages with pnpm, never with npm.",
      "trigger": {
        "before": "npm install",
        "unless_has": [],
        "unless_ran": [],
        "unless_edited": [],
        "block": false
      },
      "origin": "user",
      "state": "on",
      "promoted": false,
      "held": 1,
      "followed": 1,
      "overridden": 0
    }
    "#);
    let stats = home.cli(&["stats"]).ok();
    insta::assert_snapshot!(&stats[stats.find("Rules").unwrap()..stats.find("Notes given").unwrap()], @"
    Rules        held 1 call, and Claude changed course 1 time (1 of 2 rules on)
                 95eec40  followed 1 of 1 time: Install packages with pnpm, never with npm.
    ");
}

#[test]
fn test_shows_what_a_trigger_would_have_caught_and_changes_nothing() {
    let home = Home::new();
    add_history(&home);
    insta::assert_snapshot!(home.cli(&["rules", "test", "--before", "gh pr create", "--unless-has", "--draft"]), @r"
    It would have held 2 of 200 past tool calls (1.0%), in 2 of 2 sessions. The latest:
      gh pr create --fill
    ");
    insta::assert_snapshot!(home.cli(&["rules", "test", "--before", "make"]), @r"
    It would have held 20 of 200 past tool calls (10.0%), in 2 of 2 sessions. The latest:
      make test
    That is over 2%, so it would often get in the way. Narrow it, or add an exception such as --unless-has.
    ");
    assert_eq!(home.cli(&["rules", "test", "--before-tool", "Grep", "--json"]).json()["held"], 174);
    assert!(rules(&home).is_empty());
}

#[test]
fn remembering_again_narrows_a_trigger_or_adds_another() {
    let home = home_with_rule();
    for (options, count) in [
        (&["npm install", "--unless-ran", "a"][..], 1),
        (&["npm install", "--unless-ran", "b"], 2),
        (&["yarn"], 3),
    ] {
        home.cli(&[&["remember", RULE, "--before"], options].concat()).ok();
        assert_eq!(rules(&home).len(), count, "{options:?}");
    }
}

#[test]
fn a_bad_trigger_is_refused_with_the_next_step_and_nothing_is_saved() {
    let home = home_with_rule();
    home.cli(&["remember", "The port is 8080."]).ok();
    let (memory, id) = (home.memory_md(), home.id_of("8080"));
    let errors = [
        &["remember", "Use make.", "--before", "cd a && gcc"][..],
        &["remember", "Use make.", "--block"],
        &["remember", "Use make.", "--before", "gcc", "--before-edit", "a"],
        &["rules", "set", &id],
        &["rules", "set", "fffffff", "--before", "gcc"],
        &["rules", "on", &id],
    ];
    let first_line = |arguments| home.cli(arguments).failure().lines().next().unwrap().to_owned();
    insta::assert_snapshot!(errors.map(first_line).join("\n"), @r#"
    claude-memory: --before takes the first words of one command, such as 'npm install', with no variable, pipe or `&&`.
    error: the following required arguments were not provided:
    error: the argument '--before <COMMAND>' cannot be used with '--before-edit <GLOB>'
    error: the following required arguments were not provided:
    claude-memory: no entry has the id "fffffff". `claude-memory show` lists the ids, and `show archive` the archived ones.
    claude-memory: entry 6d083ca has no trigger. Give it one, such as: claude-memory rules set 6d083ca --before 'npm install'
    "#);
    assert_eq!((home.memory_md(), rules(&home).len()), (memory, 1));
}

#[test]
fn suggest_asks_about_entries_and_claude_md() {
    let home = Home::new();
    add_history(&home);
    home.write_memory_md(format!("- {RULE}\n- The port is 8080.\n"));
    let instructions = "# Shop\n\nIt sells tea. Always open pull requests with\n`gh pr create --draft`.\n\n- Never run `make test`.\n";
    write(home.project.join("CLAUDE.md"), instructions);
    assert_eq!(home.cli(&["rules", "suggest", "--json"]).json()["suggestions"].as_array().unwrap().len(), 3);
    home.cli(&["rules", "suggest"]).ok();
    assert!(rules(&home).is_empty(), "no answer is a no");

    insta::assert_snapshot!(home.run(home.command("claude-memory").args(["rules", "suggest"]), b"n\ny\nn\n"), @r"
    95eec40  Install packages with pnpm, never with npm.
      --before npm
      It would have held 2 of 200 past tool calls (1.0%), in 2 of 2 sessions. The latest:
        npm install

    ~/shop/CLAUDE.md  Always open pull requests with `gh pr create --draft`.
      --before 'gh pr create' --unless-has --draft
      It would have held 2 of 200 past tool calls (1.0%), in 2 of 2 sessions. The latest:
        gh pr create --fill
      added     5470c7d  Always open pull requests with `gh pr create --draft`.
      trigger   5470c7d  --before 'gh pr create' --unless-has --draft

    ~/shop/CLAUDE.md  Never run `make test`.
      --before 'make test'
      It would have held 20 of 200 past tool calls (10.0%), in 2 of 2 sessions. The latest:
        make test
      That is over 2%, so it would often get in the way. Narrow it, or add an exception such as --unless-has.

    Accepted 1 of 3 suggestions.
    --- stderr
      Set this trigger? [y/N]   Add it to memory, with this trigger? [y/N]   Add it to memory, with this trigger? [y/N]
    ");
    assert!(holds(&home.session(), "gh pr create") && !holds(&home.session(), "npm install"));
    assert!(home.cli(&["rules", "suggest", "--yes"]).ok().ends_with("Accepted 1 of 2 suggestions.\n"));
    assert!(holds(&home.session(), "npm install") && !holds(&home.session(), "make test"));
    assert_eq!(testkit::read(home.project.join("CLAUDE.md")), instructions);
}

#[test]
fn the_slash_command_takes_a_trigger_before_its_text() {
    let home = Home::new();
    home.cli(&[
        "slash",
        "remember",
        "--",
        "--before “gh pr create” --unless-has --draft --pin Don't open it \"ready\".",
    ])
    .ok();
    assert!(home.memory_md().contains("📌 Don't open it \"ready\"."));
    assert!(holds(&home.session(), "gh pr create") && !holds(&home.session(), "gh pr create --draft"));
    assert!(home.cli(&["slash", "remember", "--", "--block Use make."]).ok().starts_with("Not done"));
}
