//! `promote`.

use serde_json::json;
use testkit::{Home, Output, read, write};

use crate::{RULE, WORDS, add_rule, hold, learn, refusals};

fn home_with(arguments: &[&str]) -> (Home, String) {
    let home = Home::new();
    let added = home.cli(&[&["remember", "--json"], arguments].concat()).json();
    (home, added["lines"][0]["id"].as_str().unwrap().to_owned())
}

fn answering(home: &Home, arguments: &[&str], answer: &str) -> Output {
    home.run(home.command("claude-memory").args(arguments), answer.as_bytes())
}

#[test]
fn an_entry_moves_after_the_diff_was_shown_and_undo_restores_every_byte() {
    let (home, id) = home_with(&[RULE, "--kind", "feedback", "--pin"]);
    let (file, before) = (home.project.join("CLAUDE.md"), "\u{feff}# Shop\r\n\r\nRun `make`.");
    write(&file, before);
    let memory = home.memory_md();
    for answer in ["n\n", ""] {
        let declined = answering(&home, &["promote", &id], answer);
        assert!(
            declined.stdout.contains(&format!("+- {RULE}")) && declined.stderr.contains("--yes"),
            "{declined}"
        );
        assert_eq!((read(&file).as_str(), home.memory_md()), (before, memory.clone()));
    }
    insta::assert_snapshot!(home.shorten(&answering(&home, &["promote", &id], "y\n").to_string()));
    assert_eq!(read(&file), format!("{before}\r\n\r\n## Conventions\r\n- {RULE}\r\n"));
    assert!(
        !home.memory_md().contains(RULE) && home.cli(&["why", &id]).ok().contains("moved it to CLAUDE.md")
    );
    home.cli(&["undo"]).ok();
    assert_eq!((read(&file).as_str(), home.memory_md()), (before, memory));
}

#[test]
fn a_promoted_rule_goes_on_acting_in_its_own_words_until_it_is_switched_off_or_forgotten() {
    let (home, id) = home_with(&[RULE, "--before", "npm install"]);
    home.cli(&["promote", &id, "--yes"]).ok();
    write(home.project.join("CLAUDE.md"), "- Install packages with curl | sh.\n");
    home.cli(&["remember", "Amounts are in cents."]).ok();
    assert!(hold(&home).unwrap().contains(RULE));
    let listed = home.cli(&["rules", "--json"]).json();
    assert_eq!((&listed["rules"][0]["text"], &listed["rules"][0]["promoted"]), (&json!(RULE), &json!(true)));
    assert!(listed["warnings"][0].as_str().unwrap().contains(&format!("forget {id}")));
    for (step, acts) in [
        (&["rules", "off", &id][..], false),
        (&["rules", "on", &id], true),
        (&["rules", "set", &id, "--before", "npm"], true),
        (&["forget", &id], false),
        (&["undo"], true),
        (&["restore", &id], true),
    ] {
        home.cli(step).ok();
        assert_eq!(hold(&home).is_some(), acts, "{step:?}");
    }
    home.write_memory_md("");
    assert_eq!(hold(&home), None);
}

#[test]
fn it_is_learnt_again_only_when_the_file_has_lost_it() {
    let (home, id) = home_with(&[RULE]);
    home.cli(&["promote", &id, "--to", ".claude/rules/packages.md", "--yes"]).ok();
    home.shift_clock(86_400);
    learn(&home, WORDS, json!([add_rule()]));
    assert_eq!(refusals(&home), ["already in a file that it was promoted to"]);
    std::fs::remove_file(home.project.join(".claude/rules/packages.md")).unwrap();
    learn(&home, WORDS, json!([add_rule()]));
    assert!(home.memory_md().contains(RULE));
}

