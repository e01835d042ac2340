//! A home that is read-only or full. The calls are failed one by one, since a mode does not stop root.

use rustix::io::Errno;
use testkit::trace::{Action, Syscall, Verdict, trace};
use testkit::{Home, Output, files_in, write};

use crate::support::{ENTRY, RULE, damage_table, data, hooks, learning_home};

fn refusing<T: Send>(home: &Home, errno: Errno, work: impl FnOnce() -> T + Send) -> T {
    let refuse = |call: Syscall| match call.action {
        Action::Write | Action::Remove if call.path.starts_with(&home.config) && !call.path.is_dir() => {
            Verdict::Fail(errno)
        }
        _ => Verdict::Allow,
    };
    let settled = || {
        let result = work();
        home.settle();
        result
    };
    trace(settled, refuse)
}

#[test]
fn hooks_still_answer_commands_name_the_cause_and_the_session_is_learnt_later() {
    for (errno, advice) in
        [(Errno::ROFS, "permissions"), (Errno::ACCESS, "permissions"), (Errno::NOSPC, "space")]
    {
        let home = learning_home();
        home.cli(&["remember", "Staging is on 8443."]).ok();
        let (before, mut session) = (home.memory_md(), home.session());
        session.exchange(RULE);
        let answers = refusing(&home, errno, || {
            hooks().map(|(hook, event, fields)| session.hook(hook, event, fields).context())
        });
        assert!(answers.concat().contains(RULE) && answers.concat().contains("MEMORY.md"), "{answers:?}");
        let refusal = refusing(&home, errno, || home.cli(&["remember", "Lost."])).failure();
        assert!(refusal.contains(advice), "{refusal}");
        assert_eq!(home.memory_md(), before);

        session.end();
        home.settle();
        assert!(home.memory_md().contains(ENTRY));
    }
}

fn read_only(home: &Home, arguments: &[&str]) -> Output {
    refusing(home, Errno::ROFS, || home.cli(arguments))
}

/// One session was learnt from. Since then an entry was added by a command, and another by hand.
fn home_with_unindexed_entries() -> Home {
    let home = learning_home();
    home.set("TMPDIR", home.root.join("tmp").display());
    std::fs::create_dir(home.root.join("tmp")).unwrap();
    home.hold_session(RULE);
    home.settle();
    home.cli(&["remember", "Staging is on 8443."]).ok();
    home.write_memory_md(home.memory_md() + "- The walrus job runs at night.\n");
    home
}

#[test]
fn reading_needs_no_write_and_gives_what_it_gives_with_one() {
    let home = home_with_unindexed_entries();
    let id = memcore::memory::Scope::Project.id(&memcore::memory::entry_key(ENTRY));
    let unread =
        home.session().exchange("An unread narwhal, and some more words. ".repeat(9).trim()).id.clone();
    let commands = [
        (&["search", "never npm", "--kind", "message"][..], RULE),
        (&["search", "staging"], "8443"),
        (&["search", "walrus", "--all"], "at night"),
        (&["expand", "t1"], RULE),
        (&["expand", &id], ENTRY),
        (&["show"], "walrus"),
        (&["show", "archive"], ""),
        (&["why", &id], "always use pnpm"),
        (&["history"], "8443"),
        (&["stats"], "3 entries"),
        (&["brief", "--explain"], "MEMORY.md"),
        (&["preferences"], ""),
        (&["decisions"], ""),
        (&["log"], "learning from session"),
        (&["export", "--all"], "walrus"),
        (&["skills", "list"], "no skill candidates"),
        (&["config", "list"], "history"),
        (&["extract", "--dry-run", "--session", &unread], "narwhal"),
        (&["extract", "--backfill", "--dry-run"], "session"),
        (&["recharge"], "narwhal"),
    ];
    // With no other process SQLite's side files are missing. With one, its latest changes are only in them.
    for is_open_elsewhere in [false, true] {
        let _elsewhere = is_open_elsewhere.then(|| {
            let database = rusqlite::Connection::open(data(&home, "state.db")).unwrap();
            database
                .execute_batch("UPDATE changes SET summary = replace(summary, 'on 8443', 'on 8443, logged')")
                .unwrap();
            database
        });
        for (arguments, expected) in commands {
            let output = read_only(&home, arguments);
            assert!(output.code == Some(0) && output.stdout.contains(expected), "{arguments:?}: {output}");
        }
        assert_eq!(read_only(&home, &["history"]).ok().contains("8443, logged"), is_open_elsewhere);
        let doctor = read_only(&home, &["doctor"]).stdout;
        assert!(
            doctor.contains("state.db is healthy, but read-only") && !doctor.contains("problem index"),
            "{doctor}"
        );
    }
    assert!(read_only(&home, &["search", "narwhal"]).stderr.contains("newest messages may be missing"));
    assert_eq!(read_only(&home, &["show"]).ok(), home.cli(&["show"]).ok());
    assert!(files_in(&home.root.join("tmp")).is_empty());
}

