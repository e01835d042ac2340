//! Meaning shows what resembles what. It never merges or drops anything.

use insta::assert_snapshot;
use testkit::{Home, Task};

const RULE: &str = "Run the tests before committing.";

#[test]
fn remember_names_a_similar_entry_and_keeps_both() {
    let home = Home::with_meaning();
    home.write_memory_md(format!("- {RULE}\n- The logo is blue.\n"));
    home.cli(&["remember", "--global", "Never commit while the tests are failing."]).ok();
    let new = "Always make sure the test suite passes before you commit.";
    assert_snapshot!(home.cli(&["remember", new]), @r"
    added     e963488  Always make sure the test suite passes before you commit.
    similar   43e8571  Run the tests before committing.
    similar   af49861  Never commit while the tests are failing. (global)
    Nothing was merged. If one of these is now outdated, `claude-memory forget ID` removes it.
    ");
    assert!(home.memory_md().contains(RULE) && home.memory_md().contains(new));
    for text in ["Invoices are exported every night.", RULE] {
        assert_eq!(home.cli(&["remember", "--json", text]).json().get("similar"), None, "{text}");
    }
}

#[test]
fn an_entry_that_has_left_memory_or_is_another_projects_is_not_similar() {
    let home = Home::with_meaning();
    let other = home.session_in(home.root.join("other")).directory;
    home.cli(&["remember", "--project", other.to_str().unwrap(), RULE]).ok();
    home.cli(&["remember", "Run all tests before each commit."]).ok();
    home.cli(&["forget", &home.id_of("all tests")]).ok();
    let remembered =
        home.cli(&["remember", "--json", "Make sure the test suite passes before you commit."]).json();
    assert_eq!((remembered.get("similar"), &remembered["lines"][0]["verb"]), (None, &"added".into()));
}

#[test]
fn the_learning_model_is_shown_a_repeat_in_other_words() {
    let earlier = ["Remove the emojis from the output.", "Please don't use emoticons in your replies."];
    let shown = |home: Home| {
        earlier.iter().chain(&["Sort the orders by date."]).for_each(|words| _ = home.hold_session(words));
        home.hold_session("Stop putting smileys in messages.");
        let input = home.calls(Task::Learn).pop().unwrap().input;
        (earlier.map(|words| input.contains(words)), input.contains("Sort the orders"))
    };
    assert_eq!(shown(Home::with_meaning()), ([true, true], false));
    assert_eq!(shown(Home::new()), ([false, false], false));
}
