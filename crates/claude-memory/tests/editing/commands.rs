//! `remember`, `forget`, `pin`, `unpin`, `restore` and the slash commands.

use serde_json::json;
use testkit::{Home, Output, files_in, read, write};

use crate::support::*;

fn slash(home: &Home, command: &str, text: &str) -> Output {
    home.run(
        home.command("claude-memory").args(["slash", command]),
        format!("{text}\n(end of text)\n").as_bytes(),
    )
}

#[test]
fn remember_files_each_entry_by_kind_and_scope_with_no_model() {
    let home = Home::new();
    shows!(home.cli(&["remember", "Use", "pnpm."]), @"added     3b24297  Use pnpm.");
    home.cli(&["remember", "Never push to main.", "--kind", "feedback", "--pin"]).ok();
    home.cli(&["remember", "Read @notes.md first.", "--global"]).ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- Use pnpm.\n\n## Feedback\n- 📌 Never push to main.\n");
    assert_eq!(read(home.global_path()), "## Key Facts\n- Read \\@notes.md first.\n");
    shows!(home.cli(&["show"]), @r"
    Project memory (2 entries) ~/.claude/projects/-HOME-shop/memory/MEMORY.md

    Key Facts
      3b24297  Use pnpm.

    Feedback
      891511c  📌 Never push to main.

    Global memory (1 entry) ~/.claude/rules/global-memory.md

    Key Facts
      497a361  Read \@notes.md first.
    ");
    assert_eq!(home.call_count(), 0);
}

#[test]
fn remembering_again_confirms_even_a_text_that_went_to_a_topic_file() {
    let home = Home::new();
    let long = "The export runs in batches and retries. ".repeat(12);
    for text in ["Use pnpm.", &long] {
        home.cli(&["remember", text]).ok();
        let before = markdown(&home);
        assert_eq!(home.cli(&["remember", text, "--json"]).json()["lines"][0]["verb"], "confirmed");
        assert_eq!(markdown(&home), before);
    }
    home.cli(&["remember", &format!("{long} It ends differently.")]).ok();
    assert_eq!(files_in(&home.memory).len(), 3);
}

#[test]
fn a_huge_pin_leaves_the_rest_of_memory_loaded() {
    let home = home_with("## Key Facts\n- First.\n\n## Other\n- Last.\n");
    home.cli(&["remember", "--pin", &"A pasted log line. ".repeat(1500)]).ok();
    assert!(loaded(&home).contains("- 📌 [A pasted log") && loaded(&home).contains("- Last."));
}

#[test]
fn remember_redacts_secrets() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    home.cli(&["remember", &format!("The CI token is {token}")]).ok();
    assert!(home.memory_md().contains("The CI token is"));
    assert!(home.files_holding(&token).is_empty());
}

#[test]
fn pin_and_unpin_keep_the_id_and_the_bullet() {
    let home = home_with("* Use pnpm.\n1. 📌\u{fe0f} Typed on a phone.\n");
    let id = home.id_of("pnpm");
    shows!(home.cli(&["pin", &id[..4]]), @"pinned    3b24297  Use pnpm.");
    shows!(home.cli(&["pin", &id]), @"Nothing needed changing.");
    home.cli(&["unpin", &home.id_of("phone")]).ok();
    assert_eq!(home.memory_md(), "* 📌 Use pnpm.\n1. Typed on a phone.\n");
    home.cli(&["unpin", &id]).ok();
    assert_eq!(home.memory_md(), "* Use pnpm.\n1. Typed on a phone.\n");
}

