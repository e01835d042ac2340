//! A model that fails changes nothing, and loses nothing.

use serde_json::json;
use testkit::{Home, Task, read, wait_until};

use crate::{ENTRY, RULE, add, learning_home, stats};

#[test]
fn every_captured_failure_leaves_memory_and_the_cursor_as_they_were() {
    for path in testkit::files_in(&testkit::fixture("nested")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let home = Home::new();
        home.write_memory_md("- Old fact.\n");
        home.fail_like(name);
        let mut session = home.session();
        session.exchange(RULE).pre_compact();
        assert!(home.cli(&["flush"]).failure().contains("Nothing is lost"), "{name}");
        assert_eq!(home.memory_md(), "- Old fact.\n", "{name}");
        assert!(!home.config.join("session-memories").exists(), "{name}");

        home.answer_operations(Task::Learn, json!([add("project", ENTRY, "always use pnpm")]));
        home.answer(Task::Notes, json!({"goal": "Use pnpm."}));
        wait_until("flush succeeds", || home.cli(&["flush"]).code == Some(0));
        assert!(home.memory_md().contains(ENTRY) && session.recharged().contains("Use pnpm."), "{name}");
    }
}

#[test]
fn an_outage_or_a_login_or_limit_error_pauses_calls_and_is_told_once() {
    for name in
        ["401", "not-logged-in", "429-subscription-limit", "offline", "500", "529", "organization-disabled"]
    {
        let home = Home::new();
        home.fail_like(name);
        for _ in 0..3 {
            home.session().exchange(RULE).end();
            home.settle();
        }
        assert_eq!(home.call_count(), 1, "{name}");
        let stats = stats(&home);
        assert!(stats["queue"][0]["attempts"] == 0 && stats["spend"]["today"]["calls"] == 0, "{stats}");
        assert!(home.session().start().notice().contains("paused"), "{name}");
        assert_eq!(home.session().start().notice(), "");
        home.settle();

        for (minutes, calls) in [(16, 2), (40, 2), (47, 3)] {
            home.shift_clock(minutes * 60);
            assert_eq!(home.session().start().notice(), "");
            home.settle();
            assert_eq!(home.call_count(), calls, "{name} after {minutes} minutes");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_failing_span_backs_off_whatever_is_said_then_is_set_aside_and_blocks_nothing() {
    let home = learning_home();
    home.configure("[retry]\nfirst_wait_seconds = 3600\nattempts = 2\n");
    home.during_call(Task::Learn, "! grep -q Poison \"$call/input\" || exit 1");
    let mut session = home.session();
    for words in ["Poison.", RULE] {
        session.exchange(words).end();
        home.settle();
        assert_eq!(home.call_count(), 1);
    }
    home.shift_clock(3601);
    home.session().start();
    home.settle();
    assert!(home.memory_md().contains(ENTRY));
    assert_eq!(stats(&home)["queue"][0]["set_aside"], true);
    assert!(home.session().start().notice().contains("stopped retrying"));

    home.during_call(Task::Learn, "");
    home.cli(&["flush"]).ok();
    assert_eq!(stats(&home)["queue"], json!([]));
}

#[test]
fn a_model_that_hangs_and_forks_is_ended_with_all_its_children() {
    let home = Home::new();
    home.configure("[learning]\ntimeout_seconds = 1\n");
    let _hold = home.hold_calls(Task::Learn);
    home.session().exchange(RULE);
    assert!(home.cli(&["extract"]).failure().contains("did not answer within 1 second"));
    home.settle();
    let usd = stats(&home)["spend"]["today"]["usd"].as_f64().unwrap();
    assert!((0.01..0.1).contains(&usd), "the call is counted at an estimate, not at ${usd}");
}

#[test]
fn a_text_that_the_model_declines_is_not_sent_again() {
    let home = Home::new();
    home.fail_like("refusal");
    home.session().exchange(RULE);
    assert!(home.cli(&["extract"]).failure().contains("declined"));
    assert_eq!(stats(&home)["queue"][0]["set_aside"], true);
}

#[test]
fn a_model_does_not_outlive_a_caller_that_is_killed() {
    let home = Home::new();
    let _hold = home.hold_calls(Task::Learn);
    home.session().exchange(RULE);
    let caller = testkit::Process::start(home.command("claude-memory").arg("extract"));
    testkit::wait_until("the model is called", || home.call_count() == 1);
    drop(caller);
    // The model is still held, so it exits only if it is ended.
    home.settle();
}

#[test]
fn a_missing_client_is_named() {
    let home = Home::new();
    home.set("CLAUDE_BIN", "");
    home.session().exchange(RULE);
    assert!(home.cli(&["extract"]).failure().contains("set CLAUDE_BIN"));
}

#[test]
fn a_damaged_database_is_kept_aside_and_a_newer_one_is_left_untouched() {
    let home = learning_home();
    let database = home.config.join("memcore/state.db");
    testkit::write(&database, "not a database ".repeat(100));
    home.hold_session(RULE);
    home.settle();
    assert!(home.memory_md().contains(ENTRY) && home.files_holding("not a database").len() == 1);
    assert!(home.session().start().notice().contains("state.db was damaged"));
    home.settle();

    // SQLite keeps `user_version` at this place in its header.
    let mut newer = std::fs::read(&database).unwrap();
    newer[63] = 99;
    testkit::write(&database, &newer);
    assert!(home.cli(&["flush"]).failure().contains("newer memcore"));
    assert_eq!(read(&database), String::from_utf8_lossy(&newer));
}
