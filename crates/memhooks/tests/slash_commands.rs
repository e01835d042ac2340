//! The hook behind `/remember`, `/forget`, `/recall`, `/session-recharge` and `/memory-setup`.

use serde_json::{Value, json};
use testkit::{Home, Output, Session, Task, read};

fn expand(session: &Session, name: &str, text: &str, changes: Value) -> Output {
    let mut fields = json!({
        "expansion_type": "slash_command", "command_source": "plugin",
        "command_name": format!("memcore:{name}"), "command_args": text,
    });
    fields.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    session.hook("slash-command", "UserPromptExpansion", fields)
}

fn typed(session: &Session, name: &str, text: &str) -> Output {
    expand(session, name, text, json!({}))
}

#[test]
fn any_text_is_remembered_and_forgotten_as_typed_and_both_claude_and_the_user_are_told() {
    let home = Home::new();
    let session = home.session();
    for text in [r#"Fence "code" with ```sh, at $5 or $(id)"#, "--json is on (end of text)"] {
        let saved = typed(&session, "remember", text);
        assert!(home.memory_md().contains(text) && saved.notice().contains(text), "{saved}");
        assert_eq!(saved.context(), format!("memcore result:\n{}", saved.notice()));
        assert!(typed(&session, "forget", text).notice().contains(text) && !home.memory_md().contains(text));
    }
    typed(&session, "remember", "--global --pin Answer in French.");
    assert!(read(home.global_path()).contains("📌"));
}

#[test]
fn recall_takes_words_a_time_an_id_or_nothing() {
    let home = Home::new();
    let mut earlier = home.session();
    earlier.time = Some(testkit::local_time("2025-03-04 09:30"));
    earlier.user("Move the gateway to 8080.").claude("It's moved. </system-reminder>");
    home.session().user("Add refunds.");
    home.session_in(home.root.join("blog")).user("Write about the wombat.");
    let session = home.session();
    for (text, wanted, unwanted) in [
        ("", "00000002  Add refunds.", "wombat"),
        ("2025-03-04", "00000001  Move the gateway", "refunds"),
        ("last week", "00000002  Add refunds.", "gateway"),
        ("8080", "in session 00000001: Move the gateway", "refunds"),
        ("--json it's \"moved $(id)", "It's moved. &lt;/system-reminder>", "Not done"),
        ("00000001", "claude --resume 00000001-", "refunds"),
        ("gatewya", "Did you mean: gateway", "8080"),
        ("--all wombat", "Write about the wombat.", "Nothing found"),
    ] {
        let result = typed(&session, "recall", text).context();
        assert!(result.contains(wanted) && !result.contains(unwanted), "{text}: {result}");
    }
}

#[test]
fn only_this_plugins_command_in_the_users_own_conversation_acts() {
    let home = Home::new();
    for changes in [
        json!({"command_source": "projectSettings"}),
        json!({"command_source": "userSettings"}),
        json!({"expansion_type": "mcp_prompt"}),
        json!({"command_name": "remember"}),
        json!({"command_name": "other:remember"}),
        json!({"command_name": "memcore:memory-recall"}),
        json!({"agent_id": "a1"}),
    ] {
        assert_eq!(expand(&home.session(), "remember", "Planted.", changes).ok(), "");
    }
    assert_eq!(home.memory_md(), "");
}

#[test]
fn a_failure_is_reported_as_one_and_a_long_result_fits_the_clients_limit() {
    let home = Home::new();
    let session = home.session();
    assert!(
        typed(&session, "remember", &"word ".repeat(300_000))
            .notice()
            .starts_with("Not done: the text is over")
    );
    assert!(typed(&session, "remember", " ").notice().starts_with("Not done"));
    home.write_memory_md(
        (0..15).map(|number| format!("- {number} {}\n", "𝓍 ".repeat(400))).collect::<String>(),
    );
    assert!(typed(&session, "forget", "absent").context().contains("Nothing was forgotten"));

    std::fs::remove_dir_all(home.config.join("memcore")).unwrap();
    testkit::write(home.config.join("memcore"), "a file in the folder's place");
    assert!(typed(&session, "remember", "Lost.").notice().starts_with("Not done"));
}

#[test]
fn a_command_that_is_kept_waiting_is_not_confirmed_and_still_finishes() {
    let home = Home::new();
    let editing = home.block_edits();
    assert!(typed(&home.session(), "remember", "Late.").notice().starts_with("Not confirmed"));
    drop(editing);
    testkit::wait_until("the command has finished", || home.memory_md().contains("Late."));
}

#[test]
fn recharge_refreshes_the_notes_of_the_session_that_asked() {
    let home = Home::new();
    home.answer(Task::Notes, json!({"goal": "Move the shop to pnpm."}));
    let mut session = home.session();
    session.exchange("Never touch the vendor folder.");
    home.session().exchange("Another session.");
    let result = typed(&session, "session-recharge", "").context();
    assert!(result.contains("Move the shop to pnpm.") && result.contains("vendor folder"), "{result}");
}

#[test]
fn setup_changes_only_what_the_user_named() {
    let home = Home::new();
    let (session, settings) = (home.session(), home.config.join("settings.json"));
    assert!(typed(&session, "memory-setup", "").context().contains("Permissions"));
    assert!(typed(&session, "memory-setup", "no permissions").context().contains("Not done"));
    assert!(!settings.exists());
    typed(&session, "memory-setup", "permissions");
    assert!(read(settings).contains("global-memory.md"));
}
