//! When the worker calls the model, and when the caps stop it.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task, wait_until};

use crate::{ENTRY, RULE, add, learning_home, stats};

#[test]
fn stop_alone_causes_no_call_and_the_end_of_the_session_causes_one() {
    let home = learning_home();
    let mut session = home.session();
    session.exchange(RULE).stop();
    assert_eq!((&stats(&home)["sessions_waiting"], home.call_count()), (&json!(1), 0));
    session.end();
    home.settle();
    assert!(home.memory_md().contains(ENTRY) && home.call_count() == 1);
}

#[test]
fn thirty_kilobytes_of_prose_are_due_whoever_wrote_them() {
    let home = learning_home();
    let mut session = home.session();
    session.user(RULE);
    for step in 0..100 {
        session.claude(&format!("Step {step} is done. ").repeat(20));
    }
    session.stop();
    wait_until("the entry is learnt", || home.memory_md().contains(ENTRY));
}

#[test]
fn a_killed_session_is_learnt_from_once_it_is_idle() {
    let home = learning_home();
    let mut killed = home.session();
    killed.start();
    home.settle();
    killed.exchange(RULE);
    home.shift_clock(601);
    home.session().start();
    wait_until("the entry is learnt", || home.memory_md().contains(ENTRY));
}

#[test]
fn a_short_session_is_skipped() {
    let home = Home::new();
    home.session().user("Thanks.").claude("You are welcome.").end();
    assert_snapshot!(home.cli(&["flush"]), @"No jobs are waiting.");
    assert_eq!(home.call_count(), 0);
}

#[test]
fn calls_stop_at_the_daily_cap_but_for_session_memory_and_go_on_tomorrow() {
    for cap in ["calls_per_day = 5", "usd_per_day = 0.049"] {
        let home = Home::new();
        home.configure(&format!("[spend]\n{cap}\n"));
        let sessions: Vec<_> = (0..6).map(|_| home.hold_session(RULE)).collect();
        assert_eq!(home.call_count(), 4);
        assert!(home.cli(&["stats"]).ok().contains("reserved for session notes"));
        sessions[0].pre_compact();
        home.cli(&["flush"]).ok();
        assert_eq!((home.calls(Task::Notes).len(), home.call_count()), (1, 5));
        home.settle();
        assert!(home.session().start().notice().contains("daily cap"));

        home.settle();
        home.shift_clock(24 * 3600);
        home.cli(&["flush"]).ok();
        assert_eq!(home.calls(Task::Learn).len(), 6);
    }
}

#[test]
fn unattended_sessions_get_a_quarter_of_the_cap_and_no_global_memory() {
    let home = Home::new();
    home.configure("[spend]\ncalls_per_day = 8\n");
    home.answer_operations(Task::Learn, json!([add("global", ENTRY, "always use pnpm")]));
    home.set("CLAUDE_CODE_SESSION_ATTENDED", 0);
    (0..3).for_each(|_| drop(home.hold_session(RULE)));
    assert!(home.call_count() == 2 && !home.global_path().exists());

    home.set("CLAUDE_CODE_SESSION_ATTENDED", 1);
    home.hold_session(RULE);
    assert!(home.call_count() == 3 && testkit::read(home.global_path()).contains(ENTRY));
}

#[test]
fn stats_show_both_load_limits_the_queue_and_the_spend() {
    let home = learning_home();
    home.hold_session(RULE);
    assert_snapshot!(home.cli(&["stats"]), @"
    Project      ~/shop
    Searchable   1 session
    Rules        none yet. `claude-memory rules suggest` proposes some.
    Notes given  none in the last 30 days
    Spend today  $0.01 of $2.00, 1 of 60 calls

    Memory       1 entry, 0 pinned; about 12 tokens in every session
                 2 of 200 lines, 47 of 25000 characters that Claude Code loads
                 ~/.claude/projects/-HOME-shop/memory/MEMORY.md
    Global       no entries yet
                 ~/.claude/rules/global-memory.md
    Queue        empty
    ");
}

#[test]
fn a_cap_of_nothing_is_called_off_and_is_mentioned_once() {
    let home = Home::new();
    home.configure("[spend]\ncalls_per_day = 0\n");
    let told = [0, 86_400].map(|seconds| {
        home.shift_clock(seconds);
        home.session().exchange("Some words.").end();
        home.settle();
        let notice = home.session().start().notice();
        home.settle();
        assert!(!notice.contains("tomorrow"), "{notice}");
        notice.contains("model calls are off")
    });
    assert_eq!(told, [true, false]);
}
