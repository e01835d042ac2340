//! `fixtures/stored/vN` holds a `.claude` folder as version N wrote it. Every later version must open each.
//!
//! The database is kept as SQL, so that it can be read in a diff, and its paths made those of the test's home.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::json;
use testkit::{Home, Task, files_in, fixture, read, write};

use crate::support::{ENTRY, RULE, damage_table, damaged_copies, data, learning_home, messages};

const KEPT: &str = "Staging is on 8443.";
const FORGOTTEN: &str = "Deploys go out on Tuesdays.";
const GOAL: &str = "Move the shop to pnpm.";
const PROPOSED: &str = "Invoices are numbered by year.";
const PENDING: &str = "Orders live in Postgres from now on.";

#[test]
fn every_stored_format_of_every_version_is_opened() {
    if let Some(version) = std::env::var_os("MEMCORE_WRITE_FIXTURE") {
        record(&fixture("stored").join(version));
    }
    let versions = memcore::files::list(&fixture("stored")).unwrap();
    assert!(!versions.is_empty());
    versions.iter().for_each(|version| open(version));
}

#[test]
fn damage_to_one_table_of_any_version_costs_no_other_table() {
    for version in memcore::files::list(&fixture("stored")).unwrap() {
        let home = home_of(&version);
        let database = || Connection::open(data(&home, "state.db")).unwrap();
        let pause = "INSERT INTO pauses (provider, failures, failed_at, reason) VALUES ('a', 1, '2026-01-01 00:00:00Z', '')";
        database().execute(pause, []).unwrap();
        let counts = || {
            ["sessions", "turns", "jobs", "pauses", "entries", "changes"].map(|table| {
                database().query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u32>(0))
            })
        };
        let before = counts();
        damage_table(&home, "calls");
        write(data(&home, "state.suspect"), "");
        home.cli(&["history"]).ok();
        assert_eq!((damaged_copies(&home).len(), counts()), (1, before), "{}", version.display());
    }
}

pub fn home_of(version: &Path) -> Home {
    let home = Home::new();
    let local = |text: &str| {
        let text = testkit::relocate(text, "@ROOT@", &home.root);
        names(&home).iter().fold(text, |text, (own, stored)| text.replace(stored, own))
    };
    for path in files_in(version) {
        write(
            home.config.join(local(path.strip_prefix(version).unwrap().to_str().unwrap())),
            local(&read(&path)),
        );
    }
    Connection::open(data(&home, "state.db"))
        .unwrap()
        .execute_batch(&read(data(&home, "state.sql")))
        .unwrap();
    home
}

fn open(version: &Path) {
    let home = home_of(version);
    let first = home.session();

    // Hooks come first, since a command would make the caches anew.
    let away = home.keep_worker_away();
    let recharged = first.recharged();
    assert!(recharged.contains(GOAL) && recharged.contains(RULE), "{recharged}");
    drop(away);
    let (layout, memory_md) = (layout(&home), home.memory_md_path());
    assert_eq!(memcore::Tombstone::load_cached(&layout, &memory_md).len(), 1);
    assert!(memcore::session::Shown::load(&layout, &home.session().id.parse().unwrap()).had_brief);

    assert_eq!(home.cli(&["config", "get", "history.max_changes"]).ok().trim(), "500");
    assert_eq!(messages(&home, "pnpm"), [RULE]);
    assert!(home.cli(&["why", &home.id_of(ENTRY)]).ok().contains("always use pnpm"));
    home.cli(&["undo"]).ok();
    assert!(home.memory_md().contains(KEPT) && home.memory_md().contains(FORGOTTEN));
    home.cli(&["flush"]).ok();
    let calls = home.calls(Task::Learn);
    assert!(calls.len() == 2 && calls.iter().all(|call| call.input.contains(PENDING)), "{calls:?}");
    assert!(damaged_copies(&home).is_empty() && !home.log().contains("damage"), "{}", home.log());
    if read(version.join("memcore/state.sql")).contains("CREATE TABLE proposals") {
        assert!(home.cli(&["review", "accept", "--all"]).ok().contains(PROPOSED));
    }

    // The project has got its identity, so a move is noticed and can be followed.
    home.settle();
    let (memory, moved) = (home.memory_md(), home.root.join("store"));
    std::fs::rename(&home.project, &moved).unwrap();
    let in_moved =
        |arguments: &[&str]| home.run(home.command("claude-memory").current_dir(&moved).args(arguments), b"");
    let is_recognisable = moved.metadata().unwrap().created().is_ok();
    in_moved(if is_recognisable { &["relink", "--yes"] } else { &["relink", "--yes", "../shop"] }).ok();
    assert_eq!(
        read(home.config.join("projects").join(memcore::encode_path(&moved)).join("memory/MEMORY.md")),
        memory
    );
    assert!(in_moved(&["search", "pnpm", "--kind", "message"]).ok().contains("always use pnpm"));
}

