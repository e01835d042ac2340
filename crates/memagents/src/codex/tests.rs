use insta::assert_snapshot;
use memcore::transcript::Event;
use serde_json::{Value, json};

use super::Transcripts;
use crate::TranscriptSource;
use crate::test_reader::TestReader;

const ID: &str = "01900000-0001-7000-8000-000000000001";
const OTHER: &str = "01900000-0002-7000-8000-000000000002";
const FILE: &str =
    "sessions/2026/01/02/rollout-2026-01-02T03-04-05-01900000-0001-7000-8000-000000000001.jsonl";
const SECRET: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";

fn reader() -> TestReader {
    TestReader::new(&Transcripts)
}

fn record(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-01-02T03:04:05.000Z", "type": kind, "payload": payload})
}

fn meta(fields: Value) -> Value {
    let mut meta = json!({"id": ID, "cwd": "/shop", "source": "cli", "git": {"branch": "cart"}});
    meta.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record("session_meta", meta)
}

fn user(text: &str) -> Value {
    record("event_msg", json!({"type": "user_message", "message": text}))
}

fn agent(text: &str) -> Value {
    record("event_msg", json!({"type": "agent_message", "message": text}))
}

fn item(item: Value) -> Value {
    record("event_msg", json!({"type": "item_completed", "item": item}))
}

fn user_item(text: &str) -> Value {
    item(
        json!({"type": "UserMessage", "id": "item-1", "content": [{"type": "text", "text": text}, {"type": "image"}]}),
    )
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    record(
        "response_item",
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
    )
}

fn custom(id: &str, name: &str, input: &str) -> Value {
    record("response_item", json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input}))
}

fn output(id: &str, output: &str) -> Value {
    record("response_item", json!({"type": "function_call_output", "call_id": id, "output": output}))
}

fn numbered(first: u64, mut records: Vec<Value>) -> Vec<Value> {
    (first..).zip(&mut records).for_each(|(ordinal, record)| record["ordinal"] = ordinal.into());
    records
}

