//! Damage anywhere in `state.db`: it is kept aside, work goes on, and what was kept out stays out.

use testkit::{Home, Task, copy_folder, read, write};

use crate::support::{
    ENTRY, JOURNAL_LINE, RULE, damage_table, damaged_copies, data, journal, learning_home, messages,
};

/// One session was learnt from, one forgotten, one purged and one opted out. All transcripts are still there.
fn home_with_a_past() -> Home {
    let home = learning_home();
    home.hold_session(RULE);
    let [forgotten, purged] =
        ["A forgotten walrus.", "A purged walrus."].map(|words| home.session().user(words).id.clone());
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    home.session().exchange("An opted-out walrus.").end();
    home.settle();
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");
    home.cli(&["index"]).ok();
    home.cli(&["forget", "--session", &forgotten]).ok();
    home.cli(&["forget", "--session", &purged, "--purge", "--yes"]).ok();
    home.settle();
    home
}

/// Runs the command, again if it was the one to meet the damage.
#[track_caller]
fn insist(home: &Home, arguments: &[&str]) {
    let first = home.cli(arguments);
    if first.code != Some(0) {
        assert!(first.failure().contains("state.db is damaged"), "{first}");
        home.cli(arguments).ok();
    }
}

#[test]
fn whichever_part_is_damaged_nothing_is_learnt_again_or_brought_back() {
    let home = home_with_a_past();
    let start = home.root.join("start");
    copy_folder(&home.config, &start);
    let rewrite = |change: fn(&mut Vec<u8>)| {
        let mut bytes = std::fs::read(data(&home, "state.db")).unwrap();
        change(&mut bytes);
        write(data(&home, "state.db"), bytes);
    };
    for part in [
        "sessions",
        "turns",
        "turns_in_order",
        "forgettings",
        "entries",
        "changes",
        "counters",
        "header",
        "end",
    ] {
        copy_folder(&start, &home.config);
        match part {
            "header" => rewrite(|bytes| bytes[..100].fill(0xa5)),
            "end" => rewrite(|bytes| bytes.truncate(bytes.len() / 2)),
            table => damage_table(&home, table),
        }
        for command in
            [&["index", "--rebuild"][..], &["remember", "Staging is on 8443."], &["history"], &["flush"]]
        {
            insist(&home, command);
        }
        assert_eq!(damaged_copies(&home).len(), 1, "{part}");
        assert!(home.memory_md().contains(ENTRY) && home.memory_md().contains("8443"), "{part}");
        assert_eq!((home.call_count(), journal(&home).matches(JOURNAL_LINE).count()), (1, 1), "{part}");
        home.session().user("A new walrus.");
        assert_eq!(messages(&home, "walrus"), ["A new walrus."], "{part}");
    }
}

#[test]
fn the_worker_goes_on_unaided_with_the_history_that_could_be_read() {
    let home = learning_home();
    std::fs::remove_file(&home.hold_session("The walrus build is slow.").transcript).unwrap();
    home.settle();
    damage_table(&home, "jobs");
    home.session().exchange(RULE).end();
    home.settle();
    assert!(home.memory_md().contains(ENTRY), "{}", home.log());
    assert_eq!(messages(&home, "walrus"), ["The walrus build is slow."]);
    assert!(home.session().start().notice().contains("state.db was damaged"));
}

#[test]
fn a_value_that_has_rotted_costs_only_its_row() {
    let home = Home::new();
    let rotten = home.hold_session("A first walrus.").id;
    home.hold_session("A second walrus.");
    home.settle();
    let database = rusqlite::Connection::open(data(&home, "state.db")).unwrap();
    database.execute("UPDATE sessions SET progress = '{\"curs' WHERE id = ?", [rotten]).unwrap();
    drop(database);
    insist(&home, &["flush"]);
    assert_eq!(messages(&home, "walrus"), ["A second walrus."]);
    assert_eq!(home.calls(Task::Learn).len(), 2);
}

#[test]
fn every_damaged_file_is_kept_and_a_false_alarm_keeps_none() {
    let home = Home::new();
    for number in 0..3 {
        write(data(&home, "state.db"), format!("damage {number}").repeat(100));
        home.cli(&["stats"]).ok();
    }
    write(data(&home, "state.suspect"), "");
    home.cli(&["flush"]).ok();
    let kept: Vec<String> = damaged_copies(&home).iter().map(|path| read(path)[..8].to_owned()).collect();
    assert_eq!(kept, ["damage 0", "damage 1", "damage 2"]);
}

fn sql(home: &Home, statements: &str) {
    rusqlite::Connection::open(data(home, "state.db")).unwrap().execute_batch(statements).unwrap();
}

fn rows_with(home: &Home, table: &str, column: &str, value: &str) -> u32 {
    let database = rusqlite::Connection::open(data(home, "state.db")).unwrap();
    let sql = format!("SELECT count(*) FROM {table} WHERE {column} = ?");
    database.query_row(&sql, [value], |row| row.get(0)).unwrap()
}

#[test]
fn a_row_from_a_newer_memcore_is_refused_and_outlives_a_rescue_until_the_user_gives_it_up() {
    for (table, column, value, command) in [
        ("turns", "kind", "hologram", &["index", "--rebuild"][..]),
        ("changes", "summary", r#"{"version": 9}"#, &["history"]),
        ("entries", "record", r#"["a", "new", "shape"]"#, &["remember", "Staging is on 8443."]),
    ] {
        let home = learning_home();
        home.hold_session(RULE);
        home.settle();
        sql(&home, &format!("UPDATE {table} SET {column} = '{value}'"));
        let rows = rows_with(&home, table, column, value);
        assert!(rows > 0);
        for _ in 0..2 {
            assert!(home.cli(command).failure().contains("newer memcore"), "{table}");
        }
        assert_eq!((damaged_copies(&home).len(), rows_with(&home, table, column, value)), (0, rows));

        damage_table(&home, "calls");
        write(data(&home, "state.suspect"), "");
        assert!(home.cli(command).failure().contains("flush --rescue"), "{table}");
        assert_eq!((damaged_copies(&home).len(), rows_with(&home, table, column, value)), (1, rows));

        home.cli(&["flush", "--rescue"]).ok();
        home.cli(command).ok();
        assert_eq!((damaged_copies(&home).len(), rows_with(&home, table, column, value)), (2, 0));
        assert!(home.memory_md().contains(ENTRY));
    }
}

#[test]
fn a_damaged_database_of_a_newer_version_is_left_for_that_version_to_rescue() {
    let home = Home::new();
    home.cli(&["remember", ENTRY]).ok();
    sql(&home, "PRAGMA user_version = 99");
    damage_table(&home, "calls");
    write(data(&home, "state.suspect"), "");
    let before = std::fs::read(data(&home, "state.db")).unwrap();
    assert!(home.cli(&["flush"]).failure().contains("newer memcore"));
    assert!(std::fs::read(data(&home, "state.db")).unwrap() == before && damaged_copies(&home).is_empty());
}
