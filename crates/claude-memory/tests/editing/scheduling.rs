//! When a clean-up runs without being asked for.

use serde_json::json;
use testkit::{Home, Task, write};

use crate::support::*;

/// A home whose memory files were filled after memcore first saw them, and so need no announcement.
fn grown(memory_md: &str) -> Home {
    let home = Home::new();
    home.cli(&["show"]).ok();
    home.write_memory_md(memory_md);
    home
}

/// Returns the number of clean-up calls so far.
fn work(home: &Home) -> usize {
    home.hold_session("Let us get on with the export.");
    home.settle();
    home.calls(Task::CleanUp).len()
}

#[test]
fn it_is_due_after_the_tenth_extraction() {
    let home = grown(&notes(0..151));
    assert_eq!([(); 10].map(|()| work(&home)), [0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn each_limit_makes_it_due_only_once_it_is_passed() {
    let wide = |count| (0..count).map(|number| format!("- {number:0>197}\n")).collect::<String>();
    for (every, is_global, at_limit, over) in [
        (1, false, notes(0..150), notes(0..151)),
        (1, false, wide(90), wide(91)),
        (1, true, notes(0..80), notes(0..81)),
        (10, false, notes(0..180), notes(0..181)),
        (10, false, wide(110), wide(111)),
    ] {
        let home = grown("");
        home.configure(&format!("[gc]\nevery_extractions = {every}\n"));
        let calls = [at_limit, over].map(|text| {
            write(if is_global { home.global_path() } else { home.memory_md_path() }, text);
            work(&home)
        });
        assert_eq!(calls, [0, 1]);
    }
}

#[test]
fn it_runs_after_the_extraction_and_is_skipped_while_nothing_changes() {
    let home = grown(&notes(0..181));
    home.answer_operations(Task::Learn, json!([add("Exports come next.", "on with the export")]));
    assert_eq!([work(&home), work(&home)], [1, 1]);
    assert!(home.calls(Task::CleanUp)[0].input.contains("Exports come next."));
    shows!(home.cli(&["gc"]), @"
    Skipped project memory: nothing has changed since the last clean-up.
    Skipped global memory: it has no entries.
    ");
    home.cli(&["remember", "Use pnpm."]).ok();
    assert_eq!(work(&home), 2);
}

#[test]
fn the_first_run_on_an_older_file_is_announced_a_session_ahead() {
    let home = home_with(notes(0..190));
    assert_eq!([work(&home), work(&home)], [0, 0]);
    let mut session = home.session();
    let notice = home.shorten(&session.start().notice());
    shows!(notice, @"memcore will clean up your project memory (190 lines, 4640 characters) after this session. Pinned entries stay, and whatever is removed is archived. Preview it with `claude-memory gc --dry-run`, or turn it off with `claude-memory config set gc.automatic false`.");
    session.exchange("Let us get on with the export.").end();
    home.cli(&["flush"]).ok();
    assert_eq!(home.calls(Task::CleanUp).len(), 1);
}

#[test]
fn it_can_be_switched_off_and_no_other_command_starts_it() {
    let home = grown(&notes(0..250));
    for command in [&["remember", "Use pnpm."][..], &["show"], &["stats"], &["history"], &["flush"]] {
        home.cli(command).ok();
    }
    home.configure("[gc]\nautomatic = false\nevery_extractions = 1\n");
    assert_eq!(work(&home), 0);
    assert_eq!(archive(&home), "");
}

#[test]
fn an_automatic_run_needs_no_model() {
    let home = grown(&notes(0..250));
    home.configure("[gc]\nuse_model = false\n");
    assert_eq!(work(&home), 0);
    assert_eq!(home.memory_md(), notes(0..180));
    shows!(home.session().start().notice(), @"memcore archived 70 entries. See `claude-memory history`.");
}
