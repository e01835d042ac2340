//! Forgetting a session or a project, purging, and facts that must not come back.

use std::path::PathBuf;

use chrono::{TimeDelta, Utc};
use serde_json::json;
use testkit::{Home, Task, read, write};

use crate::support::*;

const WORDS: &str = "the vault is behind the zanzibar door";
const FACT: &str = "The vault is behind the zanzibar door.";

/// The stand-in's record of what it was sent is not ours to erase.
#[track_caller]
fn assert_erased(home: &Home, text: &str) {
    let mut files = home.files_holding(text);
    files.retain(|file| !file.starts_with(home.root.join("model")));
    assert_eq!(files, Vec::<PathBuf>::new());
}

#[test]
fn forgetting_a_session_or_the_project_takes_only_that_and_can_be_undone() {
    let home = Home::new();
    let session = learn(&home, WORDS, FACT);
    learn(&home, "we always use pnpm here", "Use pnpm.");
    home.cli(&["remember", "Be brief.", "--global"]).ok();
    write(home.memory.join("unlinked.md"), "A topic file.\n");
    assert_undoable(&home, &["forget", "--session", &session]);
    assert_undoable(&home, &["forget", "--everything"]);

    let journals =
        || testkit::files_in(&home.config.join("memcore/journal")).iter().map(read).collect::<String>();
    shows!(home.cli(&["forget", "--session", &session]), @"
    forgot    e28118b  The vault is behind the zanzibar door.
    forgot    session 00000001-0000-4000-8000-000000000000
    `claude-memory undo 8` brings it back.
    ");
    assert_eq!(home.memory_md(), "## Key Facts\n- Use pnpm.\n");
    assert!(journals().contains("pnpm") && !journals().contains("zanzibar"));
    home.cli(&["forget", "--everything"]).ok();
    assert!(!(home.memory_md() + &journals()).contains("pnpm") && !home.memory.join("unlinked.md").exists());
    assert!(read(home.global_path()).contains("Be brief."));
}

#[test]
fn a_purge_asks_first_and_says_what_it_cannot_reach() {
    let home = home_with(format!("- {FACT}\n"));
    let id = home.id_of("vault");
    let purge = |answer| home.run(home.command("claude-memory").args(["forget", &id, "--purge"]), answer);
    shows!(purge(b""), @r#"
    --- stderr
    Erase "The vault is behind the zanzibar door." for good? [y/N] 
    claude-memory: nothing was erased. Answer y, or add --yes.
    --- exit 1
    "#);
    assert!(home.memory_md().contains(FACT));
    shows!(home.shorten(&purge(b"y\n").ok()), @"
    purged    e28118b
    memcore cannot erase it from Claude Code's own transcripts in ~/.claude/projects, sessions that are open now, and your backups.
    ");
    shows!(home.cli(&["why", &id]), @"
    e28118b  
      Status     purged on [date] [time]
    ");
    assert!(home.cli(&["undo"]).failure().contains("cannot be undone"));
    assert!(home.cli(&["restore", &id]).failure().contains("purged"));
    assert_erased(&home, "zanzibar");
}

#[test]
fn a_purge_erases_every_copy_whether_or_not_it_was_forgotten_first() {
    for (target, forgets_first) in (0..3).flat_map(|target| [(target, false), (target, true)]) {
        let home = Home::new();
        let decision = json!({"op": "add", "kind": "decision", "text": FACT, "evidence": WORDS,
            "detail": "Knock twice on the zanzibar door.", "why": "Zanzibar is safest."});
        home.answer(Task::Learn, json!({"operations": [decision], "journal": [FACT], "left_off": FACT}));
        home.answer(Task::Notes, json!({"goal": "Tidy up.", "context": [FACT]}));
        let mut session = home.session();
        session.exchange(&format!("Note that {WORDS}.")).pre_compact();
        session.end();
        home.cli(&["flush"]).ok();
        home.settle();
        home.cli(&["remember", "Be brief.", "--global"]).ok();
        assert!(home.files_holding("zanzibar").len() >= 6);

        let id = home.id_of("vault");
        let targets =
            [&["forget", &id][..], &["forget", "--session", &session.id], &["forget", "--everything"]];
        let target = targets[target];
        if forgets_first {
            home.cli(target).ok();
        }
        home.cli(&[target, &["--purge", "--yes"]].concat()).ok();
        assert_erased(&home, "anzibar");
        assert!(read(home.global_path()).contains("Be brief."));

        // The transcript still has the words, and the model would still draw the fact from them.
        home.answer_operations(Task::Learn, json!([add(FACT, WORDS)]));
        session.exchange("Let us get on with the export.").end();
        home.cli(&["flush"]).ok();
        assert!(home.calls(Task::Learn)[1..].iter().all(|call| !call.input.contains("anzibar")));
        assert_erased(&home, "anzibar");
    }
}

#[test]
fn a_purge_takes_the_wordings_that_were_moved_merged_or_edited_into_the_entry() {
    let long = format!("{}It is in zanzibar.", "The export runs in batches and retries. ".repeat(9));
    let home = home_with(format!(
        "- {long}\n- The key lies in timbuktu.\n- Ask for the key.\n- The old door is painted mauve.\n"
    ));
    home.answer_operations(
        Task::CleanUp,
        json!([{"op": "merge", "entries": ["e2", "e3"], "text": "Ask for the timbuktu key."}]),
    );
    home.cli(&["gc"]).ok();
    home.write_memory_md(home.memory_md().replace("painted mauve", "now painted mauve"));
    for (entry, word) in [("export", "zanzibar"), ("timbuktu", "timbuktu"), ("mauve", "mauve")] {
        home.cli(&["forget", &home.id_of(entry), "--purge", "--yes"]).ok();
        assert_erased(&home, word);
    }
}

#[test]
fn a_purge_names_the_entries_that_say_more_and_leaves_earlier_changes_undoable() {
    let home = home_with(format!("- {FACT}\n- Ask Kim why {WORDS}.\n"));
    home.cli(&["remember", "Use pnpm."]).ok();
    let purged = home.cli(&["forget", &home.id_of(FACT), "--purge", "--yes", "--json"]).json();
    assert_eq!(purged["still_in"], json!([format!("entry {}", home.id_of("Kim"))]));
    home.cli(&["undo", "1"]).ok();
    assert_eq!(home.memory_md().trim_end(), format!("- Ask Kim why {WORDS}."));
}

#[test]
fn a_removed_fact_returns_only_on_newer_words() {
    for way in ["forget", "purge", "undo", "by hand"] {
        let home = Home::new();
        learn(&home, WORDS, FACT);
        let id = home.id_of("vault");
        match way {
            "forget" => drop(home.cli(&["forget", &id]).ok()),
            "purge" => drop(home.cli(&["forget", &id, "--purge", "--yes"]).ok()),
            "undo" => drop(home.cli(&["undo"]).ok()),
            _ => home.write_memory_md(""),
        }
        let mut older = home.session();
        older.time = Some(Utc::now() - TimeDelta::hours(1));
        older.exchange(WORDS).end();
        home.cli(&["flush"]).ok();
        assert_eq!(home.calls(Task::Learn).len(), 2);
        assert!(!home.memory_md().contains(FACT), "{way}");
        learn(&home, WORDS, FACT);
        assert!(home.memory_md().contains(FACT), "{way}");
    }
}

#[test]
fn a_reader_that_is_first_to_see_a_deleted_entry_tells_the_hooks() {
    for command in ["export", "show", "history", "brief", "preferences"] {
        let home = home_with("- Use pnpm.\n- Deploys go out on Tuesdays.\n");
        home.cli(&["show"]).ok();
        home.write_memory_md("- Use pnpm and nothing else for installing packages.\n");
        home.cli(&[command]).ok();
        let environment = [("CLAUDE_CONFIG_DIR", &home.config)].into_iter().collect();
        let layout = memcore::Layout::from_environment(&environment).unwrap();
        let tombstones = memcore::Tombstone::load_cached(&layout, &home.memory_md_path());
        assert!(tombstones.iter().any(|entry| entry.by_user), "{command}");
    }
}
