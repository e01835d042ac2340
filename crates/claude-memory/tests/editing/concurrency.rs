//! People, Claude and memcore write the same file at the same time.

use serde_json::json;
use testkit::{Home, Task};

use crate::support::*;

#[test]
fn twenty_simultaneous_remembers_give_twenty_entries() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for number in 0..20 {
            let home = &home;
            scope.spawn(move || home.cli(&["remember", &format!("Note number {number} holds.")]).ok());
        }
    });
    let index = home.index();
    assert_eq!(index.lines().count(), 21);
    assert!(notes(0..20).lines().all(|line| index.contains(line)), "{index}");
    assert_eq!(home.cli(&["history", "--json"]).json()["changes"].as_array().unwrap().len(), 20);
}

#[test]
fn edits_made_during_a_clean_up_call_survive() {
    let home = home_with(notes(0..40));
    let edited = format!("- Note number 0 was reworded.\n- 📌 Note number 1 holds.\n{}", notes(2..40));
    let script = format!(
        "printf %s '{edited}' >'{}'; '{}' remember --project '{}' Meanwhile. >/dev/null",
        home.index_path().display(),
        Home::binary("claude-memory").display(),
        home.project.display(),
    );
    home.during_call(Task::CleanUp, &script);
    home.answer_operations(Task::CleanUp, archive_each(1..4));
    let refused = &home.cli(&["gc", "--json"]).json()["files"][0]["refused"];
    assert_eq!(*refused, json!(["entry changed meanwhile", "pinned entry"]));
    assert_eq!(home.index(), edited.replace(&notes(2..3), "") + "\n## Key Facts\n- Meanwhile.\n");
}

#[test]
fn an_edit_made_during_a_learning_call_survives_the_change_and_its_undo() {
    let home = home_with("## Key Facts\n- Old.\n");
    home.during_call(Task::Learn, &format!("echo '- By hand.' >>'{}'", home.index_path().display()));
    learn(&home, "we always use pnpm here", "Use pnpm.");
    assert_eq!(home.index(), "## Key Facts\n- Old.\n- By hand.\n- Use pnpm.\n");
    home.cli(&["undo"]).ok();
    assert_eq!(home.index(), "## Key Facts\n- Old.\n- By hand.\n");
}