#[test]
fn a_pinned_heading_gives_no_new_entry_a_pin() {
    let home = home_with("## 📌 Key Facts\n- Mine.\n");
    home.cli(&["remember", "Use pnpm."]).ok();
    assert_eq!(home.memory_md(), "## 📌 Key Facts\n- Mine.\n\n## Key Facts\n- Use pnpm.\n");
    shows!(home.cli(&["unpin", &home.id_of("Mine")]), @"
    --- stderr
    claude-memory: entry 6c23ed6 is pinned by its heading. Move it, or take the 📌 off the heading.
    --- exit 1
    ");
}

#[test]
fn restore_brings_back_an_entry_with_its_topic_file_and_decision() {
    let home = home_with("## Key Facts\n- Stays.\n- [Tax](tax.md) — rounding\n");
    write(home.memory.join("tax.md"), "Half to even.\n");
    home.cli(&["remember", "Exports use a queue.", "--kind", "decision"]).ok();
    let ids = ["Tax", "Exports use"].map(|text| home.id_of(text));
    shows!(home.cli(&["forget", &ids[0]]), @"
    forgot    45936f1  [Tax](tax.md) — rounding
    `claude-memory undo 2` brings it back.
    ");
    home.cli(&["forget", &ids[1]]).ok();
    assert!(!home.memory.join("tax.md").exists() && !home.cli(&["decisions"]).ok().contains("queue"));

    for id in &ids {
        home.cli(&["restore", id]).ok();
    }
    assert_eq!(read(home.memory.join("tax.md")), "Half to even.\n");
    assert!(home.cli(&["decisions"]).ok().contains("Exports use a queue."));
    assert_eq!(archive(&home).trim(), "");
    shows!(home.memory_md(), @"
    ## Key Facts
    - Stays.
    - [Tax](tax.md) — rounding

    ## Decisions
    - Exports use a queue.
    📌 Full decision log: memory/DECISIONS.md
    ");
}

#[test]
fn restore_reaches_an_old_archive_and_what_was_deleted_by_hand() {
    let table = "| a | b |\n|---|---|\n| 1 | 2 |\n";
    let home = home_with(format!("## Key Facts\n- Stays.\n\n## Ports\n{table}"));
    write(home.memory.join("ARCHIVE.md"), read(testkit::fixture("legacy/ARCHIVE.md")));
    let id = home.id_of("| a |");
    home.write_memory_md("## Key Facts\n- Stays.\n");
    home.cli(&["restore", &id]).ok();
    let archived = home.cli(&["show", "archive", "--json"]).json();
    home.cli(&["restore", archived["files"][0]["entries"][1]["id"].as_str().unwrap()]).ok();
    assert_eq!(
        home.memory_md(),
        format!("## Key Facts\n- Stays.\n- Staging used SQLite until December.\n\n## Ports\n{table}")
    );
}

#[test]
fn a_request_that_cannot_be_met_says_what_to_do() {
    let home = home_with("- Use pnpm.\n- Gone.\n\n```sh\nmake\n```\n");
    let [live, gone, block] = ["pnpm", "Gone", "make"].map(|text| home.id_of(text));
    home.cli(&["forget", &gone]).ok();
    let requests = [
        ["remember", " - "],
        ["forget", "fffffff"],
        ["forget", &gone],
        ["pin", &gone],
        ["pin", &block],
        ["restore", &live],
        ["undo", "99"],
    ];
    let before = markdown(&home);
    shows!(requests.map(|request| home.cli(&request).failure()).concat(), @r#"
    claude-memory: there is nothing to remember. Give the text, such as: remember "Use pnpm."
    claude-memory: no entry has the id "fffffff". `claude-memory show` lists the ids, and `show archive` the archived ones.
    claude-memory: entry 7f4f564 was already removed. To erase its text too, add --purge.
    claude-memory: entry 7f4f564 is not in memory. Bring it back with `claude-memory restore 7f4f564`.
    claude-memory: entry 62aa9b3 is a table or block, which a 📌 in front would break. Put one in its heading.
    claude-memory: entry 3b24297 is in memory already. `claude-memory show archive` lists the entries that can be restored.
    claude-memory: there is no change 99 in this project. `claude-memory history` lists them.
    "#);
    assert_eq!(markdown(&home), before);
}

#[test]
fn slash_remember_takes_shell_syntax_as_text() {
    let home = Home::new();
    let text = r#"Say "hi", it's $HOME; `ls` $(ls) --json"#;
    slash(&home, "remember", &format!("--pin {text}")).ok();
    shows!(slash(&home, "remember", "--global --pin"), @r#"Not done: there is nothing to remember. Give the text, such as: remember "Use pnpm.""#);
    assert_eq!(home.memory_md(), format!("## Key Facts\n- 📌 {text}\n"));
    assert!(!home.global_path().exists());
}

#[test]
fn slash_forget_acts_only_on_a_single_match() {
    let home = Home::new();
    shows!(slash(&home, "forget", "pnpm"), @"Not done: memory has no entries.");
    home.write_memory_md("- Use pnpm here.\n- Use tabs here.\n- Use pnpm here.\n");
    slash(&home, "forget", "use").ok();
    assert_eq!(home.memory_md().lines().count(), 3);
    slash(&home, "forget", "PNPM").ok();
    assert_eq!(home.memory_md(), "- Use tabs here.\n");
    shows!(slash(&home, "forget", "spaces"), @"Nothing was forgotten: no entry has these words. Try other words.");
}

#[test]
fn slash_forget_lists_only_the_entries_that_match() {
    let home = Home::new();
    home.write_memory_md("- Use the Redis cache for carts.\n- The Redis cache is flushed nightly.\n- Redis runs in Docker.\n- Use the tabs.\n");
    shows!(slash(&home, "forget", "redis cache"), @"
    Nothing was forgotten: 2 entries have these words. To forget one of these, type /forget ID:
      dd6afa2  Use the Redis cache for carts.
      2d0f7fd  The Redis cache is flushed nightly.
    ");
    shows!(slash(&home, "forget", "the thing about docker and redis"), @"
    Nothing was forgotten: no entry has exactly these words. To forget one of these, type /forget ID:
      8a3b0d8  Redis runs in Docker.
    ");
    shows!(slash(&home, "forget", "the kafka"), @"Nothing was forgotten: no entry has these words. Try other words.");
    home.write_memory_md(String::from_iter((0..17).map(|number| format!("- Port {number} is taken.\n"))));
    assert!(slash(&home, "forget", "port").ok().ends_with("and 2 more. Give more words.\n"));
}

#[test]
fn tags_are_kept_outside_the_file() {
    let home = Home::new();
    home.cli(&["remember", "Use pnpm.", "--tag", "Tools", "--tag", "tools", "--tag", "js"]).ok();
    assert_eq!(home.cli(&["why", &home.id_of("pnpm"), "--json"]).json()["tags"], json!(["tools", "js"]));
    assert_eq!(home.memory_md(), "## Key Facts\n- Use pnpm.\n");
}

#[test]
fn slash_text_that_the_client_cut_short_is_refused() {
    let home = Home::new();
    let output = home.run(home.command("claude-memory").args(["slash", "remember"]), b"Use ");
    assert!(output.ok().contains("three backticks") && home.memory_md().is_empty());
}
