//! The project review and the user profile.

use std::path::PathBuf;

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, Task, read, write};

use crate::{DAY, SECRET, memory_hits, remember};

const DONE: &str = "Moved invoice exports from cron to a queue worker on port 8443.";
const LINE: &str = "Invoice exports now run in a queue worker, because cron dropped jobs.";

pub fn distilled(home: &Home, name: &str) -> PathBuf {
    home.config.join("memcore/distilled").join(memcore::encode_path(&home.project)).join(name)
}

fn add(section: &str, text: &str, evidence: &str) -> Value {
    json!({"op": "add", "section": section, "text": text, "evidence": evidence})
}

fn journal(home: &Home, line: &str) -> String {
    home.answer(Task::Learn, json!({"operations": [], "journal": [line]}));
    home.hold_session("Carry on with the work.").id
}

fn reviewing_home() -> Home {
    let home = Home::new();
    home.configure("[project_review]\nenabled = true\n");
    home.answer_operations(Task::Summary, json!([add("Recent Progress", LINE, "from cron to a queue")]));
    home
}

#[test]
fn a_chore_is_off_until_asked_for_and_then_runs_once_a_day_if_its_input_changed() {
    let home = Home::new();
    journal(&home, DONE);
    assert!(home.cli(&["maintain"]).failure().contains("project_review.enabled"));
    home.configure("[project_review]\nenabled = true\n[user_profile]\nenabled = true\nmodel = 'haiku'\n");
    let calls_after = |clock, line| {
        home.shift_clock(clock);
        home.answer(Task::Learn, json!({"operations": [], "journal": Vec::<&str>::from_iter(line)}));
        home.hold_session("Carry on with the work.");
        home.settle();
        home.calls(Task::Summary).len()
    };
    let runs = [(0, None), (DAY / 2, Some("Fixed the cart.")), (DAY + 60, None), (3 * DAY, None)];
    assert_eq!(runs.map(|(clock, line)| calls_after(clock, line)), [2, 2, 4, 4]);
    assert_eq!(home.calls(Task::Summary)[1].flag("--model"), Some("haiku"));

    home.set("CLAUDE_CODE_SESSION_ATTENDED", 0);
    assert_eq!(calls_after(5 * DAY, Some("A script ran.")), 4);
    home.cli(&["config", "set", "spend.calls_per_day", "0"]).ok();
    assert!(home.cli(&["maintain", "--force"]).failure().contains("daily cap"));
}

#[test]
fn the_review_goes_on_from_memsearchs_and_takes_only_what_the_journal_bears_out() {
    let home = reviewing_home();
    let theirs =
        format!("# Project Memory\n\n## Next Steps\n- Replace cron.\n- 📌 Keep the token {SECRET} safe.\n");
    write(home.project.join(".memsearch/PROJECT.md"), &theirs);
    write(
        home.project.join(".memsearch/USER.md"),
        "# User Memory\n\n## Preferences\n- Short answers, because long ones hide the result.\n",
    );
    assert_eq!(memory_hits(&home, "cron")[0]["origin"], "memsearch's project review");
    assert!(home.cli(&["brief"]).ok().contains("memsearch's user profile) Preferences: Short answers"));

    let evidence = "from cron to a queue";
    let operations = json!([
        add("recent progress", LINE, evidence),
        add("Recent Progress", LINE, evidence),
        add("Decisions", "Use Kafka for exports.", "we chose Kafka today"),
        add("Decisions", "Bananas are yellow.", evidence),
        add("Decisions", "The queue worker is on port 9999.", evidence),
        add("../Secrets", "The queue worker.", evidence),
        {"op": "retire", "item": "i1", "evidence": evidence},
        {"op": "retire", "item": "i2", "evidence": evidence},
        {"op": "retire", "item": "i9", "evidence": evidence},
    ]);
    home.answer_operations(Task::Summary, operations);
    journal(&home, DONE);
    assert_snapshot!(read(distilled(&home, "PROJECT.md")), @"
    # Project Memory

    ## Next Steps
    - 📌 Keep the token [redacted] safe.

    ## Recent Progress
    - Invoice exports now run in a queue worker, because cron dropped jobs. <!-- session:00000001-0000-4000-8000-000000000000 -->
    ");
    assert_snapshot!(home.cli(&["stats", "--json"]).json()["refused_operations"], @r#"{"evidence not found":1,"malformed":1,"not borne out by its evidence":2,"pinned entry":1,"unknown entry":1}"#);
    assert!(
        read(home.project.join(".memsearch/PROJECT.md")) == theirs
            && !home.calls(Task::Summary)[0].input.contains(SECRET)
    );
    assert!(
        memory_hits(&home, "cron").len() == 1
            && home.cli(&["brief"]).ok().contains(&format!("project review) Recent Progress: {LINE}\n"))
    );

    home.cli(&["undo"]).ok();
    assert!(!distilled(&home, "PROJECT.md").exists());
}

#[test]
fn a_line_goes_with_the_session_that_it_came_from() {
    for purge in [&[][..], &["--purge", "--yes"]] {
        let home = reviewing_home();
        write(distilled(&home, "PROJECT.md"), "- By hand.\n");
        let session = journal(&home, DONE);
        assert!(read(distilled(&home, "PROJECT.md")).contains(LINE));
        home.cli(&[&["forget", "--session", &session], purge].concat()).ok();
        assert!(
            read(distilled(&home, "PROJECT.md")).starts_with("- By hand.\n")
                && memory_hits(&home, "cron").is_empty()
        );
        assert_eq!(home.files_holding("dropped jobs").is_empty(), !purge.is_empty());
    }

    let home = reviewing_home();
    let words = "Carry on with the work.";
    home.answer(Task::Learn, json!({"operations": [], "journal": [DONE]}));
    let mut session = home.hold_session(words);
    assert!(!home.files_holding("dropped jobs").is_empty());
    session.user("SKIP_MEMORY_EXTRACTION").end();
    home.cli(&["flush"]).ok();
    home.settle();
    assert_eq!(home.files_holding("dropped jobs"), Vec::<PathBuf>::new());
}

#[test]
fn what_the_user_forgot_is_neither_shown_from_the_review_nor_sent_for_it() {
    let home = reviewing_home();
    let id = remember(&home, "Invoice exports run in a queue worker.");
    journal(&home, DONE);
    home.cli(&["forget", &id]).ok();
    assert!(!home.cli(&["brief"]).ok().contains("queue worker"));
    home.shift_clock(2 * DAY);
    journal(&home, "Fixed the cart.");
    assert!(
        !home.calls(Task::Summary)[1].input.contains("queue worker")
            && !read(distilled(&home, "PROJECT.md")).contains("queue")
    );
    home.cli(&["forget", &id, "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("dropped jobs"), Vec::<PathBuf>::new());
}

#[test]
fn a_line_that_the_user_deleted_stays_out_and_memsearchs_file_does_not_hide_ours() {
    let home = reviewing_home();
    journal(&home, DONE);
    write(home.project.join(".memsearch/PROJECT.md"), "- Theirs.\n");
    let id = memory_hits(&home, "dropped jobs")[0]["id"].as_str().unwrap().to_owned();
    assert!(home.cli(&["forget", &id]).failure().contains("PROJECT.md. Delete its lines"));
    write(distilled(&home, "PROJECT.md"), "# Project Memory\n");
    assert!(home.cli(&["maintain", "--force"]).ok().contains("removed before"));
    assert_eq!(read(distilled(&home, "PROJECT.md")), "# Project Memory\n");
}