/// The first session is done and its transcript gone, the second has a job, the third a proposal, and the
/// fourth only a marker.
fn record(version: &Path) {
    let home = learning_home();
    home.configure("[history]\nmax_changes = 500\n\n[retry]\nfirst_wait_seconds = 3600\n");
    home.answer(Task::Notes, json!({"goal": GOAL, "decisions": ["No npm."]}));
    let mut first = home.session();
    first.exchange(RULE).ran("pnpm test").pre_compact();
    first.end();
    home.settle();
    let mut second = home.session();
    home.cli(&["config", "set", "learning.review", "true"]).ok();
    home.answer_operations(Task::Learn, json!([{"op": "add", "text": PROPOSED, "evidence": PROPOSED}]));
    home.session().exchange(PROPOSED).end();
    home.settle();
    home.cli(&["config", "unset", "learning.review"]).ok();
    for entry in [KEPT, FORGOTTEN] {
        home.cli(&["remember", entry]).ok();
    }
    home.cli(&["forget", &home.id_of(FORGOTTEN)]).ok();
    home.fail_like("json-schema-invalid");
    let away = home.keep_worker_away();
    second.start();
    second.exchange(PENDING).end();
    drop(away);
    home.cli(&["worker"]).ok();
    let _away = home.keep_worker_away();
    home.session().exchange(PENDING).end();
    std::fs::remove_file(&first.transcript).unwrap();
    write(data(&home, "state.sql"), dump(&Connection::open(data(&home, "state.db")).unwrap()).unwrap());

    memcore::files::if_present(std::fs::remove_dir_all(version)).unwrap();
    let stored = |text: &str| {
        names(&home).iter().fold(text.to_owned(), |text, (own, stored)| text.replace(own, stored))
    };
    let is_kept = |path: &PathBuf| {
        !["index", "locks", "state.db", "memcore.log"].iter().any(|name| path.starts_with(data(&home, name)))
    };
    for path in files_in(&home.config).into_iter().filter(is_kept) {
        write(
            version.join(stored(path.strip_prefix(&home.config).unwrap().to_str().unwrap())),
            stored(&read(&path)),
        );
    }
}

/// What depends on where the home is, and what stands for that in a fixture.
fn names(home: &Home) -> [(String, &'static str); 6] {
    let hash = |path: PathBuf| memcore::text::fingerprint(path.to_str().unwrap());
    [
        (home.root.to_str().unwrap().to_owned(), "@ROOT@"),
        (memcore::encode_path(&home.root), "@KEY@"),
        (hash(home.memory_md_path()), "@PROJECT@"),
        (hash(home.global_path()), "@GLOBAL@"),
        (hash(home.project.clone()), "@CHECKOUT@"),
        (hash(home.project.clone())[..12].to_owned(), "@OWNER@"),
    ]
}

fn layout(home: &Home) -> memcore::Layout {
    memcore::Layout::from_environment(&[(testkit::HOME_VARIABLE, &home.root)].into_iter().collect()).unwrap()
}

fn dump(database: &Connection) -> rusqlite::Result<String> {
    let version: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let mut sql = format!("PRAGMA user_version = {version};\n");
    let literal = |value: ValueRef| match value {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        ValueRef::Text(text) => format!("'{}'", String::from_utf8_lossy(text).replace('\'', "''")),
        ValueRef::Null => "NULL".into(),
        ValueRef::Blob(_) => unimplemented!("no table has one"),
    };
    // Triggers come last, or they would fire on the rows.
    let mut parts = database.prepare(
        "SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%' ORDER BY type != 'table', rowid",
    )?;
    for part in parts.query_map([], |row| <(String, String, String)>::try_from(row))? {
        let (kind, name, definition) = part?;
        sql += &format!("{definition};\n");
        if kind == "table" {
            let values = |row: &rusqlite::Row| {
                Ok(Vec::from_iter((0..).map_while(|at: usize| row.get_ref(at).ok()).map(literal)))
            };
            for row in database.prepare(&format!("SELECT * FROM {name}"))?.query_map([], values)? {
                sql += &format!("INSERT INTO {name} VALUES ({});\n", row?.join(", "));
            }
        }
    }
    Ok(sql)
}
