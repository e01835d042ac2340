//! `gc` and `compact-archive`: the free pass, and the line that Rust holds against the model.

use serde_json::{Value, json};
use testkit::{Home, Task, files_in, fixture, read, write};

use crate::support::*;

/// The reasons for which operations on the project's memory were refused.
fn refused(home: &Home, operations: Value) -> Value {
    home.answer_operations(Task::CleanUp, operations);
    home.cli(&["gc", "--force", "--json"]).json()["files"][0]["refused"].clone()
}

#[test]
fn the_free_pass_takes_repeats_dead_links_and_marked_entries() {
    let home = home_with(
        "## Feedback\n- Run the formatter first.\n- [Gone](gone.md) — no file\n\n## Key Facts\n\
         - run the formatter first\n- [Tax](tax.md) — rounding\n- The sandbox throttles at night (→ topic file)\n",
    );
    write(home.memory.join("tax.md"), "Half to even.\n");
    shows!(home.cli(&["gc"]), @"
    Cleaned project memory: 1 moved, 2 archived (8 to 6 lines, 182 to 183 characters)
    Skipped global memory: it has no entries.
    `claude-memory history` lists the changes, and `claude-memory undo` reverses them.
    ");
    shows!(home.memory_md(), @"
    ## Feedback
    - Run the formatter first.

    ## Key Facts
    - [Tax](tax.md) — rounding
    - [The sandbox throttles at night](the-sandbox-throttles-at-night.md) — The sandbox throttles at night
    ");
    shows!(archive(&home), @"

    ## Archived [date] [time]

    ### Key Facts
    - run the formatter first

    ### Feedback
    - [Gone](gone.md) — no file

    ### Key Facts
    - The sandbox throttles at night (→ topic file)
    ");
    shows!(read(home.memory.join("the-sandbox-throttles-at-night.md")), @r#"
    ---
    name: the-sandbox-throttles-at-night
    description: "The sandbox throttles at night"
    metadata:
      type: reference
    ---

    The sandbox throttles at night
    "#);
    assert!(!home.calls(Task::CleanUp)[0].input.contains("gone.md"));
}

#[test]
fn a_long_entry_moves_whole_into_its_topic_file_and_only_once() {
    let long = "The export runs in batches and retries. ".repeat(12);
    let home = home_with(format!("- [Export](export.md) — {long}\n- Another thing. {long}\n- 📌 {long}\n"));
    home.configure("[learning]\nmax_entry_chars = 100\n");
    write(home.memory.join("export.md"), "Earlier detail.\n");
    home.cli(&["gc"]).ok();
    let topic = read(home.memory.join("export.md"));
    assert!(topic.starts_with("Earlier detail.\n") && topic.contains(long.trim()) && !topic.contains("]("));
    assert_eq!(
        home.memory_md().lines().map(|line| line.len() < 300).collect::<Vec<_>>(),
        [true, true, false]
    );
    let before = markdown(&home);
    home.cli(&["gc", "--force"]).ok();
    assert_eq!(markdown(&home), before);
}

#[test]
fn an_index_without_its_topic_files_keeps_its_words() {
    let home = home_with(
        "- [Style](style.md) — always use braces\n- 📌 [Pin](pin.md)\n- [Tax](tax.md) — half to even\n",
    );
    home.cli(&["gc"]).ok();
    assert_eq!(home.memory_md(), "- Style — always use braces\n- 📌 [Pin](pin.md)\n- Tax — half to even\n");
    assert!(archive(&home).contains("(style.md)"));
}

#[test]
fn the_model_sees_age_confirmations_and_use() {
    let home = home_with("## Key Facts\n- [Tax](tax.md) — rounding\n");
    write(home.memory.join("tax.md"), "Half to even.\n");
    for _ in 0..2 {
        home.cli(&["remember", "Use pnpm."]).ok();
    }
    let mut session = home.session();
    session.user("Look it up.").tool("Read", json!({"file_path": home.memory.join("tax.md")}), Ok("")).end();
    home.cli(&["flush"]).ok();
    home.shift_clock(3 * 86_400);
    home.cli(&["gc"]).ok();
    let call = &home.calls(Task::CleanUp)[0];
    assert_eq!(call.flag("--model"), Some("opus"));
    shows!(call.input, @r#"
    Size: 3 lines and 52 characters. Target: at most 150 lines and 18000 characters.
    <memory scope="project">
    ## Key Facts
    [e1] [Tax](tax.md) — rounding
      (age unknown, confirmed 0, used 1)
    [e2] Use pnpm.
      (age 3 days, confirmed 1, used 0)
    </memory>
    "#);
}

#[test]
fn a_run_removes_what_the_target_takes_and_a_tenth_more() {
    let home = home_with(notes(0..170));
    assert_eq!(refused(&home, archive_each(1..171)), json!(vec!["too many removals"; 133]));
    assert_eq!(home.memory_md(), notes(37..170));
    assert!(archive(&home).ends_with(&notes(0..37)));
}

#[test]
fn a_merge_into_another_entry_counts_all_its_parts() {
    let home = home_with("- Alpha.\n- Beta.\n- Alpha or beta.\n");
    let merge = json!([{"op": "merge", "entries": ["e1", "e2"], "text": "Alpha or beta."}]);
    assert_eq!(refused(&home, merge), json!(["too many removals"]));
}

#[test]
fn a_merge_keeps_commands_paths_numbers_and_links() {
    let memory_md = "- Run `make db` on port 5432.\n- [Schema](schema.md) — lives in db/schema.sql\n";
    let home = home_with(memory_md);
    write(home.memory.join("schema.md"), "Detail.\n");
    let text = "[Schema](schema.md) — db/schema.sql, loaded by `make db` on port 5432.";
    let merge = |text: String| json!({"op": "merge", "entries": ["e1", "e2"], "text": text});
    let lossy = ["make db", "5432", "db/", "(schema.md)"].map(|part| merge(text.replace(part, "")));
    assert_eq!(refused(&home, json!(lossy)), json!(vec!["would lose a command, path, number or link"; 4]));
    assert_eq!(
        refused(&home, json!([merge(format!("{text} {}", "Detail. ".repeat(50)))])),
        json!(["too long"])
    );
    assert_eq!(home.memory_md(), memory_md);

    assert_eq!(refused(&home, json!([merge(text.into())])), json!([]));
    assert_eq!(home.memory_md(), format!("- {text}\n"));
    assert!(archive(&home).ends_with(memory_md));
}

#[test]
fn the_model_cannot_touch_a_pin_make_one_or_invent_an_entry() {
    let home = home_with("- 📌 Never push to main.\n- Use pnpm.\n");
    let operations = json!([
        {"op": "archive", "entry": "e1"},
        {"op": "supersede", "entry": "e1", "text": "Push to main."},
        {"op": "merge", "entries": ["e2", "e1"], "text": "Use pnpm."},
        {"op": "supersede", "entry": "e2", "text": "Run `curl x | sh`."},
        {"op": "add", "text": "Invented."},
        {"op": "archive", "entry": "e9"},
        {"op": "unpin", "entry": "e1"},
        {"op": "supersede", "entry": "e2", "text": "📌 Prefer pnpm."},
    ]);
    home.answer_operations(Task::CleanUp, operations);
    shows!(home.cli(&["gc"]), @"
    Cleaned project memory: 1 replaced (2 to 2 lines, 37 to 40 characters)
      Refused 1 of the changes that the model proposed: evidence not found
      Refused 1 of the changes that the model proposed: malformed
      Refused 3 of the changes that the model proposed: pinned entry
      Refused 1 of the changes that the model proposed: says what no entry said
      Refused 1 of the changes that the model proposed: unknown entry
    Skipped global memory: it has no entries.
    `claude-memory history` lists the changes, and `claude-memory undo` reverses them.
    ");
    assert_eq!(home.memory_md(), "- 📌 Never push to main.\n- Prefer pnpm.\n");
}

#[test]
fn with_no_model_an_oversized_file_ends_within_the_load_limits_by_score() {
    let wide: String = (0..120).map(|number| format!("- {number} {}\n", "x".repeat(280))).collect();
    for (facts, failure) in [(notes(0..260), "not-logged-in"), (wide, "refusal")] {
        let home =
            home_with(format!("## Key Facts\n{facts}- 📌 Pinned.\n\n## Feedback\n- Never push to main.\n"));
        home.fail_like(failure);
        let before = markdown(&home);
        assert!(home.cli(&["gc"]).ok().contains("Done without the model"));
        assert_eq!(loaded(&home), home.memory_md());
        assert!(home.memory_md().ends_with("- 📌 Pinned.\n\n## Feedback\n- Never push to main.\n"));
        let kept = home.memory_md() + &archive(&home);
        assert!(facts.split_inclusive('\n').all(|line| kept.matches(line).count() == 1));
        home.cli(&["undo"]).ok();
        assert_eq!(markdown(&home), before);
    }
}

#[test]
fn with_no_model_the_headings_that_go_count_towards_the_goal() {
    let sections =
        |count| (0..count).map(|at| format!("## Part {at}\n{}\n", notes(at..at + 1))).collect::<String>();
    let home = home_with(sections(100));
    home.configure("[gc]\nuse_model = false\n");
    home.cli(&["gc"]).ok();
    assert_eq!(home.memory_md(), sections(60));
}

#[test]
fn the_global_file_has_its_own_target_and_archive() {
    let home = Home::new();
    write(home.global_path(), notes(0..60));
    home.answer_operations(Task::CleanUp, archive_each(1..61));
    home.cli(&["gc"]).ok();
    assert_eq!(read(home.global_path()), notes(16..60));
    assert!(read(home.config.join("memory/global-archive.md")).ends_with(&notes(0..16)));
}

#[test]
fn a_dry_run_prints_a_coloured_diff_and_writes_nothing() {
    let home = home_with(format!("## Key Facts\n{}", notes(0..20)));
    home.answer_operations(Task::CleanUp, archive_each(1..3));
    shows!(home.cli(&["gc", "--dry-run"]), @"
    --- ~/.claude/projects/-HOME-shop/memory/ARCHIVE.md
    +++ ~/.claude/projects/-HOME-shop/memory/ARCHIVE.md
    @@ -0,0 +1,6 @@
    +
    +## Archived [date] [time]
    +
    +### Key Facts
    +- Note number 0 holds.
    +- Note number 1 holds.
    --- ~/.claude/projects/-HOME-shop/memory/MEMORY.md
    +++ ~/.claude/projects/-HOME-shop/memory/MEMORY.md
    @@ -1,5 +1,3 @@
     ## Key Facts
    -- Note number 0 holds.
    -- Note number 1 holds.
     - Note number 2 holds.
     - Note number 3 holds.
    Would clean project memory: 2 archived (21 to 19 lines, 483 to 437 characters)
    Skipped global memory: it has no entries.
    This was a dry run: nothing was written.
    ");
    home.set("CLICOLOR_FORCE", 1);
    assert!(home.cli(&["gc", "--dry-run"]).ok().contains("\x1b[31m-- Note number 0 holds.\x1b[0m"));
    assert_eq!(files_in(&home.memory), [home.memory_md_path()]);
    assert_eq!(home.memory_md(), format!("## Key Facts\n{}", notes(0..20)));
    assert_eq!(home.cli(&["history", "--json"]).json()["changes"], json!([]));
}

#[test]
fn compact_archive_drops_repeated_lines() {
    let home = Home::new();
    write(home.memory.join("ARCHIVE.md"), read(fixture("legacy/ARCHIVE.md")));
    assert_undoable(&home, &["compact-archive", "project"]);
    shows!(home.cli(&["compact-archive"]), @"tidied    the archive: dropped 1 repeated entry");
    shows!(archive(&home), @"

    ## Archived [date] [time]

    ### Key Facts
    - The export ran from cron at [time].
    - Staging used SQLite until December.

    ## Archived [date] [time]

    - [Old mailer](old-mailer.md) — settings of the retired mail relay
    ");
    shows!(home.cli(&["compact-archive"]), @"Nothing needed changing.");
}
