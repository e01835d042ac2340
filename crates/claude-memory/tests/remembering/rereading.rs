//! Conversations that `state.db` version 2 holds are read again once.

use memagents::Agent;
use memcore::transcript::Cursor;
use rusqlite::{Connection, params};
use serde_json::json;
use testkit::{Home, Session, Task};

const VERSION_2: [&str; 3] = [
    include_str!("../../../memstore/migrations/001_initial.sql"),
    include_str!("../../../memstore/migrations/002_sharing.sql"),
    "PRAGMA user_version = 2",
];
const TYPED: &str = "Move the gateway to port 9000.";
const NOTICE: &str = "Operation stopped by hook: the gateway is locked.";
const QUEUED: &str = "and keep the old gateway running";

/// A session as version 2 stored it: learnt from, with a notice taken for a prompt and a prompt missed.
fn stored_by_version_2<'a>(home: &'a Home, typed: &str) -> (Session<'a>, Connection) {
    let mut session = home.session();
    session.time = Some(chrono::Utc::now() - chrono::TimeDelta::minutes(5));
    let first = session.user(typed).last_record.clone();
    let second = session.user(NOTICE).last_record.clone();
    let enqueue = json!({"type": "queue-operation", "operation": "enqueue", "content": QUEUED, "timestamp": session.time});
    session.append(format!("{enqueue}\n{}\n", json!({"type": "queue-operation", "operation": "remove"})));
    let reading =
        Agent::ClaudeCode.transcripts().read(&session.transcript, &Cursor::default(), u64::MAX, &mut drop);

    std::fs::create_dir_all(home.config.join("memcore")).unwrap();
    let database = Connection::open(home.config.join("memcore/state.db")).unwrap();
    VERSION_2.iter().for_each(|sql| database.execute_batch(sql).unwrap());
    let project = json!({"root": home.project, "directory": home.project, "memory": home.memory});
    let cursor = serde_json::to_value(reading.unwrap().progress.cursor).unwrap()["cursor"].take();
    let sql =
        "INSERT INTO sessions (id, project_key, project, transcript, provider, attended, active_at, ended,
               watched, progress, queued_seq) VALUES (?, ?, ?, ?, '', 1, ?, 1, 0, ?, 2)";
    let (key, progress) =
        (memcore::encode_path(&home.project), json!({"cursor": cursor, "narrator": {"last_seq": 2}}));
    database
        .execute(sql, params![session.id, key, project, session.transcript.to_str(), session.time, progress])
        .unwrap();
    for (seq, uuid, text) in [(1, first, typed), (2, second, NOTICE)] {
        let sql = "INSERT INTO turns VALUES (?1, ?2, ?1, ?1, ?3, 0, ?4, 'prompt', ?5, '', 0)";
        database.execute(sql, params![seq, session.id, uuid, session.time, text]).unwrap();
    }
    (session, database)
}

/// The session in order, as `id author: text`.
fn conversation(home: &Home) -> Vec<String> {
    home.cli(&["index"]).ok();
    let turns = home.cli(&["expand", "t1", "--json"]).json()["turns"].take();
    let line = |turn: &serde_json::Value| {
        let [id, author, text] =
            ["id", "author", "text"].map(|field| turn[field].as_str().unwrap_or_default());
        format!("{id} {author}: {text}")
    };
    turns.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn turns_get_their_authors_and_missed_ones_their_place_and_only_new_words_are_sent() {
    let home = Home::new();
    let (mut session, _) = stored_by_version_2(&home, TYPED);
    assert_eq!(
        conversation(&home),
        [format!("t1 typed: {TYPED}"), format!("t2 machine: {NOTICE}"), format!("t3 typed: {QUEUED}")]
    );

    session.time = None;
    session.exchange("Now the database.").end();
    home.cli(&["flush"]).ok();
    let [call] = &home.calls(Task::Learn)[..] else { panic!("{}", home.log()) };
    assert!(call.input.contains("Now the database.") && !call.input.contains("gateway"), "{}", call.input);
}

#[test]
fn without_a_transcript_the_wording_decides_and_a_stored_secret_goes() {
    let home = Home::new();
    let (session, _) = stored_by_version_2(&home, "The gateway has DB_PASSWORD=swordfish now.");
    std::fs::remove_file(&session.transcript).unwrap();
    assert_eq!(
        conversation(&home),
        ["t1 typed: The gateway has DB_PASSWORD=[redacted] now.".into(), format!("t2 machine: {NOTICE}")]
    );
    assert_eq!(home.files_holding("swordfish"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_missed_message_from_before_a_purge_stays_out() {
    let home = Home::new();
    let (_, database) = stored_by_version_2(&home, TYPED);
    let tombstone = json!({"state": "purged", "left_at": chrono::Utc::now()});
    database
        .execute(
            "INSERT INTO entries VALUES (?, 'key', ?)",
            params![home.memory_md_path().to_str(), tombstone],
        )
        .unwrap();
    drop(database);
    assert_eq!(conversation(&home).len(), 2);
}

#[test]
fn failures_that_version_2_did_not_notice_give_lessons() {
    let home = Home::new();
    let line = "python a.py | head";
    let work = |session: &mut Session| {
        let output = Ok("zsh: command not found: python");
        let hidden = session.tool("Bash", json!({"command": line}), output).last_record.clone();
        session.ran("python3 a.py").tool("Skill", json!({"skill": "commit"}), Err("Unknown skill: commit"));
        session.ran("git commit");
        hidden
    };
    let (mut old, database) = stored_by_version_2(&home, TYPED);
    let hidden = work(&mut old);
    let reading =
        Agent::ClaudeCode.transcripts().read(&old.transcript, &Cursor::default(), u64::MAX, &mut drop);
    let cursor = serde_json::to_value(reading.unwrap().progress.cursor).unwrap();
    database.execute("UPDATE sessions SET progress = ?", [cursor]).unwrap();
    let sql = "INSERT INTO turns VALUES (3, ?, 3, 6, ?, 0, ?, 'command', ?, '', 0)";
    database.execute(sql, params![old.id, hidden, old.time, line]).unwrap();
    work(home.session().user("Run it again."));

    home.cli(&["index"]).ok();
    let rules = home.cli(&["rules"]).ok();
    assert!(rules.contains("--before python") && rules.contains("Skill(commit)"), "{rules}");
}
