//! Entries, topic files and decisions, which can answer any prompt.

use serde_json::json;
use testkit::{Home, Task, write};

use crate::{CAUSE, QUESTION, ask, ask_later, indexed, texts};

#[test]
fn loaded_memory_is_not_repeated_but_its_topic_file_and_what_lies_past_the_limit_are() {
    let filler: String = (0..200).map(|number| format!("- Note {number}.\n")).collect();
    let home = indexed(|home| {
        home.session().claude("Staging listens on port 5000, I believe.");
        home.write_memory_md(format!("- Staging listens on port 6432.\n- [Exports](exports.md) — pitfalls\n{filler}- Refunds need the ledger flag.\n"));
        write(home.memory.join("exports.md"), CAUSE);
    });
    assert_eq!(ask(&home.session(), "Which port does staging listen on?"), "");
    assert!(ask(&home.session(), QUESTION).contains(&format!("id {}) {CAUSE}", home.id_of("Exports"))));
    assert!(ask(&home.session(), "What do refunds need?").contains("ledger flag"));
    home.set("CLAUDE_CODE_DISABLE_AUTO_MEMORY", 1);
    assert!(
        ask(&home.session(), "Which port does staging listen on?").lines().nth(2).unwrap().contains("6432")
    );
}

#[test]
fn what_was_deleted_or_changed_since_indexing_is_not_offered() {
    let edits: [fn(&Home); 3] = [
        |home| home.write_memory_md("- Something else.\n"),
        |home| std::fs::remove_file(home.memory.join("exports.md")).unwrap(),
        |home| write(home.memory.join("exports.md"), CAUSE.replace('7', "8")),
    ];
    for edit in edits {
        let home = indexed(|home| {
            home.write_memory_md("- [Exports](exports.md) — pitfalls\n");
            write(home.memory.join("exports.md"), CAUSE);
        });
        assert!(ask(&home.session(), QUESTION).contains(CAUSE));
        edit(&home);
        assert_eq!(ask(&home.session(), QUESTION), "");
    }
}

#[test]
fn a_forgotten_fact_does_not_return_from_the_talk_or_journal_behind_it() {
    let home = Home::new();
    let entry = "Cron holds the advisory lock that the invoice export needs.";
    home.answer(Task::Learn, json!({"operations": [{"op": "add", "text": entry, "evidence": "cron holds advisory lock"}], "journal": [CAUSE]}));
    home.hold_session(CAUSE);
    home.settle();
    home.cli(&["forget", &home.id_of("Cron")]).ok();
    assert_eq!(ask(&home.session(), QUESTION), "");
    home.cli(&["index", "--rebuild"]).ok();
    assert_eq!(ask(&home.session(), QUESTION), "");
}

#[test]
fn an_entry_from_after_the_sessions_start_is_not_loaded_and_so_is_recalled() {
    let home = indexed(|_| {});
    let session = home.session();
    session.start();
    home.cli(&["remember", "Kafka topic names use dots as separators."]).ok();
    home.cli(&["index"]).ok();
    assert!(ask(&session, "How are Kafka topic names separated?").contains("dots"));
}

#[test]
fn the_topic_file_of_a_superseded_entry_no_longer_speaks_for_it() {
    let home = Home::new();
    let learn = |operation: serde_json::Value| {
        home.answer_operations(Task::Learn, json!([operation]));
        home.hold_session("Sessions go in Redis, or else in Postgres. Go with that one.");
    };
    learn(
        json!({"op": "add", "text": "Use Redis for sessions.", "detail": "The session store lives in Redis.", "evidence": "go with that"}),
    );
    learn(
        json!({"op": "supersede", "entry": "e1", "text": "Use Postgres for sessions.", "evidence": "with that one"}),
    );
    assert!(
        home.memory_md().contains("[Use Postgres for sessions](use-redis-for-sessions.md)"),
        "{}",
        home.memory_md()
    );
    let session = home.session();
    assert!(
        !(ask(&session, "Where does the session store live?") + &session.start().context())
            .contains("lives in Redis")
    );
}

#[test]
fn a_decisions_reasons_come_with_its_choice() {
    let home = indexed(|home| {
        home.write_memory_md("- Carts are stored in Redis.\n");
        let log = "## 2026-01-01: Carts are stored in Redis\n- **Choice:** Carts are stored in Redis.\n\
            - **Why:** Abandoned carts expire by themselves, with no nightly sweep.\n";
        write(home.memory.join("DECISIONS.md"), log);
    });
    let notes = ask(&home.session(), "How do abandoned carts expire?");
    assert!(notes.contains("Carts are stored in Redis. Why: Abandoned"), "{notes}");
}

#[test]
fn a_topic_file_answers_a_request_in_the_middle_of_work_however_much_talk_matches() {
    let home = indexed(|home| {
        write(home.memory.join("exports.md"), CAUSE);
        (0..40).for_each(|day| _ = home.session().claude(&format!("The invoice export hangs, day {day}.")));
    });
    assert_eq!(texts(&ask_later(&home, "Keep cron off the advisory lock of the invoice export")), [CAUSE]);
}

#[test]
fn a_row_of_a_topic_files_table_can_be_the_answer() {
    let table = "| Host | Port |\n|---|---|\n| staging | 6432 |\n";
    let home = indexed(|home| write(home.memory.join("ports.md"), table));
    assert_eq!(
        texts(&ask(&home.session(), "Which port does staging use?")),
        ["| Host | Port |; | staging | 6432 |"]
    );
}

#[test]
fn an_entry_that_was_moved_across_the_load_limit_since_indexing_counts_where_it_is_now() {
    let filler: String = (0..200).map(|number| format!("- Note {number}.\n")).collect();
    let [early, late] = ["- Staging listens on port 6432.\n", "- Refunds need the ledger flag.\n"];
    let home = indexed(|home| home.write_memory_md(format!("{early}{filler}{late}")));
    home.write_memory_md(format!("{late}{filler}\n{early}"));
    assert!(ask(&home.session(), "Which port does staging listen on?").contains("6432"));
    assert_eq!(ask(&home.session(), "What do refunds need?"), "");
}
