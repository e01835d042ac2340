//! People, Claude and memcore write the same file at the same time.

use std::time::Duration;
#[cfg(target_os = "linux")]
use std::{fs::File, io::Write, path::Path};

use memcore::files::Lock;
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
    let memory_md = home.memory_md();
    assert_eq!(memory_md.lines().count(), 21);
    assert!(notes(0..20).lines().all(|line| memory_md.contains(line)), "{memory_md}");
    assert_eq!(home.cli(&["history", "--json"]).json()["changes"].as_array().unwrap().len(), 20);
}

#[test]
fn reading_waits_for_no_writer() {
    let home = home_with(notes(0..3));
    learn(&home, "we always use pnpm here", "Use pnpm.");
    let id = home.id_of("Use pnpm.");
    let commands: [&[&str]; 8] = [
        &["show"],
        &["why", &id],
        &["history"],
        &["search", "pnpm"],
        &["expand", &id],
        &["brief"],
        &["stats"],
        &["preferences"],
    ];
    // The first reader stores what is new, which is writing.
    commands.iter().for_each(|command| drop(home.cli(command).ok()));
    home.settle();
    let lock = |name| Lock::wait(&home.config.join(format!("memcore/locks/{name}.lock"))).unwrap();
    let _locks = ["jobs", "notes", "sharing", "intake", "edit", "index"].map(lock);
    let database = rusqlite::Connection::open(home.config.join("memcore/state.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    for command in commands {
        assert!(!home.cli(command).ok().is_empty(), "{command:?}");
    }
}

#[test]
fn edits_made_during_a_clean_up_call_survive() {
    let home = home_with(notes(0..40));
    let edited = format!("- Note number 0 was reworded.\n- 📌 Note number 1 holds.\n{}", notes(2..40));
    home.answer_operations(Task::CleanUp, archive_each(1..4));
    let edit = || {
        home.write_memory_md(&edited);
        home.cli(&["remember", "Meanwhile."]).ok();
    };
    let report = home.interrupt_call(Task::CleanUp, || home.cli(&["gc", "--json"]), edit).json();
    let refused = &report["files"][0]["refused"];
    assert_eq!(*refused, json!(["entry changed meanwhile", "pinned entry"]));
    assert_eq!(home.memory_md(), edited.replace(&notes(2..3), "") + "\n## Key Facts\n- Meanwhile.\n");
}

#[test]
fn an_edit_made_during_a_learning_call_survives_the_change_and_its_undo() {
    let home = home_with("## Key Facts\n- Old.\n");
    let edit = || home.write_memory_md(home.memory_md() + "- By hand.\n");
    home.interrupt_call(Task::Learn, || learn(&home, "we always use pnpm here", "Use pnpm."), edit);
    assert_eq!(home.memory_md(), "## Key Facts\n- Old.\n- By hand.\n- Use pnpm.\n");
    home.cli(&["undo"]).ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- Old.\n- By hand.\n");
}

/// Starts `commands` after an editor has written the first bytes of its save, and `pause` before the rest.
#[cfg(target_os = "linux")]
fn save_slowly(
    home: &Home,
    path: &Path,
    text: &str,
    first_bytes: usize,
    pause: Duration,
    commands: &[&[&str]],
) {
    let mut file = File::create(path).unwrap();
    file.write_all(&text.as_bytes()[..first_bytes]).unwrap();
    std::thread::scope(|scope| {
        for command in commands {
            scope.spawn(move || home.cli(command).ok());
        }
        std::thread::sleep(pause);
        file.write_all(&text.as_bytes()[first_bytes..]).unwrap();
        drop(file);
    });
}

#[test]
fn a_save_that_has_emptied_or_moved_the_file_survives_and_nothing_counts_as_removed() {
    for is_moved in [false, true] {
        let home = home_with(notes(0..3));
        home.cli(&["show"]).ok();
        let path = home.memory_md_path();
        if is_moved { std::fs::rename(&path, path.with_extension("md~")) } else { std::fs::write(&path, "") }
            .unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| home.cli(&["remember", "Use pnpm."]).ok());
            scope.spawn(|| home.cli(&["history"]).ok());
            std::thread::sleep(Duration::from_millis(700));
            home.write_memory_md(notes(0..4));
        });
        assert_eq!(home.memory_md(), notes(0..4) + "\n## Key Facts\n- Use pnpm.\n");
        assert!(!home.cli(&["history"]).ok().contains("removed"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_survives_for_as_long_as_the_editor_has_the_file_open() {
    let saved = format!("{}- Café.\n", notes(0..3));
    for (is_known, first_bytes, seconds) in
        [(true, 0, 5), (false, 0, 1), (false, 23, 1), (true, saved.len() - 3, 1)]
    {
        let home = home_with(notes(0..3));
        if is_known {
            home.cli(&["show"]).ok();
        }
        let pause = Duration::from_secs(seconds);
        save_slowly(
            &home,
            &home.memory_md_path(),
            &saved,
            first_bytes,
            pause,
            &[&["remember", "Use pnpm."], &["export"]],
        );
        assert_eq!(
            home.memory_md(),
            format!("{saved}\n## Key Facts\n- Use pnpm.\n"),
            "{is_known} {first_bytes}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_save_of_a_log_or_of_the_settings_survives_too() {
    let home = home_with(notes(0..1));
    let (log, settings) = (home.memory.join("DECISIONS.md"), home.config.join("memcore/config.toml"));
    let cases = [
        (log, "# By hand\n", ["remember", "--kind", "decision", "Use pnpm."], "pnpm"),
        (settings, "# By hand\n", ["config", "set", "history.keep_days", "90"], "90"),
    ];
    for (path, saved, command, added) in cases {
        save_slowly(&home, &path, saved, 0, Duration::from_secs(1), &[&command]);
        assert!(
            testkit::read(&path).contains(saved) && testkit::read(&path).contains(added),
            "{}",
            testkit::read(&path)
        );
    }
}

#[test]
fn a_file_that_stays_empty_was_emptied_on_purpose() {
    let home = home_with(notes(0..3));
    home.cli(&["show"]).ok();
    home.write_memory_md("");
    home.cli(&["remember", "Use pnpm."]).ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- Use pnpm.\n");
}
