use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, write};

use crate::support::{REMOTE, cli_in, hits_in, memory_of, repository, start_in, talk_in};

const SAID: &str = "We dropped Redis because the cache kept going stale.";
const ENTRY: &str = "Amounts are stored as integer cents.";

/// Makes the home's project and a second clone, in which something is said and remembered.
fn two_clones(home: &Home) -> PathBuf {
    home.configure("[learning]\nenabled = false\n");
    repository(home, "shop", Some(REMOTE), "first");
    let other = repository(home, "review", Some("https://example.com/team/shop"), "first");
    talk_in(home, &other, SAID);
    cli_in(home, &other, &["remember", ENTRY]).ok();
    other
}

#[test]
fn clones_share_history_and_a_fork_does_not() {
    let home = Home::new();
    two_clones(&home);
    assert_eq!(hits_in(&home, &home.project, "redis"), [SAID]);
    assert_eq!(home.cli(&["sessions", "--json"]).json()["sessions"].as_array().unwrap().len(), 1);
    let prompt = json!({"prompt": "why did we drop Redis for the cache?"});
    assert!(
        home.session().hook("prompt-recall", "UserPromptSubmit", prompt).context().contains("going stale")
    );

    let fork = repository(&home, "fork", Some("git@example.com:me/shop.git"), "first");
    assert!(hits_in(&home, &fork, "redis").is_empty());
    assert!(!start_in(&home, &fork).context().contains(ENTRY));
}

#[test]
fn the_first_brief_in_a_clone_offers_what_only_the_other_has() {
    let home = Home::new();
    let other = two_clones(&home);
    cli_in(&home, &other, &["remember", "Use pnpm, and never npm."]).ok();
    home.write_memory_md("- Use pnpm, and never npm.\n");
    let brief = start_in(&home, &home.project).context();
    assert!(brief.contains(&format!("the clone review) {ENTRY}")) && !brief.contains("pnpm"), "{brief}");
    assert_eq!(hits_in(&home, &other, "cents"), [ENTRY]);

    write(memory_of(&home, &other).join("MEMORY.md"), "- Use pnpm, and never npm.\n");
    assert!(!start_in(&home, &home.project).context().contains(ENTRY));
}

#[test]
fn what_was_taken_out_here_is_not_offered_from_there() {
    for purge in [&[][..], &["--purge", "--yes"]] {
        let home = Home::new();
        two_clones(&home);
        home.cli(&["remember", ENTRY]).ok();
        home.cli(&[&["forget", &home.id_of(ENTRY)], purge].concat()).ok();
        assert!(!start_in(&home, &home.project).context().contains(ENTRY));
    }
}

#[test]
fn notes_that_both_clones_have_imported_are_found_once() {
    let home = Home::new();
    let other = two_clones(&home);
    write(home.root.join("notes.md"), "The warehouse closes at noon.\n");
    for folder in [&home.project, &other] {
        cli_in(&home, folder, &["import", "../notes.md"]).ok();
    }
    assert_eq!(hits_in(&home, &home.project, "warehouse").len(), 1);
}

#[test]
fn an_excluded_clone_gives_nothing() {
    let home = Home::new();
    two_clones(&home);
    home.configure("[privacy]\nexcluded_projects = [\"~/review\"]\n");
    assert!(hits_in(&home, &home.project, "redis cents").is_empty());
    assert!(!start_in(&home, &home.project).context().contains(ENTRY));
}

#[test]
fn a_purge_reaches_the_conversations_of_the_other_clone() {
    let home = Home::new();
    two_clones(&home);
    home.cli(&["remember", SAID]).ok();
    home.cli(&["forget", &home.id_of(SAID), "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("going stale"), [] as [PathBuf; 0]);
}
