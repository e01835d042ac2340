//! Lessons, from the transcript to the hold, with no model.

use testkit::{Home, Session};

use crate::{before_command, holds, reason, rules};

const FAILING: &str = "wrap yarn test 2>&1 | tail -5";

fn fail_and_fix(home: &Home) -> Session<'_> {
    let mut session = home.session();
    let error = Ok("error: unrecognized subcommand 'yarn'\n\nUsage: wrap");
    session
        .user("Run the tests.")
        .tool("Bash", serde_json::json!({"command": FAILING}), error)
        .ran("yarn test");
    session
}

fn home_with_lesson() -> Home {
    let home = Home::new();
    home.configure("[learning]\nenabled = false\n");
    fail_and_fix(&home);
    fail_and_fix(&home);
    home.cli(&["index"]).ok();
    home
}

#[test]
fn old_history_gives_a_lesson_that_ends_when_the_call_works() {
    let home = home_with_lesson();
    let mut session = home.session();
    let told = reason(before_command(&session, "wrap yarn lint")).unwrap();
    insta::assert_snapshot!(told, @r"
    memcore held this call, so it has not run.
    From earlier sessions: `wrap yarn` fails here, and `yarn test` worked instead. It failed in 2 sessions with: error: unrecognized subcommand 'yarn'
    Change course if this applies. If it does not, or the user has asked for exactly this, make the same call again and it will pass.
    ");
    assert!(!holds(&session, "wrap git status"));
    session
        .user("Lint it.")
        .failed("wrap yarn lint", &format!("PreToolUse:Bash hook error: {told}"))
        .ran("yarn lint");
    insta::assert_snapshot!(home.cli(&["rules"]), @r"
    342a60a  `wrap yarn` fails here, and `yarn test` worked instead. It failed in 2 sessions with: error: unrecognized subcommand 'yarn'
             --before 'wrap yarn'
             a lesson from failed calls; followed 1, overridden 0
    ");

    session.ran("wrap yarn lint").end();
    home.cli(&["flush"]).ok();
    assert!(!holds(&home.session(), FAILING) && home.call_count() == 0);
}

#[test]
fn the_worker_finds_it_when_the_second_session_ends() {
    let home = Home::new();
    home.configure("[learning]\nenabled = false\n");
    for is_lesson in [false, true] {
        fail_and_fix(&home).end();
        home.settle();
        assert_eq!(holds(&home.session(), FAILING), is_lesson);
    }
}

#[test]
fn one_lesson_or_all_can_be_switched_off() {
    let home = home_with_lesson();
    let id = rules(&home)[0]["id"].as_str().unwrap().to_owned();
    assert!(before_command(&home.session(), FAILING).notice().ends_with(&format!("rules off {id}`")));
    home.cli(&["rules", "off", &id]).ok();
    fail_and_fix(&home);
    home.cli(&["index"]).ok();
    assert!(!holds(&home.session(), FAILING));
    home.cli(&["rules", "on", &id]).ok();
    assert!(holds(&home.session(), FAILING));
    home.cli(&["config", "set", "rules.lessons", "false"]).ok();
    assert!(!holds(&home.session(), FAILING));
}

#[test]
fn a_forgotten_session_takes_its_lesson_with_it() {
    let home = home_with_lesson();
    home.cli(&["forget", "--session", "00000001-0000-4000-8000-000000000000"]).ok();
    assert!(!holds(&home.session(), FAILING));
    home.cli(&["undo"]).ok();
    assert!(holds(&home.session(), FAILING));
    home.cli(&["forget", "--everything", "--purge", "--yes"]).ok();
    assert_eq!(home.files_holding("yarn"), [] as [std::path::PathBuf; 0]);
}
