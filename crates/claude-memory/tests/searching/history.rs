//! What is kept of old conversations, for how long, and at what cost.

use chrono::{TimeDelta, Utc};
use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Session, Task, write};

use crate::{home_with, texts};

fn old_session<'a>(home: &'a Home, days: i64, words: &str) -> Session<'a> {
    let mut session = home.session();
    session.time = Some(Utc::now() - TimeDelta::days(days));
    session.exchange(words).time = None;
    session
}

#[test]
fn the_first_run_takes_in_old_sessions_at_no_cost() {
    let home = Home::new();
    let old = old_session(&home, 20, "A walrus.");
    home.session().start();
    home.settle();
    std::fs::remove_file(&old.transcript).unwrap();
    home.shift_clock(400 * 24 * 3600);

    home.session().start();
    home.cli(&["flush"]).ok();
    assert_eq!((texts(&home, &["walrus"]).len(), home.call_count()), (1, 0));
    assert!(home.cli(&["expand", "t1"]).ok().contains("cannot be resumed"));
}

#[test]
fn a_resumed_old_session_is_learnt_from_where_it_goes_on() {
    for is_indexed_first in [true, false] {
        let home = Home::new();
        let mut session = old_session(&home, 20, "Old words.");
        if is_indexed_first {
            home.cli(&["index"]).ok();
        }
        session.hook("session-start", "SessionStart", json!({"source": "resume"}));
        home.settle();
        session.exchange("New words.").end();
        home.cli(&["flush"]).ok();
        let [call] = &home.calls(Task::Learn)[..] else { panic!() };
        assert!(call.input.contains("New words.") && !call.input.contains("Old words."));
    }
}

#[test]
fn a_live_session_is_learnt_from_even_if_an_import_saw_it_first() {
    let home = Home::new();
    let mut session = home.session();
    session.exchange("First words.");
    home.cli(&["index"]).ok();
    session.exchange("Last words.").end();
    home.cli(&["flush"]).ok();
    assert!(home.calls(Task::Learn)[0].input.contains("First words."));
}

#[test]
fn a_backfill_asks_first_goes_oldest_first_and_cannot_overrule_newer_memory() {
    let home = Home::new();
    old_session(&home, 10, "We always use yarn here.");
    old_session(&home, 20, "We always use npm here.");
    home.cli(&["remember", "Use pnpm."]).ok();
    home.answer_operations(
        Task::Learn,
        json!([{"op": "supersede", "entry": "e1", "text": "Use npm.", "evidence": "we always use"}]),
    );
    insta::with_settings!({filters => vec![(r"\d+ KB", "N KB"), (r"\$0\.0\d", "$$0.0N")]}, {
        assert_snapshot!(home.cli(&["extract", "--backfill"]), @"
        Estimate for 2 old sessions: 2 model calls with N KB of text, about $0.0N at API prices.
        --- stderr
        Go ahead? [y/N] 
        claude-memory: nothing was spent. Answer y, or add --yes.
        --- exit 1
        ");
    });
    assert_eq!(home.call_count(), 0);

    home.cli(&["extract", "--backfill", "--yes"]).ok();
    let [first, second] = &home.calls(Task::Learn)[..] else { panic!() };
    assert!(
        first.input.contains("use npm")
            && second.input.contains("use yarn")
            && home.memory_md().contains("Use pnpm.")
    );
    assert!(home.cli(&["extract", "--backfill"]).ok().contains("no old session left"));
}

#[test]
fn the_clients_own_period_is_honoured_unless_keep_days_says_otherwise() {
    let cases = [
        ("{}", "", 2),
        (r#"{"cleanupPeriodDays": 7}"#, "", 1),
        (r#"{"cleanupPeriodDays": 7}"#, "keep_days = 0", 2),
        ("{}", "keep_days = 2", 0),
        ("{}", "enabled = false", 0),
    ];
    for (client, own, kept) in cases {
        let home = Home::new();
        old_session(&home, 3, "A walrus.");
        old_session(&home, 90, "An old walrus.");
        home.cli(&["index"]).ok();
        write(home.config.join("settings.json"), client);
        home.configure(&format!("[history]\n{own}\n"));
        home.cli(&["flush"]).ok();
        assert_eq!(texts(&home, &["walrus"]).len(), kept, "{client} {own}");
        assert_eq!(home.files_holding("An old walrus").is_empty(), kept < 2);
    }
}

#[test]
fn past_the_cap_the_oldest_sessions_go_and_the_user_is_told() {
    let home = Home::new();
    home.configure("[history]\nmax_megabytes = 1\n");
    for days in 1..=5 {
        old_session(&home, days, &format!("walrus {days}")).time = None;
        let mut session = home.session();
        session.time = Some(Utc::now() - TimeDelta::days(days));
        session.claude(&"filler ".repeat(50_000));
    }
    assert!(home.cli(&["index"]).stderr.contains("history.max_megabytes: deleted"));
    let kept = texts(&home, &["walrus"]);
    assert!(kept.contains(&"walrus 1".into()) && !kept.contains(&"walrus 5".into()), "{kept:?}");
    assert!(home.session().start().notice().contains("max_megabytes"));
}

#[test]
fn index_skips_sessions_that_opted_out_and_projects_that_are_excluded() {
    let home = home_with(&["A walrus.\nSKIP_MEMORY_EXTRACTION"]);
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    let mut skipped = home.session();
    skipped.start();
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");
    skipped.user("Another walrus.");
    home.session_in(home.root.join("client-work")).user("A third walrus.");
    home.cli(&["index"]).ok();
    assert_eq!(texts(&home, &["walrus", "--all"]), ["A third walrus."]);

    home.configure("[privacy]\nexcluded_projects = [\"~/client-work\"]\n");
    home.cli(&["index"]).ok();
    home.settle();
    assert!(texts(&home, &["walrus", "--all"]).is_empty() && home.files_holding("walrus").is_empty());
}
