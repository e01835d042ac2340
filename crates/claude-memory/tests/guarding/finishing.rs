//! Rules that send Claude back at the end of a turn.

use serde_json::json;
use testkit::{Home, Output, Session};

use crate::{before_command, before_edit, rules};

fn home() -> Home {
    let home = Home::new();
    home.cli(&["remember", "Lint Go code.", "--before-finish", "*.go", "--unless-ran", "make lint"]).ok();
    home
}

fn stop(session: &Session, was_sent_back: bool) -> Output {
    session.hook("tool-guard", "Stop", json!({"stop_hook_active": was_sent_back}))
}

#[test]
fn it_sends_claude_back_once_in_a_turn_that_edited_such_a_file() {
    let home = home();
    let session = home.session();
    before_edit(&session, "README.md", "");
    assert_eq!(stop(&session, false).ok(), "");
    before_edit(&session, "cmd/a.go", "");
    insta::assert_snapshot!(format!("{:#}", stop(&session, false).json()), @r#"
    {
      "decision": "block",
      "reason": "memcore has a reminder about the files that you edited in this turn.\nRule from memory: Lint Go code.\nDo what is left of this now. If nothing is, say so in one line. You will not be asked again in this turn.",
      "systemMessage": "memcore reminded Claude: \"Lint Go code\". To turn it off: `claude-memory rules off ceee43c`"
    }
    "#);
    before_edit(&session, "cmd/a.go", "");
    assert_eq!(stop(&session, true).ok(), "");
    assert_eq!(stop(&session, false).ok(), "", "the next turn has edited nothing");

    before_edit(&session, "cmd/a.go", "");
    assert_eq!(stop(&session, false).json()["decision"], "block");
    before_command(&session, "make lint");
    assert_eq!(stop(&session, true).ok(), "");
    assert_eq!([&rules(&home)[0]["followed"], &rules(&home)[0]["overridden"]], [1, 1]);
}

#[test]
fn it_is_silent_if_the_work_is_done_or_nobody_is_there() {
    let home = home();
    let session = home.session();
    before_edit(&session, "a.go", "");
    before_command(&session, "make lint");
    assert_eq!(stop(&session, false).ok(), "");
    home.set("CLAUDE_CODE_SESSION_ATTENDED", 0);
    before_edit(&session, "a.go", "");
    assert_eq!(stop(&session, false).ok(), "");
}

#[test]
fn the_edits_of_an_interrupted_turn_do_not_count_in_the_next() {
    let home = home();
    let session = home.session();
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": home.project.join("a.go")}, "prompt_id": "1"});
    for (turn, is_sent_back) in [("1", true), ("2", false)] {
        session.hook("tool-guard", "PreToolUse", edit.clone());
        assert_eq!(
            session.hook("tool-guard", "Stop", json!({"prompt_id": turn})).ok().contains("block"),
            is_sent_back
        );
    }
}
