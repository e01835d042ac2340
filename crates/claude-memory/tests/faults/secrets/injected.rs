//! Secrets in what hooks add to a session, and in what they note about that. `serving/` covers the viewer's list of it.

use serde_json::json;
use testkit::{Home, files_in, write};

use super::planted::{assert_is_only_in, assert_is_redacted, leaky};
use crate::support::data;

#[test]
fn no_hook_injects_a_secret_or_keeps_one_in_its_record() {
    let home = Home::new();
    let (pinned, decided, answer) = (
        "Always log in with",
        "Decided to take lock 7 first, because exports hung with",
        "The walrus webhook retries twice with",
    );
    home.write_memory_md(format!("- 📌 {}\n", leaky(pinned)));
    write(home.memory.join("locks.md"), leaky(decided));
    let question = "How often does the walrus webhook retry?";
    let mut earlier = home.session();
    earlier.user(question).claude(&leaky(answer)).end();
    home.cli(&["flush"]).ok();

    let mut session = home.session();
    assert_is_redacted(&session.start().context(), &[decided]);
    let subagent =
        session.hook("session-start", "SubagentStart", json!({"agent_id": "a1", "agent_type": "Explore"}));
    assert_is_redacted(&subagent.context(), &[pinned]);
    let prompt = leaky(question);
    assert_is_redacted(
        &session.hook("prompt-recall", "UserPromptSubmit", json!({"prompt": question})).context(),
        &[answer],
    );
    assert_is_redacted(&session.user(&prompt).recharged(), &["webhook retry?"]);
    session.end();
    home.settle();
    assert!(!files_in(&data(&home, "injected")).is_empty());
    assert_is_only_in(&home, &[home.memory_md_path(), home.memory.join("locks.md")]);
}