#[test]
fn a_database_that_is_missing_damaged_or_has_no_index_is_read_all_the_same() {
    let home = Home::new();
    home.write_memory_md("- The walrus job runs at night.\n");
    std::fs::create_dir(data(&home, "")).unwrap();
    assert!(read_only(&home, &["search", "walrus"]).ok().contains("at night"));
    assert!(read_only(&home, &["show"]).ok().contains("at night"));

    let home = home_with_unindexed_entries();
    std::fs::remove_dir_all(data(&home, "index")).unwrap();
    assert!(read_only(&home, &["search", "never npm"]).ok().contains(RULE));
    damage_table(&home, "jobs");
    write(data(&home, "state.suspect"), "");
    assert!(read_only(&home, &["stats"]).ok().contains("3 entries"));
    assert!(read_only(&home, &["history"]).ok().contains("8443"));
}

#[test]
fn what_an_older_version_stored_is_read_before_anything_could_migrate_it() {
    for version in memcore::files::list(&testkit::fixture("stored")).unwrap() {
        let home = crate::formats::home_of(&version);
        let before = std::fs::read(data(&home, "state.db")).unwrap();
        assert!(read_only(&home, &["search", "never npm"]).ok().contains(RULE));
        assert!(read_only(&home, &["history"]).ok().contains("8443"));
        assert!(std::fs::read(data(&home, "state.db")).unwrap() == before);
    }
}

#[test]
fn with_no_temporary_folder_either_a_search_serves_the_index_as_it_is() {
    let home = home_with_unindexed_entries();
    home.set("TMPDIR", home.config.display());
    let found = read_only(&home, &["search", "never npm"]);
    assert!(
        found.ok().contains(RULE) && found.stderr.contains("latest changes were not searched"),
        "{found}"
    );
}

#[test]
fn a_command_that_must_write_says_what_to_do_before_it_spends_anything() {
    let home = home_with_unindexed_entries();
    let (id, before) = (home.id_of(ENTRY), (home.memory_md(), home.call_count()));
    for arguments in [
        &["remember", "Lost."][..],
        &["forget", &id],
        &["forget", &id, "--purge", "--yes"],
        &["pin", &id],
        &["undo"],
        &["flush"],
        &["flush", "--rescue"],
        &["extract"],
        &["gc", "--force"],
        &["index"],
        &["config", "set", "recall.max_hits", "1"],
    ] {
        let refusal = read_only(&home, arguments).failure();
        assert!(
            refusal.contains("sandbox") && refusal.contains("in your own terminal"),
            "{arguments:?}: {refusal}"
        );
    }
    assert_eq!((home.memory_md(), home.call_count()), before);
}

#[test]
fn a_read_only_search_keeps_the_vectors_of_a_file_that_has_changed() {
    let home = Home::with_meaning();
    home.set("TMPDIR", home.root.join("tmp").display());
    std::fs::create_dir(home.root.join("tmp")).unwrap();
    let entry = "Customers get their money back within five working days.";
    home.write_memory_md(format!("- {entry}\n"));
    home.cli(&["index"]).ok();
    home.write_memory_md(format!("- {entry}\n- The walrus job runs at night.\n"));
    for (query, text) in [("refund time for buyers", entry), ("walrus", "runs at night")] {
        let output = read_only(&home, &["search", query]);
        assert!(output.ok().contains(text) && output.stderr.is_empty(), "{output}");
    }
    assert_eq!(home.cli(&["index", "--json"]).json()["embedded"], 1);
}