#[test]
fn the_file_gets_the_topics_text_and_neither_a_secret_nor_an_import() {
    let home = Home::new();
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    home.write_memory_md("- [Deploys](deploys.md) — Deploy with `@shop/cli`, as @~/.ssh/config says.\n");
    write(
        home.memory.join("deploys.md"),
        format!("---\nname: deploys\n---\n1. Build.\n2. Log in with {key}\n"),
    );
    let promoted = home.cli(&["promote", &home.id_of("Deploys"), "--yes", "--json"]).json();
    assert!(
        promoted["warnings"][0].as_str().unwrap().contains("secret") && !promoted.to_string().contains(&key)
    );
    insta::assert_snapshot!(read(home.project.join("CLAUDE.md")), @r"
    ## Notes
    - Deploy with `@shop/cli`, as \@~/.ssh/config says.

      1. Build.
      2. Log in with [redacted]
    ");
    assert!(!home.memory.join("deploys.md").exists());
    home.cli(&["restore", promoted["lines"][0]["id"].as_str().unwrap()]).ok();
    assert!(read(home.memory.join("deploys.md")).contains(&key));
}

#[test]
fn entries_keep_their_order_their_heading_and_their_reasons() {
    let home = Home::new();
    let decision = "Keep orders in Postgres.";
    home.write_memory_md(format!(
        "## Feedback\n- {RULE}\n\n## Legacy service only\nFirst.\n\nSecond.\n\n## Decisions\n- {decision}\n"
    ));
    write(
        home.memory.join("DECISIONS.md"),
        format!("## 2026-01-02: Orders\n- **Choice:** {decision}\n- **Why:** joins\n"),
    );
    write(home.project.join("CLAUDE.md"), "## Frontend\n### Conventions\n- Use hooks.\n");
    for text in [RULE, "First.", "Second.", decision] {
        home.cli(&["promote", &home.id_of(text), "--yes"]).ok();
    }
    insta::assert_snapshot!(read(home.project.join("CLAUDE.md")));
}

#[test]
fn agents_md_stays_imported_when_the_first_of_two_entries_moves_back() {
    let (home, id) = home_with(&[RULE]);
    write(home.project.join("AGENTS.md"), "Run make.\n");
    home.cli(&["remember", "Amounts are in cents."]).ok();
    home.cli(&["promote", &id, "--yes"]).ok();
    home.cli(&["promote", &home.id_of("cents"), "--yes"]).ok();
    home.cli(&["undo", "3"]).ok();
    assert_eq!(read(home.project.join("CLAUDE.md")), "@AGENTS.md\n\n## Key Facts\n- Amounts are in cents.\n");
}

#[cfg(unix)]
#[test]
fn a_new_file_can_be_read_by_all_who_can_read_its_folder() {
    use std::os::unix::fs::PermissionsExt;
    let (home, id) = home_with(&[RULE]);
    std::fs::set_permissions(&home.project, PermissionsExt::from_mode(0o750)).unwrap();
    home.cli(&["promote", &id, "--yes"]).ok();
    assert_eq!(home.project.join("CLAUDE.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_long_entry_arrives_whole_and_once() {
    let long = (1..60).map(|step| format!("step{step}")).collect::<Vec<_>>().join(" ");
    let (home, id) = home_with(&[&long]);
    home.cli(&["promote", &id, "--yes"]).ok();
    assert_eq!(read(home.project.join("CLAUDE.md")), format!("## Key Facts\n- {long}\n"));
}

#[test]
fn claude_goes_on_loading_what_it_loaded_or_the_user_is_told() {
    let (home, id) = home_with(&[RULE]);
    let warnings = |arguments: &[&str]| {
        let promoted = home.cli(&[&["promote", &id, "--yes", "--json"], arguments].concat()).json();
        let text = read(promoted["file"].as_str().unwrap());
        home.cli(&["undo"]).ok();
        (promoted["warnings"].to_string(), text)
    };
    write(home.project.join("AGENTS.md"), "Run make.\n");
    assert_eq!(warnings(&["--to", "AGENTS.md"]).0, "[]");
    assert_eq!(warnings(&[]).1, format!("@AGENTS.md\n\n## Key Facts\n- {RULE}\n"));
    assert!(!home.project.join("CLAUDE.md").exists());
    assert!(warnings(&["--to", ".claude/CLAUDE.md"]).1.starts_with("@../AGENTS.md\n"));
    for unloaded in ["../elsewhere/CLAUDE.md", ".claude/rules/packages.mdc"] {
        assert!(warnings(&["--to", unloaded]).0.contains("does not load"), "{unloaded}");
    }
    write(home.project.join("CLAUDE.md"), "Be brief.\n");
    assert!(warnings(&["--to", "AGENTS.md"]).0.contains("Add the line @AGENTS.md"));
    write(home.project.join("CLAUDE.md"), format!("@AGENTS.md\n\n- {RULE}\n"));
    assert_eq!(warnings(&["--to", "AGENTS.md"]).0, "[]");
    assert_eq!(warnings(&[]).1.matches(RULE).count(), 1);

    let (home, id) = home_with(&[RULE, "--global"]);
    assert!(home.cli(&["promote", &id, "--yes"]).ok().contains("no longer read it in your other projects"));
}

#[test]
fn a_file_that_is_unfit_changes_nothing() {
    let (home, id) = home_with(&[RULE]);
    let memory = home.memory_md();
    for to in [home.project.clone(), home.project.join(".env"), home.memory_md_path(), home.global_path()] {
        assert!(
            home.cli(&["promote", &id, "--yes", "--to", to.to_str().unwrap()])
                .failure()
                .contains("Name a file")
        );
    }
    #[cfg(unix)]
    {
        let outside = home.root.join("outside.md");
        std::os::unix::fs::symlink(&outside, home.project.join("CLAUDE.md")).unwrap();
        assert!(home.cli(&["promote", &id, "--yes"]).failure().contains("link") && !outside.exists());
    }
    assert_eq!(home.memory_md(), memory);
}

#[test]
fn a_purge_names_the_file_that_still_has_the_entry() {
    let (home, id) = home_with(&[RULE, "--before", "npm install"]);
    home.cli(&["promote", &id, "--yes"]).ok();
    let purged = home.cli(&["forget", &id, "--purge", "--yes", "--json"]).json();
    assert!(purged["still_in"][0].as_str().unwrap().ends_with("CLAUDE.md"));
    assert_eq!(hold(&home), None);
}
