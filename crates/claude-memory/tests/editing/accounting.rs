//! `why`, `history`, `undo`, and the line of news at a session's start.

use serde_json::json;
use testkit::{Home, Task};

use crate::support::*;

#[test]
fn why_gives_the_session_the_words_and_what_was_replaced() {
    let home = home_with("- Batches hold 500 rows.\n");
    let old = home.id_of("500");
    let words = "we raised the batch size to 900";
    let operation =
        json!({"op": "supersede", "entry": "e1", "text": "Batches hold 900 rows.", "evidence": words});
    home.answer_operations(Task::Learn, json!([operation]));
    home.hold_session(words);
    shows!(home.cli(&["why", &home.id_of("900")]), @r#"
    d1b0f3b  Batches hold 900 rows.
      Status     in project memory
      Source     learnt from a session, [date] [time]
      Session    00000001-0000-4000-8000-000000000000, [date] [time]
      You said   "we raised the batch size to 900"
      Replaced   Batches hold 500 rows.
    "#);
    shows!(home.cli(&["why", &old]), @"
    9651691  Batches hold 500 rows.
      Status     archived on [date] [time]: it became d1b0f3b
      Source     written to the file by Claude or by hand, before memcore first saw it
    ");
}

#[test]
fn an_entry_edited_by_hand_keeps_its_source() {
    let home = Home::new();
    let session = learn(&home, "we always use pnpm here", "Use pnpm for all installs.");
    home.write_memory_md(home.memory_md().replace("all installs", "all local installs"));
    let why = home.cli(&["why", &home.id_of("local"), "--json"]).json();
    assert_eq!(why["origin"]["session"], session);
    assert_eq!(why["replaced"], json!(["Use pnpm for all installs."]));
}

#[test]
fn history_lists_our_changes_and_other_writers() {
    let home = home_with("- Old note.\n");
    learn(&home, "we always use pnpm here", "Use pnpm.");
    home.write_memory_md(home.memory_md().replace("- Old note.", "- Written by Claude."));
    home.cli(&["remember", "Be brief.", "--global"]).ok();
    home.cli(&["undo"]).ok();
    shows!(home.cli(&["history"]), @"
    4  [date] [time]  a direct edit (by Claude, an editor or a tool)
      removed   2f97f55  Old note.
      added     82d5216  Written by Claude.
    3  [date] [time]  you, undoing 2
      removed   a312948  Be brief. (global)
    2  [date] [time]  you (undone)
      added     a312948  Be brief. (global)
    1  [date] [time]  learning from session 00000001-0000-4000-8000-000000000000
      added     3b24297  Use pnpm.
    ");
    assert_eq!(home.cli(&["history", "--limit", "1", "--json"]).json()["older"], 3);
}

#[test]
fn undo_walks_back_through_our_changes_and_can_itself_be_undone() {
    let home = Home::new();
    home.cli(&["remember", "One."]).ok();
    home.cli(&["remember", "Two."]).ok();
    shows!(home.cli(&["undo"]), @"
    Undid change 2.
    removed   a7d46e3  Two.
    ");
    home.cli(&["undo"]).ok();
    assert!(!home.memory_md_path().exists());
    assert!(home.cli(&["undo"]).failure().contains("nothing to undo"));
    home.cli(&["undo", "4"]).ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- One.\n");
}

#[test]
fn undo_keeps_later_edits() {
    let home = home_with("## Key Facts\n- One.\n- Two.\n- Three.\n");
    home.cli(&["forget", &home.id_of("Two")]).ok();
    home.write_memory_md(format!("# Title\n\n{}- By hand.\n", home.memory_md()));
    home.cli(&["remember", "Four."]).ok();
    home.cli(&["undo", "1"]).ok();
    assert_eq!(home.memory_md(), "# Title\n\n## Key Facts\n- One.\n- Two.\n- Three.\n- By hand.\n- Four.\n");
    assert!(!archive(&home).contains("Two"));
}

#[test]
fn undo_leaves_an_entry_that_was_pinned_since_with_its_topic_file() {
    let home = Home::new();
    let text = "The export runs in batches and retries. ".repeat(12);
    home.cli(&["remember", &text]).ok();
    home.cli(&["pin", &home.id_of("export")]).ok();
    let before = markdown(&home);
    assert!(home.cli(&["undo", "1"]).ok().contains("it was changed or removed later"));
    assert_eq!(markdown(&home), before);
}

#[test]
fn undo_reports_and_records_only_what_it_has_really_changed() {
    let home = Home::new();
    home.cli(&["remember", "Staging listens on port 5000 behind the proxy."]).ok();
    home.write_memory_md(home.memory_md().replace("5000", "7000"));
    shows!(home.cli(&["undo", "1"]), @"
    Nothing of change 1 was left to undo.
    Not undone, because it was changed or removed later: - Staging listens on port 5000 behind the proxy.
    ");
    assert!(home.memory_md().contains("7000") && !home.cli(&["history"]).ok().contains("removed"));
}

#[test]
fn an_entry_that_was_added_again_stays_in_the_archive_when_its_removal_is_undone() {
    let home = home_with("- Use pnpm.\n- Other.\n");
    home.cli(&["forget", &home.id_of("pnpm")]).ok();
    home.cli(&["remember", "Use pnpm."]).ok();
    home.cli(&["undo", "1"]).ok();
    assert_eq!(home.memory_md().matches("pnpm").count(), 1);
    home.cli(&["undo", "2"]).ok();
    assert!(archive(&home).contains("- Use pnpm.\n"));
}

#[test]
fn undo_brings_back_a_file_that_another_writer_overwrote() {
    let memory_md = "# Memory\n\n## Feedback\n- 📌 Never push to main.\n- Use pnpm.\n";
    let home = home_with(memory_md);
    home.cli(&["show"]).ok();
    home.write_memory_md("API Error: 529 Overloaded\n");
    shows!(home.cli(&["history"]), @"
    1  [date] [time]  a direct edit (by Claude, an editor or a tool)
      removed   3b24297  Use pnpm.
      removed   891511c  📌 Never push to main.
      added     fa2ccf0  API Error: 529 Overloaded
    ");
    home.cli(&["undo", "1"]).ok();
    assert_eq!(home.memory_md(), memory_md);
}

#[test]
fn undo_of_learning_takes_back_the_journal_too() {
    let home = home_with("- Old note.\n");
    let before = markdown(&home);
    learn(&home, "we always use pnpm here", "Use pnpm.");
    assert_eq!(markdown(&home).len(), 2);
    home.cli(&["undo"]).ok();
    assert_eq!(markdown(&home), before);
}

#[test]
fn the_next_session_is_told_once_what_was_learnt_and_archived() {
    let home = home_with(notes(0..3));
    learn(&home, "we always use pnpm here", "Use pnpm.");
    home.answer_operations(Task::CleanUp, archive_each(1..2));
    home.cli(&["gc"]).ok();
    home.cli(&["remember", "The user knows of this one."]).ok();
    shows!(home.session().start().notice(), @r#"memcore learnt 1 entry ("Use pnpm."), archived 1 entry. See `claude-memory history`."#);
    assert_eq!(home.session().start().notice(), "");
}

#[test]
fn what_was_taken_back_is_no_news() {
    for forgets in [false, true] {
        let home = Home::new();
        learn(&home, "we always use pnpm here", "Use pnpm.");
        let id = home.id_of("pnpm");
        home.cli(&if forgets { vec!["forget", &id] } else { vec!["undo"] }).ok();
        assert_eq!(home.session().start().notice(), "");
        assert!(!home.memory_md().contains("pnpm"));
    }
}
