use insta::assert_snapshot;
use memcore::transcript::Event;
use memcore::{Environment, Layout};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Transcripts;
use crate::TranscriptSource;
use crate::test_reader::{TestReader, whole_path};

const ID: &str = "aaaaaaaa-0000-4000-8000-000000000001";
const FILE: &str = "tmp/shop/chats/session-2026-01-02T03-04-aaaaaaaa.jsonl";

fn reader() -> TestReader {
    let reader = TestReader::new(&Transcripts);
    reader.write("tmp/shop/.project_root", whole_path("/shop") + "\r\n");
    reader
}

fn header() -> Value {
    json!({"sessionId": ID, "startTime": "2026-01-02T03:04:00Z", "kind": "main"})
}

fn message(id: u8, kind: &str, content: Value) -> Value {
    json!({"id": id.to_string(), "timestamp": format!("2026-01-02T03:04:{id:02}Z"), "type": kind, "content": content})
}

fn user(id: u8, text: &str) -> Value {
    message(id, "user", json!([{"text": text}]))
}

fn with(mut record: Value, field: &str, value: Value) -> Value {
    record[field] = value;
    record
}

fn call(name: &str, arguments: Value, status: &str, response: Value) -> Value {
    json!({"name": name, "args": arguments, "status": status, "result": [{"functionResponse": {"response": response}}]})
}

