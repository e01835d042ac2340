//! A clock that jumps, forwards or back.

use std::time::Duration;

use testkit::{Home, Task, files_in, modified, set_modified};

use crate::support::{ENTRY, JOURNAL_LINE, RULE, data, fail_and_fix, held, journal, learning_home, messages};

const YEAR: i64 = 365 * 24 * 3600;

#[test]
fn each_span_is_learnt_once_and_history_stays_across_jumps() {
    let home = Home::new();
    let mut session = home.session();
    for (number, shift) in [0, 10 * YEAR, 0, -10 * YEAR, 0].into_iter().enumerate() {
        home.shift_clock(shift);
        session.time = Some(chrono::Utc::now() + chrono::TimeDelta::seconds(shift));
        session.exchange(&format!("Walrus number {number}.")).end();
        home.settle();
        let calls = home.calls(Task::Learn);
        assert_eq!(calls.len(), number + 1, "{}", home.log());
        assert_eq!(calls[number].input.matches("Walrus number").count(), 1);
        assert_eq!(messages(&home, "Walrus").len(), number + 1);
    }
}

#[test]
fn a_back_off_or_pause_that_began_in_the_future_holds_nothing_up() {
    for failure in ["json-schema-invalid", "429-subscription-limit"] {
        let home = learning_home();
        let answer = testkit::read(home.root.join("model/learn.json"));
        home.configure("[retry]\nfirst_wait_seconds = 3600\n");
        home.fail_like(failure);
        home.shift_clock(YEAR);
        home.session().exchange(RULE).end();
        home.settle();
        assert_eq!((home.call_count(), home.memory_md()), (1, String::new()));

        home.print_for(Task::Learn, &answer);
        home.shift_clock(0);
        home.cli(&["worker"]).ok();
        assert!(home.memory_md().contains(ENTRY), "{failure}");
        assert_eq!(journal(&home).matches(JOURNAL_LINE).count(), 1);
    }
}

#[test]
fn a_session_that_is_first_read_long_after_its_end_still_reaches_the_hooks() {
    for command in ["worker", "flush"] {
        let home = Home::new();
        home.configure("[learning]\nenabled = false\n");
        home.cli(&["index"]).ok();
        let away = home.keep_worker_away();
        (0..2).for_each(|_| fail_and_fix(&home, "test").end());
        drop(away);
        home.shift_clock(3600);
        home.cli(&[command]).ok();
        assert!(held(&home.session(), "wrap yarn test").contains("failed in 2 sessions"), "{command}");
    }
}

#[test]
fn an_index_from_the_future_takes_new_text() {
    let home = Home::new();
    home.session().user("A first walrus.");
    home.cli(&["index"]).ok();
    for path in files_in(&data(&home, "index")) {
        set_modified(&path, modified(&path) + Duration::from_secs(3600));
    }
    home.session().user("A second walrus.");
    assert_eq!(messages(&home, "walrus"), ["A first walrus.", "A second walrus."]);
}
