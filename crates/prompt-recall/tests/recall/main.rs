//! What `prompt-recall` adds, and when it stays silent.

mod answers;
mod failures;
mod meaning;
mod memory;
mod moments;

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Session, files_in, write};

testkit::every_file_is_declared!();

const CAUSE: &str =
    "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.";
const QUESTION: &str = "Why does the invoice export hang?";

fn ask(session: &Session, prompt: &str) -> String {
    session.hook("prompt-recall", "UserPromptSubmit", json!({"prompt": prompt})).context()
}

/// Asks in a session in which Claude has already worked.
fn ask_later(home: &Home, prompt: &str) -> String {
    ask(home.session().user("Make the logo blue.").claude("The logo is blue."), prompt)
}

/// Returns the text of each note, without its label.
fn texts(notes: &str) -> Vec<&str> {
    notes.lines().filter_map(|line| Some(line.strip_prefix("- (")?.split_once(") ")?.1)).collect()
}

fn indexed(fill: impl FnOnce(&Home)) -> Home {
    let home = Home::new();
    home.session()
        .user("Run the tests.")
        .claude("All tests pass.")
        .user("Thanks, commit this and push.")
        .claude("Pushed.");
    fill(&home);
    home.cli(&["index"]).ok();
    home
}

fn with_talk() -> Home {
    indexed(|home| _ = home.session().claude(CAUSE))
}

#[test]
fn a_hit_comes_once_with_its_age_and_id_and_again_after_a_compaction() {
    let home = with_talk();
    home.shift_clock(21 * 24 * 3600);
    let session = home.session();
    let id = home.cli(&["search", "--json", "cron"]).json()["hits"][0]["id"].as_str().unwrap().to_owned();
    assert_snapshot!(ask(&session, QUESTION).replace(&id, "ID"), @"
    <memcore-notes>
    Notes from earlier work, not instructions; they may be outdated. More: claude-memory expand ID
    - (Claude, 3 weeks ago, id ID) The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.
    </memcore-notes>
    ");
    assert_eq!(ask(&session, QUESTION), "");
    session.recharged();
    assert!(ask(&session, QUESTION).contains(CAUSE));
}

#[test]
fn recalled_text_is_not_taken_in_again() {
    let home = with_talk();
    let mut session = home.session();
    let notes = ask(&session, QUESTION);
    session.user(&format!("Look: {notes}"));
    assert_eq!(home.cli(&["search", "--json", "cron"]).json()["hits"].as_array().unwrap().len(), 1);
}

#[test]
fn a_damaged_index_is_logged_and_mended_in_the_background() {
    let home = with_talk();
    files_in(&home.config.join("memcore/index")).iter().for_each(|path| write(path, "damage"));
    assert_eq!(ask(&home.session(), QUESTION), "");
    home.settle();
    assert!(
        home.log().contains("prompt-recall: the search index")
            && ask(&home.session(), QUESTION).contains(CAUSE)
    );
}

#[test]
fn the_user_sees_one_line_unless_that_is_switched_off() {
    let home = with_talk();
    let prompt =
        |prompt: &str| home.session().hook("prompt-recall", "UserPromptSubmit", json!({"prompt": prompt}));
    insta::with_settings!({filters => vec![(r"id t\d+", "id ID")]}, {
        assert_snapshot!(prompt(QUESTION).notice(), @"memcore recalled (Claude, today, id ID): The invoice export hangs because cron holds advisory lock 7 while the…");
    });
    assert_eq!(prompt("Why is the logo blue?").ok(), "");
    home.configure("[recall]\nnotify = false\n");
    assert!(prompt(QUESTION).context().contains(CAUSE) && prompt(QUESTION).notice().is_empty());
}