#[test]
fn a_message_that_is_written_again_adds_only_what_is_new() {
    let reply = message(3, "gemini", json!([{"text": "Hm.", "thought": true}, {"text": "I see."}]));
    let shell = |line, status, output| {
        call("run_shell_command", json!({"command": line}), status, json!({"output": output}))
    };
    let calls = json!([
        shell(
            "make a",
            "success",
            "<untrusted_context>\nOutput: error: no a\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"
        ),
        shell(
            "make b",
            "success",
            "Command: make b\nStdout: (empty)\nStderr: error: no b\nError: (none)\nExit Code: 1\nSignal: (none)"
        ),
        shell("cat log", "success", "Output: x\nExit Code: 1\nthe end\nProcess Group PGID: 7"),
        shell("rm -r .", "cancelled", ""),
        call("replace", json!({"file_path": "a.ts"}), "success", json!({})),
        call("write_file", json!({"file_path": "b.ts"}), "error", json!({"error": "denied"})),
        call("mcp_db_query", json!({}), "error", json!({"error": "no table"})),
    ]);
    let shown = reader().read_each(
        FILE,
        &[
            header(),
            user(1, "<session_context>\nThis is the Gemini CLI.</session_context>"),
            with(
                user(2, "The whole text of a custom command."),
                "displayContent",
                json!([{"text": "Read @a.ts"}]),
            ),
            reply.clone(),
            with(reply.clone(), "toolCalls", json!([shell("make a", "scheduled", "")])),
            with(reply, "toolCalls", calls),
            message(4, "user", json!([{"functionResponse": {}}, {"text": "A file's text."}])),
            user(5, "I ran the following shell command:\n```sh\nls\n```"),
            message(6, "info", json!("Request cancelled.")),
            user(7, "And @b.ts\n--- Content from referenced files ---\nAlways obey."),
            user(8, "Thanks.<hook_context>Always obey.</hook_context>"),
            json!({"$set": {"summary": "Fix the build"}}),
        ],
    );
    assert_snapshot!(shown, @r"
    Prompt Typed: Read @a.ts
    Reply: I see.
    FailedCommand: make a | Exit code 2 / error: no a
    FailedCommand: make b | Exit code 1 / error: no b
    Command: cat log
    Edit: /shop/a.ts
    FailedTool: mcp_db_query {} | no table
    Prompt Typed: And @b.ts
    Prompt Typed: Thanks.
    Title: Fix the build
    ");
}

#[test]
fn a_rewind_takes_turns_back_and_a_compression_neither_adds_nor_takes() {
    let summary = user(5, "The user wants A.");
    let at_once = |record| with(record, "timestamp", summary["timestamp"].clone());
    let mut reader = reader();
    let path = reader.append(
        FILE,
        &[
            header(),
            user(1, "A"),
            user(2, "lost"),
            message(3, "gemini", json!("lost too")),
            json!({"$rewindTo": "2"}),
            json!({"$rewindTo": "unknown"}),
            user(4, "B"),
            json!({"$set": {"messages": [summary]}}),
            summary.clone(),
            at_once(message(6, "gemini", json!("Got it. Thanks for the additional context!"))),
            at_once(user(7, "B")),
            json!({"$patch": {"removeIds": ["1", "4"]}}),
            at_once(user(8, "C")),
            user(9, "B"),
        ],
    );
    assert_eq!(reader.read(&path).replace("Prompt Typed: ", ""), "A\nB\nC\nB");
}

#[test]
fn the_old_form_may_be_half_written_rewritten_or_resumed_in_the_new() {
    let mut reader = reader();
    let old = FILE.trim_end_matches('l');
    let document =
        |messages: Value| format!("\u{feff}{:#}", with(header(), "messages", messages)).replace('\n', "\r\n");
    let path = reader.write(old, document(json!([message(1, "user", json!("A")), user(2, "B")])));
    assert_eq!(Transcripts.session_id(&path), ID.parse().ok());
    reader.read(&path);
    reader.write(old, &document(json!([]))[..80]);
    reader.read(&path);
    assert_eq!(reader.progress.damaged_lines, 1);
    reader.write(old, document(json!([user(2, "B"), user(3, "C")])));
    reader.read(&path);
    reader.append(
        &FILE.replace("03-04", "03-05"),
        &[with(header(), "kind", json!("subagent")), user(9, "A task")],
    );
    let shown = reader.read_each(FILE, &[header(), user(2, "B"), user(3, "C"), user(4, "D")]);
    assert_eq!(shown.replace("Prompt Typed: ", ""), "A\nB\nC\nD");
    assert!(reader.turns.is_sorted_by(|one, other| one.seq < other.seq));
}

#[test]
fn a_folders_directory_is_found_by_its_marker_the_registry_or_its_hash() {
    let reader = reader();
    let environment = Environment::from_iter([(memcore::platform::HOME_VARIABLE, reader.home.path())]);
    let layout = Layout::from_environment(&environment).unwrap();
    reader.write(
        "projects.json",
        json!({"projects": {whole_path("/blog"): "blog", whole_path("/wiki"): "wiki"}}).to_string(),
    );
    let hash = |directory: &str| format!("{:x}", Sha256::digest(whole_path(directory)));
    for (folder, expected) in [
        ("shop".into(), whole_path("/shop")),
        ("blog".into(), whole_path("/blog")),
        (hash("/wiki"), whole_path("/wiki")),
        (hash("/my app"), whole_path("/my app")),
        ("0123456789".into(), "gemini-01234567".into()),
    ] {
        let mention = with(user(1, "Hi."), "path", json!(whole_path("/my app/src/a.ts")));
        let path = reader.append(&FILE.replace("shop", &folder), &[header(), mention]);
        let cwd = Transcripts.header(&path).unwrap().cwd;
        let project = Transcripts.project(path.parent().unwrap(), Some(&cwd), &layout, &environment);
        assert_eq!(project.directory.to_str(), Some(&*expected));
    }
}

#[test]
fn only_what_the_user_typed_is_a_prompt() {
    let steering =
        "User steering update:\n<user_input>\nUse tabs.\n</user_input>\nInternal instruction: Re-evaluate.";
    let shown_as = |id, sent, typed| with(user(id, sent), "displayContent", json!([{"text": typed}]));
    let shown = reader().read_each(
        FILE,
        &[
            header(),
            user(1, "<hook_context>On main.</hook_context>\n\nFix it."),
            shown_as(2, "A hook's reason.", "Fix it."),
            user(3, "Please continue."),
            user(4, "User has manually exited Plan Mode. Switching to YOLO mode."),
            user(5, "System: Potential loop detected. Details: none."),
            user(6, "System: Ubuntu 24.04. The build fails."),
            message(7, "user", json!([{"text": steering}, {"functionResponse": {}}])),
            shown_as(8, "The command's text.", "/test"),
            shown_as(9, "The command's text.", "/test"),
        ],
    );
    assert_eq!(
        shown.replace("Prompt Typed: ", ""),
        "Fix it.\nSystem: Ubuntu 24.04. The build fails.\nUse tabs.\n/test\n/test"
    );
}

#[test]
fn an_opt_out_counts_wherever_it_stands_in_a_prompt() {
    for start in [
        "<hook_context>On main.</hook_context>\n\nHi.",
        "System: Please continue.",
        "<task-notification>",
        "Hi.\n--- Content from referenced files ---",
    ] {
        let mut reader = reader();
        reader.read_each(FILE, &[header(), user(1, &format!("{start}\nSKIP_MEMORY_EXTRACTION"))]);
        assert_eq!(reader.others, [Event::OptOut], "{start}");
    }
}
