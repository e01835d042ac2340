//! How far a purge reaches: all of the text, nothing else, and it says both.

use std::path::PathBuf;

use serde_json::{Value, json};
use testkit::{Home, Task, read, write};

use crate::support::*;

fn purge(home: &Home, entry: &str) -> Value {
    home.cli(&["forget", &home.id_of(entry), "--purge", "--yes", "--json"]).json()
}

/// Other than the stand-in's record of what it was sent.
fn holding(home: &Home, text: &str) -> Vec<PathBuf> {
    home.files_holding(text).into_iter().filter(|file| !file.starts_with(home.root.join("model"))).collect()
}

fn hits(home: &Home, query: &str) -> Vec<String> {
    let found = home.cli(&["search", query, "--limit", "50", "--json"]).json();
    let mut texts: Vec<String> = found["hits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["text"].as_str().unwrap().to_owned())
        .collect();
    texts.sort();
    texts
}

fn python_home() -> Home {
    let home = Home::new();
    home.answer_operations(Task::Learn, json!([add("Use python3 for scripts.", "use python3 for scripts")]));
    let mut session = home.session();
    session.exchange("From now on, use python3 for scripts.").claude("For scripts I will use python3.");
    session.user("The python3 here is too old.").claude("The scripts fail under python3.").end();
    home.cli(&["flush"]).ok();
    home.settle();
    home
}

#[test]
fn rewordings_are_shown_first_and_sentences_that_only_share_a_word_stay() {
    let home = python_home();
    let (id, before) = (home.id_of("python3"), hits(&home, "python3"));
    shows!(home.cli(&["forget", &id, "--purge"]).failure(), @r#"
    These would be erased too:
      "For scripts I will use python3.", in session 00000001
      "From now on, use python3 for scripts.", in session 00000001
    Erase "Use python3 for scripts." for good? [y/N] 
    claude-memory: nothing was erased. Answer y, or add --yes.
    "#);
    assert_eq!(hits(&home, "python3"), before);

    let said = home.cli(&["forget", &id, "--purge", "--yes"]).ok();
    assert!(said.contains("These were erased too:\n  \"For scripts I will use python3.\""), "{said}");
    assert_eq!(hits(&home, "python3"), ["The python3 here is too old.", "The scripts fail under python3."]);
}

#[test]
fn nothing_is_erased_if_more_turns_up_while_the_question_is_open() {
    let home = python_home();
    let mut asking = testkit::Process::start(home.command("claude-memory").args([
        "forget",
        &home.id_of("python3"),
        "--purge",
    ]));
    asking.wait_for_stderr("[y/N] ");
    home.session().user("We are using python3 for all scripts.");
    let refusal = asking.send("y\n").finish().stderr.split_once("[y/N] ").unwrap().1.to_owned();
    assert!(refusal.contains("since you were asked") && home.memory_md().contains("python3"), "{refusal}");
    assert!(hits(&home, "python3").contains(&"For scripts I will use python3.".into()));
}

#[test]
fn a_common_sentence_of_the_entry_stays_in_other_sessions_and_its_secret_does_not() {
    let home = Home::new();
    for _ in 0..5 {
        home.session().user("Then run the tests and deploy.").claude("Run the tests.");
    }
    home.session().user("The door code is 4471. Wipe your feet.");
    home.cli(&["remember", "The door code is 4471. Run the tests."]).ok();
    let before = hits(&home, "tests").len();
    purge(&home, "door");
    assert_eq!(
        (hits(&home, "tests").len(), hits(&home, "feet")),
        (before - 1, vec!["[erased] Wipe your feet.".into()])
    );
    assert_eq!(holding(&home, "is 4471"), [] as [PathBuf; 0]);
}

#[test]
fn a_secret_leaves_the_journal_and_the_history_of_changes_in_any_wording() {
    for (is_global, is_undone) in [(false, false), (false, true), (true, false)] {
        let home = Home::new();
        let words = "Always remember that the locker opens with zq7walrus9";
        let mut entry = add("The locker opens with zq7walrus9.", words);
        entry["scope"] = json!(if is_global { "global" } else { "project" });
        let line = "Kim handed over zq7walrus9 before the holidays.";
        home.answer(Task::Learn, json!({"operations": [entry], "journal": [line], "left_off": line}));
        home.hold_session(words);
        home.settle();
        let id = home.id_of("locker");
        if is_global {
            let line = "Tried zq7walrus9 on the second locker as well.";
            home.answer(Task::Learn, json!({"operations": [], "journal": [line]}));
            home.session_in(home.root.join("blog")).exchange("Try the other one.").end();
            home.cli(&["flush"]).ok();
            home.settle();
        }
        if is_undone {
            home.cli(&["undo"]).ok();
        }
        home.cli(&["forget", &id, "--purge", "--yes"]).ok();
        assert_eq!(holding(&home, "zq7walrus9"), [] as [PathBuf; 0], "{is_global} {is_undone}");
        assert_eq!(hits(&home, "holidays").len(), usize::from(!is_undone));
    }
}

#[test]
fn a_short_entry_goes_too_and_the_copies_that_are_left_are_named() {
    let home = Home::new();
    let blog = home.root.join("blog");
    home.session().user("PIN 4471").claude("Your pin is 4471.");
    home.session().user("Order 4471 has shipped.");
    home.session_in(blog.clone()).user("It has PIN 4471 too.");
    home.cli(&["remember", "PIN 4471"]).ok();
    home.cli(&["remember", "PIN 4471", "--project", blog.to_str().unwrap()]).ok();
    write(home.config.join("memcore/state.damaged-1-1.db"), "");
    shows!(home.cli(&["forget", &home.id_of("PIN"), "--purge", "--yes"]), @r#"
    purged    cbb90b7
    These were erased too:
      "Your pin is 4471.", in session 00000001
    The text, or a part of it, is also in session 00000002, which was not changed.
    The text, or a part of it, is also in ~/.claude/projects/-HOME-blog/memory/MEMORY.md, of the project ~/blog, which was not changed.
    The text, or a part of it, is also in session 00000003, of the project ~/blog, which was not changed.
    The damaged database ~/.claude/memcore/state.damaged-1-1.db may hold the text. Delete it if you do not need it.
    memcore cannot erase it from Claude Code's own transcripts in ~/.claude/projects, sessions that are open now, and your backups.
    "#);
    assert_eq!(hits(&home, "4471"), ["Order 4471 has shipped."]);
    assert!(
        read(home.config.join(format!("projects/{}/memory/MEMORY.md", memcore::encode_path(&blog))))
            .contains("4471")
    );
}

#[test]
fn purging_a_session_lists_its_entries_and_none_of_its_own_words() {
    let home = python_home();
    let session = home.cli(&["why", &home.id_of("python3"), "--json"]).json()["origin"]["session"].take();
    home.session().user("Use python3 for scripts and Go for servers.").claude("For scripts, use python3.");
    let purged =
        home.cli(&["forget", "--session", session.as_str().unwrap(), "--purge", "--yes", "--json"]).json();
    let passage = "For scripts, use python3.";
    let passages = json!([{"text": passage, "sentence": passage, "places": ["session 00000002"]}]);
    assert_eq!(
        purged["also_erased"],
        json!({"entries": ["Use python3 for scripts."], "files": [], "passages": passages})
    );
    assert_eq!(hits(&home, "servers"), ["[erased] and Go for servers."]);
}

#[test]
fn a_purge_that_a_reader_holds_up_says_so_and_flush_finishes_it() {
    let home = Home::new();
    home.cli(&["remember", "The locker opens with zq7walrus9."]).ok();
    let id = home.id_of("locker");
    let reader = rusqlite::Connection::open(home.config.join("memcore/state.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM entries").unwrap();
    for command in [&["forget", &id, "--purge", "--yes"][..], &["flush"]] {
        let held_up = home.cli(command);
        assert!(held_up.code == Some(3) && held_up.stderr.contains("not finished"), "{held_up}");
    }
    assert!(hits(&home, "locker").is_empty());

    // While it stays open, SQLite does not empty the log by itself.
    reader.execute_batch("COMMIT").unwrap();
    home.cli(&["flush"]).ok();
    assert_eq!(holding(&home, "zq7walrus9"), [] as [PathBuf; 0]);
}

#[test]
fn a_stated_value_goes_by_itself_and_a_source_that_keeps_a_name_is_named() {
    let home = Home::new();
    let (alarm, vendor) = ("the alarm word is quokkaberry", "Zorblat is the payment vendor");
    let operations =
        [add("The alarm word is quokkaberry.", alarm), add("Zorblat is the payment vendor.", vendor)];
    home.answer(Task::Learn, json!({"operations": operations, "journal": ["Told the guard quokkaberry."]}));
    let mut session = home.session();
    session.exchange(&format!("Mind that {alarm}. {vendor}."));
    session.claude("I will say quokkaberry if asked. Zorblat has a sandbox.").end();
    home.cli(&["flush"]).ok();
    home.settle();
    assert_eq!(purge(&home, "alarm")["still_in"], json!([]));
    assert_eq!(holding(&home, "quokkaberry"), [] as [PathBuf; 0]);
    assert_eq!(purge(&home, "vendor")["still_in"], json!(["session 00000001"]));
}
