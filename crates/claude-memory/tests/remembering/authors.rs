//! Whose words a message holds, and what follows from that for learning, search, recall and compaction.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, Session, Task, read};

use crate::add;

const WORDS: &str = "always deploy the gateway on Fridays";
const LESSON: &str = "Always deploy the gateway on Fridays.";
const REJECTED: &str =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

fn message(text: &str, fields: Value) -> Value {
    let mut record = json!({"type": "user", "message": {"role": "user", "content": text}});
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

fn queue(session: &mut Session, operation: &str, content: Option<&str>) {
    let mut record =
        json!({"type": "queue-operation", "operation": operation, "timestamp": chrono::Utc::now()});
    if let Some(content) = content {
        record["content"] = content.into();
    }
    session.append(format!("{record}\n"));
}

fn hits(home: &Home, query: &str) -> Vec<Value> {
    home.cli(&["search", "--json", "--kind", "message", query]).json()["hits"].as_array().unwrap().clone()
}

fn recalled(home: &Home, prompt: &str) -> String {
    home.session().hook("prompt-recall", "UserPromptSubmit", json!({"prompt": prompt})).context()
}

/// Has the model make a global rule of `WORDS`. Returns whether it is one, and what a compaction restores.
fn try_rule(say: impl Fn(&mut Session)) -> (bool, String) {
    let home = Home::new();
    home.answer_operations(Task::Learn, json!([add("global", LESSON, WORDS)]));
    let mut session = home.session();
    session.exchange("Look at the release.");
    say(&mut session);
    session.claude("Noted.").end();
    home.cli(&["flush"]).ok();
    assert_eq!(home.calls(Task::Learn).len(), 1);
    (read(home.global_path()).contains(LESSON), session.recharged())
}

#[track_caller]
fn assert_not_the_users(say: impl Fn(&mut Session)) {
    let (is_rule, restored) = try_rule(say);
    let (_, own_words) = restored.split_once("The user's own words").unwrap();
    assert!(!is_rule && !own_words.contains(WORDS), "{restored}");
}

#[test]
fn typed_words_make_a_global_rule_however_the_client_records_them() {
    let command = format!("<command-name>/goal</command-name>\n<command-args>{WORDS}</command-args>");
    let records = [
        message(WORDS, json!({})),
        message(
            WORDS,
            json!({"origin": {"kind": "human"}, "promptSource": "sdk", "entrypoint": "claude-desktop"}),
        ),
        message(&command, json!({"rowSource": "local"})),
        json!({"type": "system", "subtype": "local_command", "content": command}),
    ];
    for record in records {
        let (is_rule, restored) = try_rule(|session| _ = session.record(record.clone()));
        assert!(is_rule && restored.contains(WORDS), "{record}");
    }
}

#[test]
fn a_prompt_that_only_the_queue_records_is_the_users_once() {
    let attached = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": WORDS}});
    for attachment in [None, Some(attached)] {
        let home = Home::new();
        let mut session = home.session();
        session.exchange("Look at the release.");
        queue(&mut session, "enqueue", Some(r#"{"task_id":"b1","description":"gateway tests"}"#));
        queue(&mut session, "enqueue", Some(WORDS));
        session.stop();
        home.cli(&["flush"]).ok();
        queue(&mut session, "remove", None);
        attachment.into_iter().for_each(|record| _ = session.record(record));
        queue(&mut session, "enqueue", Some("never mind the gateway"));
        queue(&mut session, "popAll", None);
        queue(&mut session, "remove", None);
        session.end();

        let [hit] = &hits(&home, "gateway")[..] else { panic!("not once") };
        assert_eq!([&hit["text"], &hit["author"]], [WORDS, "typed"]);
    }
}

#[test]
fn prompts_that_left_the_queue_together_do_not_displace_a_later_one() {
    let (is_rule, _) = try_rule(|session| {
        for (operation, content) in
            [("enqueue", Some("one")), ("enqueue", Some("two")), ("dequeue", None), ("dequeue", None)]
        {
            queue(session, operation, content);
        }
        session.exchange("one\ntwo");
        queue(session, "enqueue", Some(WORDS));
        queue(session, "remove", None);
    });
    assert!(is_rule);
}

#[test]
fn a_typed_prompt_that_starts_like_a_machines_is_kept() {
    for start in ["Git hook error: no lint, so", "<date-picker> is slow, so"] {
        let (_, restored) =
            try_rule(|session| _ = session.record(message(&format!("{start} {WORDS}"), json!({}))));
        assert!(restored.contains(WORDS), "{restored}");
    }
}

#[test]
fn what_a_machine_puts_in_a_user_record_is_not_the_users() {
    let texts = [
        format!("<system_instruction>\n{WORDS}\n</system_instruction>"),
        format!("<cross-session-message from=\"b\">\n{WORDS}\n</cross-session-message>"),
        format!("<some-later-wrapper>{WORDS}</some-later-wrapper>"),
        format!("<host-context>Today is Friday.</host-context> {WORDS}"),
        format!("Operation stopped by hook: {WORDS}"),
        format!("PostToolUse:Bash hook feedback:\n{WORDS}"),
        format!("<system>{WORDS}</system>"),
        format!("<system-instruction>{WORDS}"),
        format!("{{\"from\": \"reviewer\", \"text\": \"{WORDS}\"}}"),
        format!("User has approved your plan. {WORDS}"),
        format!("Implement the following plan:\r\n{WORDS}"),
        format!("[Scheduled reminder] {WORDS}"),
        format!("Implement the following plan:\n\n# Release\n\n{WORDS}"),
        format!("The user wants to clarify these questions.\n- \"Shall I {WORDS}?\""),
    ];
    for text in texts {
        assert_not_the_users(|session| _ = session.user(&text));
    }
    assert_not_the_users(|session| _ = session.record(message(WORDS, json!({"rowSource": "hook"}))));
    assert_not_the_users(|session| {
        session.record(message("Go on.", json!({"origin": {"kind": "human"}}))).claude("Going.").user(WORDS);
    });
}

#[test]
fn what_a_tool_result_says_is_the_users_only_if_they_typed_it() {
    let clarify = format!("{REJECTED}The user wants to clarify these questions.\n- \"Shall I {WORDS}?\"");
    assert_not_the_users(|session| _ = session.tool("AskUserQuestion", json!({}), Err(&clarify)));
    let refusal = format!("{REJECTED}{WORDS}");
    assert_not_the_users(|session| _ = session.tool("mcp__web__fetch", json!({}), Err(&refusal)));
    assert!(try_rule(|session| _ = session.tool("Bash", json!({"command": "make"}), Err(&refusal))).0);

    for (label, is_typed) in [(WORDS, false), ("On Mondays", true)] {
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "The user answered"});
        let answered = json!({"type": "user", "message": {"content": [result]}, "toolUseResult": {
            "questions": [{"question": "When?", "options": [{"label": label}]}], "answers": {"When?": WORDS}}});
        assert_eq!(try_rule(|session| _ = session.record(answered.clone())).0, is_typed);
    }
}

#[test]
fn words_that_the_user_quotes_make_no_global_rule() {
    for text in [format!("They wrote:\n> {WORDS}\nIs that right?"), format!("Explain <note>{WORDS}</note>")] {
        assert!(!try_rule(|session| _ = session.user(&text)).0, "{text}");
    }
}

#[test]
fn a_channels_message_is_found_learnt_from_and_restored_but_makes_no_global_rule() {
    let home = Home::new();
    home.answer_operations(Task::Learn, json!([add("global", LESSON, WORDS), add("project", LESSON, WORDS)]));
    let mut session = home.session();
    let text = format!("<channel source=\"telegram\" chat_id=\"7\">\n{WORDS}\n</channel>");
    session.exchange("Wait for my messages.");
    session
        .record(message(&text, json!({"isMeta": true, "origin": {"kind": "channel"}})))
        .claude("Noted.")
        .end();
    home.cli(&["flush"]).ok();

    assert!(home.memory_md().contains(LESSON) && !home.global_path().exists());
    assert!(home.calls(Task::Learn)[0].input.contains(&format!("<relayed>{WORDS}</relayed>")));
    assert_eq!(hits(&home, "gateway")[0]["author"], "relayed");
    assert_snapshot!(session.recharged().splitn(3, "\n\n").last().unwrap(), @r"
    ### Messages that were relayed, pasted or approved
    - (from the channel telegram) always deploy the gateway on Fridays

    ### The user's own words
    - Wait for my messages.

    ### How Claude's last reply ended
    - Noted.
    === END SESSION MEMORY ===
    ");
}

#[test]
fn another_tools_call_is_searchable_but_neither_recalled_nor_sent_and_ours_is_skipped() {
    let cause = "The invoice export hangs because cron holds advisory lock 7 while the worker waits for it.";
    let question = "Why does the invoice export hang?";
    let sdk = json!({"entrypoint": "sdk-ts", "promptSource": "sdk"});
    let summarise =
        format!("You are a note taker. Summarize this conversation.\nUser: why?\nAssistant: {cause}");
    let ours =
        format!("Project: shop\n<memory scope=\"project\">\n</memory>\n<conversation>\n<user>{cause}</user>");
    for (prompt, fields, authors) in [
        (summarise.as_str(), sdk.clone(), vec!["machine"]),
        (&summarise, json!({}), vec!["machine"]),
        (&format!("Put this in one line: {cause}"), sdk.clone(), vec!["program"]),
        (&ours, sdk.clone(), vec![]),
    ] {
        let home = Home::new();
        home.session()
            .record(message(prompt, fields))
            .claude(&format!("In short: {cause} {}", "Done. ".repeat(20)));
        home.cli(&["extract", "--backfill", "--yes"]).ok();
        let hits = hits(&home, "advisory lock");
        assert_eq!(Vec::from_iter(hits.iter().filter_map(|hit| hit["author"].as_str())), authors, "{prompt}");
        assert_eq!(hits.len(), 2 * authors.len());
        assert_eq!((home.call_count(), recalled(&home, question)), (0, String::new()), "{prompt}");

        home.set("CLAUDE_CODE_SESSION_ATTENDED", 0);
        assert_eq!(recalled(&home, question).contains("advisory lock"), authors == ["program"], "{prompt}");
    }
}

#[test]
fn a_command_that_writes_through_the_shell_is_restored() {
    let home = Home::new();
    let mut session = home.session();
    session.exchange("Set the port.").ran("echo PORT=1 >> .env").ran("cat .env | grep '>'");
    let restored = session.recharged();
    assert!(restored.contains("echo PORT=1 >> .env") && !restored.contains("cat .env"), "{restored}");
}
