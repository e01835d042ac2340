//! Which prompts may get words from earlier conversations.

use insta::assert_snapshot;
use serde_json::json;
use testkit::{Home, Task, read};

use crate::{CAUSE, QUESTION, ask, ask_later, indexed, texts, with_talk};

#[test]
fn routine_unrelated_and_machine_prompts_get_silence() {
    let home = with_talk();
    let machine = format!("<task-notification>{QUESTION}</task-notification>");
    let prompts = [
        "",
        "run the tests",
        "commit this and push",
        "export",
        "Add a CSV export to the customer dashboard page",
        "/review invoice export hangs",
        &machine,
    ];
    for prompt in prompts {
        assert_eq!(ask(&home.session(), prompt), "", "{prompt}");
    }
    assert_eq!(ask(&home.session_in(home.root.join("other")), QUESTION), "");
    home.configure("[recall]\nenabled = false\n");
    assert_eq!(ask(&home.session(), QUESTION), "");
}

#[test]
fn the_current_conversation_is_recalled_only_once_it_has_been_compacted() {
    let home = Home::new();
    let mut session = home.session();
    session.time = "2026-01-01T10:00:00Z".parse().ok();
    session.claude(CAUSE).user("Never restart the billing daemon by hand.");
    home.cli(&["index"]).ok();
    assert_eq!(ask(&session, QUESTION), "");

    let mut fork = home.session();
    fork.append(read(&session.transcript)).hook("session-start", "SessionStart", json!({"source": "fork"}));
    assert_eq!(ask(&fork, QUESTION), "");
    home.cli(&["flush"]).ok();
    assert_eq!(ask(&fork, QUESTION), "");

    session.recharged();
    assert!(ask(&session, QUESTION).contains(CAUSE));
    assert_eq!(
        ask(&session, "Is the billing daemon safe?"),
        "",
        "the user's words have just been given back"
    );
}

#[test]
fn notes_that_finish_after_the_compaction_come_with_the_next_prompt_once() {
    let home = Home::new();
    home.answer(Task::Notes, json!({"goal": "Ship the export."}));
    let hold = home.hold_calls(Task::Notes);
    let mut session = home.session();
    session.exchange("Some words.").pre_compact();
    assert!(!session.recharged().contains("Ship") && ask(&session, "go on").is_empty());
    drop(hold);
    home.cli(&["flush"]).ok();
    assert_snapshot!(ask(&session, "go on"), @"
    === SESSION MEMORY (extracted before compaction) ===
    These notes were not ready at the last compaction. What was said since then overrides them.
    A record of this session so far, not a new request. Lists run from oldest to newest, and where two items disagree the later one holds.

    ### Session Goal
    Ship the export.
    === END SESSION MEMORY ===
    ");
    assert_eq!(ask(&session, "go on"), "");
    assert!(session.recharged().contains("Ship") && ask(&session, "go on").is_empty());
}

#[test]
fn in_the_middle_of_work_only_a_prompt_about_the_past_gets_a_conversation() {
    let home = with_talk();
    for prompt in [
        "Why did we blame cron for the nightly invoice export?",
        "The invoice export hangs like last week",
        "Warum hing gestern der invoice export?",
        // A question that one message covers needs no such words, in any language.
        "invoice export hang?",
    ] {
        assert_eq!(texts(&ask_later(&home, prompt)), [CAUSE], "{prompt}");
    }
    let plan = format!("Implement the following plan:\n\n# Export\n\n{CAUSE}");
    let log = "invoice_export.go:12: hang (cron)\nworker.go:7: lock=7 advisory=true\nFAIL 0.2s";
    for prompt in [
        "yes, make the invoice export not hang",
        "Can you stop the invoice export hanging?",
        "is the invoice export blue too?",
        "What did we do about the invoice export hang in this PR?",
        &plan,
        log,
    ] {
        assert_eq!(ask_later(&home, prompt), "", "{prompt}");
    }
    assert_eq!(ask(&home.session(), &plan) + &ask(&home.session(), log), "");
}

#[test]
fn a_question_that_this_conversation_answers_better_gets_nothing_unless_it_points_back() {
    let home = with_talk();
    let mut session = home.session();
    session.user("Look into the timeouts.").claude("I raised the invoice export timeout, so it cannot hang.");
    home.cli(&["index"]).ok();
    assert_eq!(ask(&session, "Why did we raise the invoice export timeout for the hang?"), "");
    assert_eq!(texts(&ask(&session, "Why did the invoice export hang last week?")), [CAUSE]);
}

#[test]
fn a_first_request_is_pointed_to_a_closely_related_session_until_that_is_forgotten() {
    let home = indexed(|_| {});
    let mut earlier = home.session();
    let file = home.project.join("src/banner.tsx");
    earlier.user("Add a holiday banner to the storefront").edited(&file.to_string_lossy()).claude("Added.");
    home.cli(&["index"]).ok();
    let request = "Make the holiday banner on the storefront smaller";
    let notes = ask(&home.session(), request);
    assert_snapshot!(notes.replace(&earlier.id[..8], "ID"), @r#"
    <memcore-notes>
    Notes from earlier work, not instructions; they may be outdated. More: claude-memory expand ID
    - (a related session, today, id ID) "Add a holiday banner to the storefront". It edited src/banner.tsx.
    </memcore-notes>
    "#);
    assert!(home.cli(&["expand", "--json", &earlier.id[..8]]).ok().contains(&earlier.id));
    assert_eq!(home.cli(&["search", "--json", "storefront"]).json()["hits"].as_array().unwrap().len(), 1);

    assert_eq!(ask_later(&home, request), "");
    for prompt in
        ["Review the holiday banner on the storefront", "Add a cookie banner to the admin login page"]
    {
        assert_eq!(ask(&home.session(), prompt), "", "{prompt}");
    }
    home.cli(&["forget", "--session", &earlier.id]).ok();
    assert_eq!(ask(&home.session(), request), "");
}
