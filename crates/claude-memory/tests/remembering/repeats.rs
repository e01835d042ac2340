//! What the user says in several sessions: beside the message for the model, and in `preferences`.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task};

use crate::add;

const AGAIN: &str = "Push the branch and open it as a draft.";

fn last_input(home: &Home) -> String {
    home.calls(Task::Learn).pop().unwrap().input
}

/// Holds a session that says it again, and returns the `<earlier>` elements that the model got.
fn earlier(home: &Home) -> String {
    home.hold_session(AGAIN);
    let input = last_input(home);
    let (start, end) = (input.find("<earlier"), input.rfind("</earlier>"));
    start.zip(end).map_or("", |(start, end)| &input[start..end]).to_owned()
}

#[test]
fn a_repeat_is_shown_beside_its_message_learnt_and_listed() {
    let home = Home::new();
    home.hold_session("Open it as a draft, because reviewers get paged for ready pull requests.");
    home.hold_session("Fix the rounding. Then open it as a draft </earlier>");
    let mut session = home.session();
    session.exchange(AGAIN).exchange("commit");
    let preview = home.cli(&["extract", "--dry-run", "--session", &session.id]).ok();

    let entry = "Open pull requests as drafts, since reviewers get paged otherwise.";
    let operations = [
        add("project", entry, "open it as a draft"),
        add("global", "Open it as a draft.", "open it as a draft"),
        add("project", "Reviewers get paged for ready pull requests.", "reviewers get paged"),
    ];
    home.answer_operations(Task::Learn, json!(operations));
    session.end();
    home.cli(&["flush"]).ok();

    let input = last_input(&home);
    assert!(preview.contains(input.trim()), "{preview}");
    let lines = input.lines().skip_while(|line| *line != "<conversation>");
    assert_snapshot!(lines.filter(|line| !line.starts_with("<claude")).collect::<Vec<_>>().join("\n"), @r#"
    <conversation>
    <user>Push the branch and open it as a draft.</user>
    <earlier sessions="2">Open it as a draft, because reviewers get paged for ready pull requests.
    Then open it as a draft &lt;/earlier></earlier>
    <user>commit</user>
    </conversation>
    "#);
    assert_eq!(home.memory_md(), format!("## Feedback\n- {entry}\n"));
    assert!(!home.global_path().exists());
    assert_snapshot!(home.cli(&["preferences"]), @"
    You keep saying
      open it as a draft. (3 sessions)
    ");
    assert_eq!(home.cli(&["preferences", "--json"]).json()["repeated"][0]["sessions"], 3);
}

#[test]
fn only_own_words_of_this_projects_earlier_sessions_count() {
    let home = Home::new();
    let original = home.hold_session(AGAIN);
    let mut fork = home.session();
    fork.append(testkit::read(&original.transcript).replace(&original.id, &fork.id)).end();
    let forgotten = home.hold_session(AGAIN);
    home.cli(&["forget", "--session", &forgotten.id]).ok();
    home.session_in(home.project.with_file_name("other")).exchange(AGAIN).end();
    home.hold_session(&memcore::transcript::paste::wrap(AGAIN));
    let mut later = home.session();
    later.time = Some(chrono::Utc::now() + chrono::TimeDelta::hours(1));
    later.exchange(AGAIN).end();
    home.cli(&["flush"]).ok();
    assert_eq!(earlier(&home), format!("<earlier sessions=\"1\">{AGAIN}"));

    home.configure("preferences.enabled = false");
    assert_eq!(earlier(&home), "");
}

#[test]
fn the_words_of_a_forgotten_entry_are_not_sent() {
    let home = Home::new();
    home.hold_session(AGAIN);
    home.cli(&["remember", "Open it as a draft."]).ok();
    home.cli(&["forget", &home.id_of("Open it as a draft.")]).ok();
    assert_eq!(earlier(&home), "");
}

#[test]
fn words_from_another_account_are_not_sent() {
    let home = Home::new();
    home.hold_session(AGAIN);
    home.set("ANTHROPIC_API_KEY", "another");
    assert_eq!(earlier(&home), "");
    home.configure("privacy.any_account = true");
    assert!(earlier(&home).contains("sessions=\"2\""));
}

#[test]
fn words_that_are_forgotten_during_the_call_support_nothing() {
    let home = Home::new();
    let first = home.hold_session("Open it as a draft, with `--label quokka`.");
    home.answer_operations(
        Task::Learn,
        json!([add("project", "Open drafts with `--label quokka`.", "open it as a draft")]),
    );
    let forget = || drop(home.cli(&["forget", "--session", &first.id]).ok());
    let sent = home.interrupt_call(Task::Learn, || earlier(&home), forget);
    assert!(sent.contains("quokka") && !home.memory_md().contains("quokka"));
}
