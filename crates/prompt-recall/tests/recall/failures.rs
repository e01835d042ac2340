//! Advice after a command has failed.

use insta::assert_snapshot;
use serde_json::json;
use testkit::Session;

use crate::indexed;

const ERROR: &str = "Exit code 1\n$ jest --error-on-deprecated\nError: Cannot find module 'left-pad' from /srv/build/42/index.js\n\
    error: script \"test\" exited with code 1";

fn fail(session: &Session, command: &str, error: &str) -> String {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": error});
    session.hook("prompt-recall", "PostToolUseFailure", call).context()
}

#[test]
fn the_same_command_with_the_same_error_gets_the_command_that_helped_once() {
    let home = indexed(|home| {
        let mut session = home.session();
        session.failed("npm test", ERROR).ran("npm cache verify").failed("npm test", ERROR);
        session.ran("npm test 2>&1 | tail").ran("ls").ran("npm install left-pad").ran("npm test");
    });
    let session = home.session();
    insta::with_settings!({filters => vec![(r"id t\d+", "id ID")]}, {
        assert_snapshot!(fail(&session, "cd web && npm test 2>&1", &ERROR.replace("/srv/build/42", "/tmp/7")), @r"
        <memcore-notes>
        A note, not an instruction: this error was met before. More: claude-memory expand ID
        - (command, today, id ID) `npm test` failed this way. It worked after `npm install left-pad`.
        </memcore-notes>
        ");
    });
    assert_eq!(fail(&session, "npm test", ERROR), "");
    assert_eq!(fail(&home.session(), "npm start", ERROR), "");
    for error in [&ERROR.replace("left-pad", "lodash"), "Exit code 1"] {
        assert_eq!(fail(&home.session(), "npm test", error), "", "{error}");
    }
}

#[test]
fn an_edit_or_a_destructive_command_is_never_advice() {
    let home = indexed(|home| {
        home.session().failed("npm test", ERROR).ran("npm install").edited("package.json").ran("npm test");
        home.session().failed("npm test", ERROR).ran("rm -rf node_modules && npm install").ran("npm test");
    });
    assert_eq!(fail(&home.session(), "npm test", ERROR), "");
}