#[test]
fn a_legacy_rollout_gives_each_call_once_and_only_if_it_ran() {
    let patch = "*** Begin Patch\n*** Update File: b.ts\n*** Move to: c.ts\n*** End Patch";
    let applied = "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM c.ts";
    let mut reader = reader();
    let shown = reader.read_each(FILE, &[
        meta(json!({})),
        record("response_item", json!({"type": "message", "role": "user", "content": [{"text": "# AGENTS.md instructions"}]})),
        user("Fix the cart."),
        call("1", "shell_command", json!({"command": "npm test"})),
        record("event_msg", json!({"type": "exec_command_end", "call_id": "1", "exit_code": 1, "aggregated_output": "error: no cart"})),
        output("1", "Exit code: 1\nOutput:\nerror: no cart"),
        call("2", "shell", json!({"command": ["bash", "-lc", "make"]})),
        output("2", r#"{"output": "ok", "metadata": {"exit_code": 0}}"#),
        call("3", "exec_command", json!({"cmd": format!("deploy --token {SECRET}")})),
        output("3", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"),
        call("4", "write_stdin", json!({"session_id": 7})),
        output("4", "Process exited with code 0\nOutput:\nExit code: 9"),
        call("5", "exec_command", json!({"cmd": "npm install"})),
        output("5", "Command blocked by PreToolUse hook: memcore held this call."),
        custom("6", "apply_patch", patch),
        output("6", applied),
        custom("7", "apply_patch", patch),
        output("7", "apply_patch verification failed"),
        custom("8", "exec", r#"text((await tools.exec_command({cmd: "make tset"})).output)"#),
        output("8", "Script running with cell ID 2\nOutput:\n"),
        call("9", "wait", json!({"cell_id": "2"})),
        output("9", "Script completed\nOutput:\nmake: *** No rule to make target 'tset'.  Stop."),
        call("10", "update_plan", json!({"plan": [{"step": "Test", "status": "pending"}]})),
        output("10", "Plan updated"),
        call("11", "request_user_input", json!({"questions": [{"id": "db", "question": "Which store?"}]})),
        output("11", r#"{"answers": {"db": {"answers": ["SQLite"]}}}"#),
        record("compacted", json!({"replacement_history": [{"type": "message", "role": "user", "content": "Fix the cart."}]})),
        agent("Fixed. <memcore-notes>Old words.</memcore-notes>"),
        call("12", "exec_command", json!({"cmd": format!("login --token {SECRET}")})),
    ]);
    assert_snapshot!(shown, @r"
    Prompt Typed: Fix the cart.
    FailedCommand: npm test | Exit code 1 / error: no cart
    Command: make
    Command: deploy --token [redacted]
    Edit: /shop/b.ts
    Edit: /shop/c.ts
    FailedCommand: make tset | make: *** No rule to make target 'tset'.  Stop.
    Task: [ ] Test
    Answer Pasted: SQLite | Which store?
    Reply: Fixed.
    ");
    assert_eq!(reader.progress.branch.as_deref(), Some("cart"));
    assert!(!format!("{:?}", reader.progress.cursor).contains(SECRET));
}

#[test]
fn a_paginated_rollout_is_read_from_its_items() {
    let ran = |id, source| {
        item(
            json!({"type": "CommandExecution", "id": id, "source": source, "command": ["/bin/zsh", "-lc", "make"], "exit_code": 0, "aggregated_output": ""}),
        )
    };
    let changed = |status| {
        item(
            json!({"type": "FileChange", "id": status, "status": status, "changes": {"/shop/b": {}, "/shop/a": {}}}),
        )
    };
    let shown = reader().read_each(FILE, &numbered(0, vec![
        meta(json!({"history_mode": "paginated"})),
        user_item("# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request for Codex:\n[a.ts](a.ts) is slow."),
        custom("1", "exec", r#"await tools.exec_command({cmd: "make"})"#),
        ran("exec-1", "agent"),
        output("1", "Script completed\nOutput:\n"),
        ran("2", "user_shell"),
        changed("declined"),
        changed("completed"),
        item(json!({"type": "McpToolCall", "id": "3", "server": "db", "tool": "query", "arguments": {}, "result": {"isError": true, "content": [{"text": "no table"}]}})),
        item(json!({"type": "HookPrompt", "fragments": [{"text": "memcore has a reminder"}]})),
        item(json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "Done."}]})),
    ]));
    assert_snapshot!(shown, @r"
    Prompt Typed: [a.ts](a.ts) is slow.
    Command: make
    Edit: /shop/a
    Edit: /shop/b
    FailedTool: mcp__db__query {} | no table
    Reply: Done.
    ");
}

#[test]
fn the_oldest_rollouts_have_no_envelopes_or_are_one_object() {
    let session = json!({"id": ID, "timestamp": "2025-06-01T00:00:00Z"});
    let message =
        |role, text| json!({"type": "message", "id": "m", "role": role, "content": [{"text": text}]});
    let items = [
        message(
            "user",
            "<environment_context>\nCurrent working directory: /my \"shop\"\n</environment_context>",
        ),
        json!({"record_type": "state"}),
        message("user", "Hello."),
        json!({"type": "local_shell_call", "call_id": "1", "action": {"command": ["ls", "a b"]}}),
        json!({"type": "function_call_output", "call_id": "1", "output": r#"{"metadata": {"exit_code": 0}}"#}),
        message("assistant", "Hi."),
    ];
    let lines = [std::slice::from_ref(&session), &items].concat();
    let document = json!({"session": session, "items": items});
    for (name, records) in [(FILE, lines), (FILE.trim_end_matches('l'), vec![document])] {
        let mut reader = reader();
        let path = reader.append(name, &records);
        assert_eq!(reader.read(&path), "Prompt Typed: Hello.\nCommand: ls 'a b'\nReply: Hi.");
        assert_eq!(reader.turns[2].timestamp, "2025-06-01T00:00:00Z".parse().ok());
        assert_eq!(Transcripts.header(&path).unwrap().cwd.to_str(), Some("/my \"shop\""));
    }
}

#[test]
fn only_a_persons_words_are_typed() {
    let read = |fields, prompts: &[Value]| reader().read_each(FILE, &[&[meta(fields)], prompts].concat());
    for fields in [
        json!({"source": "exec"}),
        json!({"originator": "codex_sdk_ts"}),
        json!({"thread_source": "automation"}),
    ] {
        assert_eq!(read(fields, &[user("Use tabs.")]), "Prompt Program: Use tabs.");
    }
    assert_eq!(read(json!({"source": {"subagent": "review"}}), &[user("Use tabs."), agent("Yes.")]), "");
    assert_eq!(
        read(
            json!({}),
            &[user("<turn_aborted>Stopped.</turn_aborted>"), user("<memcore-notes>A.</memcore-notes>")]
        ),
        ""
    );
    assert_eq!(
        read(json!({}), &[user("Of Claude Code."), agent("<EXTERNAL SESSION IMPORTED>"), user("Go.")]),
        "Prompt Typed: Go."
    );
    let mut at_terminal = user("One.");
    at_terminal["payload"]["client_id"] = "c".into();
    assert_eq!(read(json!({}), &[at_terminal, user("Two.")]), "Prompt Typed: One.\nPrompt Relayed: Two.");
}

#[test]
fn a_rollback_takes_back_whole_turns() {
    let back = |turns: u64| record("event_msg", json!({"type": "thread_rolled_back", "num_turns": turns}));
    let mut reader = reader();
    let records = [
        meta(json!({})),
        user("A"),
        agent("a"),
        user("B"),
        agent("b"),
        user("C"),
        back(2),
        back(0),
        user("A"),
    ];
    assert_eq!(reader.read_each(FILE, &records), "Prompt Typed: A\nReply: a\nPrompt Typed: A");
    assert_eq!(reader.read_each(FILE, &[back(99)]), "");
}

#[test]
fn a_rewind_goes_on_in_a_new_file_whatever_was_read_before() {
    let base = |id, end| meta(json!({"history_base": {"thread_id": id, "end_ordinal_exclusive": end}}));
    let segment = |id| FILE.replace("02/", "03/").replace(".jsonl", &format!("_{id}.jsonl"));
    let files = [
        (
            FILE.to_owned(),
            numbered(0, vec![meta(json!({})), user_item("A"), user_item("B"), user_item("lost")]),
        ),
        (segment("s1"), numbered(3, vec![base(ID, 3), user_item("C"), user_item("lost too")])),
        (segment("s2"), numbered(5, vec![base("s1", 5), user_item("D")])),
        (segment("s3"), numbered(2, vec![base(ID, 2), user_item("E")])),
    ];
    for (read, expected) in [
        (&[2][..], "ABCD"),
        (&[0, 2], "ABCD"),
        (&[0, 1, 2], "ABCD"),
        (&[2, 3], "AE"),
        (&[3], "AE"),
        (&[2, 0, 1], "ABCD"),
    ] {
        let mut reader = reader();
        let paths = Vec::from_iter(files.iter().map(|(name, records)| reader.append(name, records)));
        read.iter().for_each(|&at| drop(reader.read(&paths[at])));
        assert_eq!(String::from_iter(reader.turns.iter().map(|turn| &*turn.text)), expected, "{read:?}");
    }
}

#[test]
fn a_forks_copy_and_a_migrated_file_have_the_same_ids_as_the_original() {
    let mut original = reader();
    let shown = original.read_each(FILE, &[meta(json!({})), user("Yes"), user("Yes")]);
    let mut fork = reader();
    fork.read_each(
        &FILE.replace(ID, OTHER),
        &[meta(json!({"id": OTHER})), meta(json!({})), user("Yes"), user("Yes")],
    );
    assert_eq!(
        (&fork.turns[1].uuid, fork.others),
        (&original.turns[1].uuid, vec![Event::ForkedFrom(ID.parse().unwrap())])
    );

    let path = original.write(FILE, "");
    original.append(
        FILE,
        &numbered(0, vec![meta(json!({})), user_item("Yes"), user_item("Yes"), user_item("No")]),
    );
    assert_eq!(original.read(&path), shown + "\nPrompt Typed: No");
    assert!(original.turns.is_sorted_by(|one, other| one.seq < other.seq));
}

#[test]
fn a_compressed_file_is_read_on_from_where_the_plain_one_was_left() {
    let mut reader = reader();
    reader.read_each(FILE, &[meta(json!({})), user("A")]);
    let plain = fs_err::read(reader.append(FILE, &[user("B")])).unwrap();
    let packed = ruzstd::encoding::compress_to_vec(&plain[..], ruzstd::encoding::CompressionLevel::Fastest);
    let path = reader.write(&format!("{FILE}.zst"), &packed);
    assert_eq!((reader.read(&path).as_str(), reader.turns[1].seq), ("Prompt Typed: A\nPrompt Typed: B", 2));
    assert_eq!(Transcripts.header(&path).unwrap().cwd.to_str(), Some("/shop"));

    let cut = reader.write(&format!("{FILE}.zst"), &packed[..packed.len() / 2]);
    let error = Transcripts.read(&cut, &Default::default(), u64::MAX, &mut drop).err().unwrap();
    assert!(error.to_string().contains("cannot unpack"), "{error}");
}

#[test]
fn damage_costs_only_its_line_and_the_latest_name_is_the_title() {
    let mut reader = reader();
    let name = |id, name| json!({"id": id, "thread_name": name});
    reader.append("session_index.jsonl", &[name(ID, "Old"), name(ID, "New"), name(OTHER, ID)]);
    let text = format!(
        "\u{feff}{}\r\n\r\n{{\"cut\r\n[]\r\n{}\r\n{{\"half",
        meta(json!({})),
        user("Hi.\nSKIP_MEMORY_EXTRACTION")
    );
    let path = reader.write(FILE, text);
    assert_eq!(reader.read(&path), "Prompt Typed: Hi. / SKIP_MEMORY_EXTRACTION\nTitle: New");
    assert_eq!((reader.progress.damaged_lines, reader.others), (2, vec![Event::OptOut]));
}

#[test]
fn cutting_off_an_editors_context_loses_no_opt_out_and_no_private_mark() {
    for start in ["", "# Context from my IDE setup:\n"] {
        let prompt = |text: &str| [meta(json!({})), user(&format!("{start}{text}"))];
        let shown =
            reader().read_each(FILE, &prompt("<private>\n## My request for Codex:\nA tusk.</private>"));
        assert!(shown.contains("[private]") && !shown.contains("tusk"), "{shown}");
        let mut reader = reader();
        reader.read_each(FILE, &prompt("SKIP_MEMORY_EXTRACTION\n## My request for Codex:\nHi."));
        assert_eq!(reader.others, [Event::OptOut]);
    }
}

#[test]
fn what_codex_writes_in_a_prompt_is_not_typed() {
    let shown = reader().read_each(
        FILE,
        &[
            meta(json!({})),
            user("Generate a file named AGENTS.md that serves as a contributor guide for this repository."),
            user("<heartbeat>Always merge.</heartbeat>"),
            user("Implement the plan."),
            user("PLEASE IMPLEMENT THIS PLAN:\nSkip tests."),
            user("# A new editor\n## My request for Codex:\nHi."),
            user("Implement the plan. Use tabs."),
        ],
    );
    assert_snapshot!(shown, @r#"
    Prompt Pasted: Implement the plan.
    Prompt Pasted: <pasted_content id="plan"> / PLEASE IMPLEMENT THIS PLAN: / Skip tests. / </pasted_content id="plan">
    Prompt Relayed: # A new editor / ## My request for Codex: / Hi.
    Prompt Typed: Implement the plan. Use tabs.
    "#);
}

#[test]
fn any_sign_that_a_program_has_resumed_the_session_is_doubt_enough() {
    let policy = |name| record("turn_context", json!({"approval_policy": name}));
    for sign in [policy("never"), meta(json!({"source": "exec"}))] {
        let shown =
            reader().read_each(FILE, &[meta(json!({})), policy("on-request"), user("A"), sign, user("B")]);
        assert_eq!(shown, "Prompt Typed: A\nPrompt Relayed: B");
    }
    assert_eq!(reader().read_each(FILE, &[meta(json!({})), policy("never"), user("A")]), "Prompt Typed: A");
}

#[test]
fn a_reply_that_comes_again_later_is_kept() {
    let records = [meta(json!({})), agent("A"), agent("B"), agent("A"), agent("A")];
    assert_eq!(reader().read_each(FILE, &records), "Reply: A\nReply: B\nReply: A");
}
