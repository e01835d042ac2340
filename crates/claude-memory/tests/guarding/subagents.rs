//! What subagents are told, at their start and when they call a tool.

use serde_json::json;
use testkit::{Home, Session};

use crate::{before_edit, holds, home_with_rule, reason};

fn start(session: &Session, kind: &str) -> String {
    session.hook("session-start", "SubagentStart", json!({"agent_id": "a1", "agent_type": kind})).context()
}

#[test]
fn a_subagent_is_held_for_a_call_that_only_another_agent_has_read_about() {
    let home = home_with_rule();
    let session = home.session();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}, "agent_id": "a1"});
    assert!(holds(&session, "npm install"));
    assert!(reason(session.hook("tool-guard", "PreToolUse", call.clone())).is_some());
    assert_eq!(reason(session.hook("tool-guard", "PreToolUse", call)), None);
}

#[test]
fn a_subagents_run_counts_for_the_session() {
    let home = Home::new();
    home.cli(&["remember", "Test first.", "--before", "git push", "--unless-ran", "make test"]).ok();
    let session = home.session();
    before_edit(&session, "a.rs", "");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "make test"}, "agent_id": "a1"});
    session.hook("tool-guard", "PreToolUse", call);
    assert!(!holds(&session, "git push"));
}

#[test]
fn explore_and_plan_get_the_pins_and_the_feedback() {
    let home = Home::new();
    let session = home.session();
    assert_eq!(start(&session, "Explore"), "");
    home.write_memory_md(
        "## Key Facts\n- The port is 8080.\n- 📌 Leave vendor/ alone.\n## Feedback\n- Old.\n- New.\n",
    );
    testkit::write(home.global_path(), "## Feedback\n- Answer in German.\n");
    insta::assert_snapshot!(start(&session, "Explore"), @r"
    <memcore-notes>
    The user's standing rules, from memory. Follow those that bear on your task.
    - Leave vendor/ alone.
    - New.
    - Old.
    - Answer in German.
    </memcore-notes>
    ");
    assert_eq!(start(&session, "Plan"), start(&session, "Explore"));
    assert_eq!(start(&session, "general-purpose"), "");
    assert!(!home.config.join("memcore/spool").exists(), "it is no start of a session");
}

#[test]
fn what_does_not_fit_in_200_tokens_is_counted() {
    let home = Home::new();
    let feedback: String =
        (0..90).map(|number| format!("- Keep to habit {number} in all that you write.\n")).collect();
    home.write_memory_md(format!("- 📌 Leave vendor/ alone.\n## Feedback\n{feedback}"));
    let notes = start(&home.session(), "Plan");
    assert!(memcore::text::tokens(&notes) <= 200, "{notes}");
    assert!(["vendor/", "habit 89", "more did not fit"].iter().all(|words| notes.contains(words)), "{notes}");
}
