//! The viewer's sessions: by day, whole, and with what memcore added to them.

use serde_json::{Value, json};
use testkit::{Home, Session, local_time};

use crate::viewer_client::Viewer;

const RULE: &str = "Install packages with pnpm, never with npm.";
const CAUSE: &str =
    "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.";
const QUESTION: &str = "Why does the invoice export hang?";

fn list<'a>(value: &'a Value, field: &str) -> Vec<&'a Value> {
    value.as_array().unwrap().iter().map(|one| &one[field]).collect()
}

fn say_on(session: &mut Session, day: u32) {
    session.time = Some(local_time(&format!("2026-03-{day:02} 10:00")));
    session.exchange(&format!("Work on day {day}."));
}

#[test]
fn pages_have_whole_days_and_a_long_session_is_on_each_of_its_own() {
    let home = Home::new();
    let mut long = home.session();
    [2, 9, 20].into_iter().for_each(|day| say_on(&mut long, day));
    [[10; 22], [9; 22]].concat().into_iter().for_each(|day| say_on(&mut home.session(), day));
    let viewer = Viewer::start(&home);
    let page = |query: &str| {
        let page = viewer.get(&format!("days?{query}"));
        let ids = list(&page["sessions"], "id");
        json!([page["days"], ids.len(), ids.contains(&&json!(long.id)), page["older"]])
    };
    assert_eq!(page(""), json!([["2026-03-20", "2026-03-10"], 23, true, "2026-03-09"]));
    assert_eq!(page("until=2026-03-09"), json!([["2026-03-09"], 23, true, "2026-03-08"]));
    assert_eq!(page("until=2026-03-08"), json!([["2026-03-02"], 1, true, null]));
    assert_eq!(page("until=2026-03-01"), json!([[], 0, false, null]));
    assert_eq!(viewer.api("GET /api/days?until=soon", "").0, 400);
}

fn attach(session: &mut Session, kind: &str, event: &str, content: Value) {
    session.record(
        json!({"type": "attachment", "attachment": {"type": kind, "hookEvent": event, "content": content}}),
    );
}

/// Runs a session that gets a brief, a note, a hold and its notes, and records each as the client does.
/// Returns its id, and that of the session which the note is from.
fn helped_session(home: &Home) -> [String; 2] {
    home.cli(&["remember", RULE, "--before", "npm install"]).ok();
    let mut earlier = home.session();
    earlier.user("Look into last night's incident.").claude(CAUSE);
    // Otherwise the brief would have the cause, and recall would not repeat it.
    earlier.exchange("Now rename the cart module.");
    home.cli(&["index"]).ok();

    let mut session = home.session();
    let brief = session.start().context();
    attach(
        &mut session,
        "hook_additional_context",
        "SessionStart",
        json!(["Another plugin's words.", brief]),
    );
    let notes = session.hook("prompt-recall", "UserPromptSubmit", json!({"prompt": QUESTION})).context();
    attach(session.user(QUESTION), "hook_additional_context", "UserPromptSubmit", json!([notes]));
    let input = json!({"command": "NPM_TOKEN=Zx81kQp27LmN npm install"});
    let held =
        session.hook("tool-guard", "PreToolUse", json!({"tool_name": "Bash", "tool_input": input})).json();
    let reason = held["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    session.claude("Let me look.").tool("Bash", input, Err(reason)).ran("pnpm install");
    let recharged = session.recharged();
    attach(&mut session, "hook_success", "SessionStart", recharged.into());
    home.settle();
    [session.id, earlier.id]
}

#[test]
fn a_session_has_every_turn_and_what_each_hook_added_in_its_place() {
    let home = Home::new();
    let [id, _] = helped_session(&home);
    let whole = Viewer::start(&home).get(&format!("session?id={id}"));
    assert_eq!(list(&whole["turns"], "text"), [QUESTION, "Let me look.", "pnpm install"]);
    let injected = &whole["injected"];
    assert_eq!(list(injected, "cause"), ["start", "prompt", "hold", "compaction"]);
    assert_eq!(list(injected, "after_turns"), [0, 1, 2, 3]);
    for (text, wanted) in list(injected, "text").into_iter().zip(["MEMORY.md", CAUSE, RULE, QUESTION]) {
        assert!(text.as_str().unwrap().contains(wanted), "{text}");
    }
    assert_eq!(injected[2]["call"], "NPM_TOKEN=[redacted] npm install");
}

#[test]
fn what_was_forgotten_or_purged_does_not_come_back_from_the_transcript() {
    for (target, purge, gone) in [
        ("entry", false, "never with npm"),
        ("entry", true, "never with npm"),
        ("session", false, "advisory lock"),
        ("session", true, "advisory lock"),
    ] {
        let home = Home::new();
        let ([id, earlier], entry) = (helped_session(&home), home.id_of("pnpm"));
        let mut command =
            if target == "entry" { vec!["forget", &entry] } else { vec!["forget", "--session", &earlier] };
        command.extend(["--purge", "--yes"].into_iter().filter(|_| purge));
        home.cli(&command).ok();
        let viewer = Viewer::start(&home);
        let whole = viewer.get(&format!("session?id={id}"));
        assert!(!whole.to_string().contains(gone), "{command:?}: {whole}");
        // Only a forgotten entry can be told from the rest of the text.
        let has_text = Vec::from_iter(list(&whole["injected"], "text").iter().map(|text| text.is_string()));
        assert_eq!(has_text, [target == "entry" && !purge; 4], "{command:?}");
        let status = viewer.api(&format!("GET /api/session?id={earlier}"), "").0;
        assert_eq!(status, if target == "session" { 400 } else { 200 });
    }
}

#[test]
fn a_session_whose_transcript_is_gone_is_still_read_whole() {
    let home = Home::new();
    let session = home.hold_session(QUESTION);
    std::fs::remove_file(&session.transcript).unwrap();
    let whole = Viewer::start(&home).get(&format!("session?id={}", session.id));
    assert_eq!(whole["turns"][0]["text"], QUESTION);
    assert!(whole["session"]["resume"].is_null() && whole["injected_unknown"].is_string(), "{whole}");
}
