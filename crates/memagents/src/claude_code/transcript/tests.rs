//! The transcript reader, on what the client really wrote and on what a crash can leave.

use std::io::Write;
use std::path::Path;

use memcore::transcript::{Cursor, Event, Kind, Turn};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Transcripts, read_again};
use crate::{Progress, TranscriptSource};

const FIXTURES: [&str; 4] =
    ["interactive", "tools-and-auto-compact", "branch-after-manual-compact", "subagent"];
const REJECTED: &str = "The user doesn't want to proceed with this tool use.";

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testkit/fixtures/transcripts");
    fs_err::read(folder.join(format!("{name}.jsonl"))).unwrap()
}

/// A transcript that grows, and a reading of it whose progress is stored between steps.
struct Reading {
    file: NamedTempFile,
    progress: Progress,
    events: Vec<Event>,
}

impl Reading {
    fn of(bytes: impl AsRef<[u8]>) -> Self {
        let file = NamedTempFile::new().unwrap();
        let mut reading = Self { file, progress: Progress::default(), events: Vec::new() };
        reading.append(bytes);
        reading
    }

    fn append(&mut self, bytes: impl AsRef<[u8]>) {
        self.file.write_all(bytes.as_ref()).unwrap();
        let stored = serde_json::to_string(&self.progress.cursor).unwrap();
        let cursor = serde_json::from_str(&stored).unwrap();
        let reading =
            Transcripts.read(self.file.path(), &cursor, u64::MAX, &mut |event| self.events.push(event));
        self.progress = reading.unwrap().progress;
    }

    /// The turns that no rewind took back.
    fn turns(&self) -> Vec<&Turn> {
        let mut turns: Vec<&Turn> = Vec::new();
        for event in &self.events {
            match event {
                Event::Turn(turn) => turns.push(turn),
                Event::Rewind { from_seq } => turns.retain(|turn| turn.seq < *from_seq),
                Event::OptOut | Event::ForkedFrom(_) => {}
            }
        }
        turns
    }

    fn texts(&self) -> Vec<&str> {
        self.turns().iter().map(|turn| turn.text.as_str()).collect()
    }

    fn shown(&self) -> String {
        let show = |event: &Event| match event {
            Event::Turn(Turn { seq, line, kind, text, detail, .. }) => {
                let detail = if detail.is_empty() { String::new() } else { format!(" ({detail:?})") };
                format!("{seq}. line {line}, {kind:?}: {:?}{detail}\n", memcore::text::shorten(text, 120))
            }
            other => format!("{other:?}\n"),
        };
        self.events.iter().map(show).collect()
    }
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn with(mut record: Value, field: &str, value: Value) -> Value {
    record[field] = value;
    record
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn claude(block: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "content": [block]}})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn call(name: &str, input: Value) -> Value {
    claude(json!({"type": "tool_use", "id": "t1", "name": name, "input": input}))
}

fn result(output: &str, is_error: bool) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": "t1", "content": output, "is_error": is_error}]))
}

fn under(parent: &str, uuid: &str, record: Value) -> Value {
    with(with(record, "parentUuid", parent.into()), "uuid", uuid.into())
}

/// Reads `damage` between two sound lines, which must both survive.
fn read_between(damage: impl AsRef<[u8]>) -> (Vec<String>, u64) {
    let (first, last) = (lines([user("first")]), lines([user("last")]));
    let reading = Reading::of([first.as_bytes(), damage.as_ref(), b"\n", last.as_bytes()].concat());
    let texts = reading.texts();
    let ["first", between @ .., "last"] = &texts[..] else { panic!("a neighbour was lost: {texts:?}") };
    (between.iter().map(|text| text.to_string()).collect(), reading.progress.damaged_lines)
}

#[test]
fn the_clients_transcripts() {
    for name in FIXTURES {
        let reading = Reading::of(fixture(name));
        assert_eq!(reading.progress.damaged_lines, 0, "{name}");
        match name {
            "subagent" => assert_eq!(reading.events, []),
            _ => insta::assert_snapshot!(name, reading.shown()),
        }
    }
}

#[test]
fn any_number_of_steps_gives_the_same_events() {
    for name in FIXTURES {
        let bytes = fixture(name);
        let whole = Reading::of(&bytes);
        let by_line = bytes.split_inclusive(|&byte| byte == b'\n');
        let before_each_newline = bytes.chunk_by(|_, &next| next != b'\n');
        let mut divisions: Vec<Vec<&[u8]>> = vec![by_line.collect(), before_each_newline.collect()];
        divisions.extend([331, 4099, 50_021].map(|size| bytes.chunks(size).collect()));
        for steps in divisions {
            let mut stepped = Reading::of("");
            steps.iter().for_each(|step| stepped.append(step));
            assert_eq!(stepped.events, whole.events, "{name} in {} steps", steps.len());
            assert_eq!(stepped.progress.lines, whole.progress.lines);
            assert_eq!(stepped.progress.damaged_lines, 0);
        }
    }
}

#[test]
fn a_last_record_with_no_newline_is_read_once_it_is_whole_and_only_once() {
    let mut reading = Reading::of("");
    let record = user("naïve {braces}").to_string();
    for byte in record.bytes() {
        assert_eq!(reading.events, []);
        reading.append([byte]);
    }
    assert_eq!(reading.texts(), ["naïve {braces}"]);
    reading.append(format!("\n{}\n", user("next")));
    assert_eq!(reading.texts(), ["naïve {braces}", "next"]);
    assert_eq!((reading.turns()[1].line, reading.progress.damaged_lines), (2, 0));
}

#[test]
fn a_bad_byte_or_half_an_emoji_costs_one_character() {
    let record = user("a # b").to_string();
    let (before, after) = record.split_once('#').unwrap();
    for bad in [&b"\xff"[..], b"\xe6\x97", br"\ud83d", br"\ude00"] {
        let (texts, _) = read_between([before.as_bytes(), bad, after.as_bytes()].concat());
        assert_eq!(texts, ["a \u{fffd} b"], "{bad:?}");
    }
}

#[test]
fn a_whole_emoji_and_text_about_escapes_are_left_as_they_are() {
    let record = user("#").to_string().replace('#', r"\ud83d\ud83d\ude00 \\ud83d");
    assert_eq!(read_between(record), (vec!["\u{fffd}😀 \\ud83d".into()], 0));
}

#[test]
fn half_an_emoji_in_a_tool_call_or_its_result_loses_no_turn() {
    let answers = json!({"answers": {"Which #?": "The first #"}});
    let records = lines([
        call("Bash", json!({"command": "make #", "description": "#"})),
        with(result("#", false), "toolUseResult", json!({"stdout": "#"})),
        call("AskUserQuestion", json!({})),
        with(result("…", false), "toolUseResult", answers),
    ]);
    let reading = Reading::of(records.replace('#', r"\ud83d"));
    assert_eq!(reading.texts(), ["make \u{fffd}", "The first \u{fffd}"]);
}

#[test]
fn whole_records_are_saved_from_a_damaged_line() {
    let one = user("one").to_string();
    let two = user(json!([text("two")])).to_string();
    let nuls = "\0".repeat(5000);
    assert_eq!(read_between(format!("{one}{two}")), (vec!["one".into(), "two".into()], 0));
    assert_eq!(read_between(format!("\u{feff}{one}\r")), (vec!["one".into()], 0));
    assert_eq!(read_between(format!("{nuls}{one}{nuls}{two}{nuls}")), (vec!["one".into(), "two".into()], 1));
    for cut in 1..two.len() {
        assert_eq!(read_between(format!("{}{one}", &two[..cut])), (vec!["one".into()], 1), "cut at {cut}");
    }
}

#[test]
fn a_line_that_is_no_record_costs_only_itself() {
    let deep = format!(r#"{{"type":"user","message":{}"#, "[".repeat(100_000));
    for damage in ["not json", "[1]", "null", "\0\0\0", r#"{"type":"user","message":7}"#, &deep] {
        assert_eq!(read_between(damage), (vec![], 1), "{damage:.40}");
    }
    for harmless in ["", r#"{"type":"from-a-later-client","message":7,"uuid":[]}"#] {
        assert_eq!(read_between(harmless), (vec![], 0), "{harmless}");
    }
}

#[test]
fn a_record_quoted_inside_a_damaged_one_is_not_the_users() {
    let progress =
        json!({"type": "progress", "data": {"message": user("A subagent's task"), "n": 1}}).to_string();
    assert_eq!(read_between(&progress[..progress.len() - 3]), (vec![], 1));
}

#[test]
fn a_replaced_transcript_is_read_from_its_start() {
    let mut reading = Reading::of(lines([user("old")]));
    fs_err::write(reading.file.path(), lines([user("new"), user("newer")])).unwrap();
    reading.append("");
    let turns: Vec<_> =
        reading.turns().iter().map(|turn| (turn.seq, turn.line, turn.text.as_str())).collect();
    assert_eq!(turns, [(1, 1, "old"), (2, 1, "new"), (3, 2, "newer")]);
}

#[test]
fn a_rewind_takes_back_all_that_followed() {
    let reading = Reading::of(lines([
        under("root", "u1", user("Pick a queue.")),
        under("u1", "a1", claude(text("Which?"))),
        under("a1", "u2", user("Kafka.")),
        under("u2", "a2", claude(text("Kafka it is."))),
        under("a2", "u3", user("Add a broker.")),
        under("a1", "u4", user("Redis.")),
    ]));
    assert_eq!(reading.texts(), ["Pick a queue.", "Which?", "Redis."]);
}

#[test]
fn parallel_results_and_a_broken_chain_are_no_rewinds() {
    let reading = Reading::of(lines([
        with(user("one"), "uuid", "u1".into()),
        under("a1", "u2", user("two")),
        under("a1", "r1", result("output", false)),
        with(user("three"), "uuid", "u3".into()),
    ]));
    assert_eq!(reading.texts(), ["one", "two", "three"]);
}

#[test]
fn queued_prompts_count_and_queued_notifications_do_not() {
    let queued = |prompt: Value, mode: &str| {
        let attachment = json!({"type": "queued_command", "prompt": prompt, "commandMode": mode});
        json!({"type": "attachment", "attachment": attachment})
    };
    let reading = Reading::of(lines([
        json!({"type": "queue-operation", "operation": "enqueue", "content": "Use tabs."}),
        queued("Use tabs.".into(), "prompt"),
        queued(json!([text("Like this."), {"type": "image", "source": {}}]), "prompt"),
        queued("The build ended.".into(), "task-notification"),
        queued("<task-notification>done</task-notification>".into(), "prompt"),
    ]));
    assert_eq!(reading.texts(), ["Use tabs.", "Like this."]);
}

#[test]
fn a_rejection_yields_the_users_reason_and_what_was_refused() {
    let said = format!("{REJECTED} To tell you how to proceed, the user said:\nDo not push.");
    let reading = Reading::of(lines([
        call("Bash", json!({"command": "git push"})),
        result(&said, true),
        result(&format!("{said} Ever.\n\nNote: The user's next message may contain a correction."), true),
        result(
            &format!("{REJECTED} The user provided the following reason for the rejection: Too big."),
            true,
        ),
        with(result("Denied.", true), "userFeedback", "Ask first.".into()),
        result(&format!("{REJECTED} STOP what you are doing."), true),
        // A file that Claude read may hold the same words.
        result(&said, false),
    ]));
    assert_eq!(reading.texts(), ["Do not push.", "Do not push. Ever.", "Too big.", "Ask first."]);
    assert!(reading.turns().iter().all(|turn| turn.kind == Kind::Rejection));
    assert_eq!(reading.turns()[0].detail, "git push");
}

#[test]
fn answers_come_with_their_questions() {
    let structured = json!({
        "answers": {"Which store?": "SQLite", "Which systems?": ["Linux", "macOS"]},
        "annotations": {"Which store?": {"notes": "one file is enough"}},
    });
    let reading = Reading::of(lines([
        call("AskUserQuestion", json!({})),
        with(result("…", false), "toolUseResult", structured),
        call("AskUserQuestion", json!({})),
        result(r#"User has answered your questions: "Port?"="8080", "TLS?"="No, later". Go on."#, false),
    ]));
    insta::assert_snapshot!(reading.shown(), @r#"
    1. line 2, Answer: "SQLite; one file is enough" ("Which store?")
    2. line 2, Answer: "Linux; macOS" ("Which systems?")
    3. line 4, Answer: "8080" ("Port?")
    4. line 4, Answer: "No, later" ("TLS?")
    "#);
}

#[test]
fn what_machines_put_in_user_records_is_left_out() {
    let reading = Reading::of(lines([
        user(json!([text("<ide_opened_file>a.rs</ide_opened_file>"), text("Rename it.")])),
        user("<system-reminder>Be brief.</system-reminder>\nWhat is a <system-reminder> tag?"),
        user("<teammate-message teammate_id=\"bob\">Done.</teammate-message>"),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user("[Request interrupted by user]"),
        with(user("A skill's body."), "isMeta", true.into()),
        with(user("A summary."), "isCompactSummary", true.into()),
        with(user("A subagent's task."), "isSidechain", true.into()),
        with(user("Wake up."), "origin", json!({"kind": "scheduled"})),
    ]));
    assert_eq!(reading.texts(), ["Rename it.", "What is a <system-reminder> tag?"]);
}

#[test]
fn prose_after_a_built_in_command_counts_and_an_option_does_not() {
    let command = |(name, text)| {
        user(format!("<command-name>/{name}</command-name><command-args>{text}</command-args>"))
    };
    let typed = [("goal", "clear"), ("goal", "tests pass"), ("mcp", "enable db"), ("compact", "保留表结构")];
    assert_eq!(Reading::of(lines(typed.map(command))).texts(), ["/goal tests pass", "/compact 保留表结构"]);
}

#[test]
fn a_channels_message_is_read_with_or_without_the_clients_introduction() {
    let message = "<channel source=\"chat\">Ship it.</channel>";
    let texts =
        [message.to_owned(), format!("A message arrived from chat while you were working:\n{message}")];
    let reading = Reading::of(lines(texts.map(|text| with(user(text), "isMeta", true.into()))));
    assert_eq!(reading.texts(), ["Ship it.", "Ship it."]);
}

#[test]
fn claudes_echo_of_our_own_command_is_left_out() {
    let command =
        "<command-message>m</command-message><command-name>/memcore:session-recharge</command-name>";
    let reading =
        Reading::of(lines([user(command), claude(text("Goal: …")), user("Go on."), claude(text("Going."))]));
    assert_eq!(reading.texts(), ["Go on.", "Going."]);
}

#[test]
fn only_the_users_own_line_opts_out() {
    let opts_out = |record| Reading::of(lines([record])).events.contains(&Event::OptOut);
    assert!(opts_out(user("Off the record.\n SKIP_MEMORY_EXTRACTION ")));
    assert!(!opts_out(user("What does SKIP_MEMORY_EXTRACTION do?")));
    assert!(!opts_out(claude(text("SKIP_MEMORY_EXTRACTION"))));
    assert!(!opts_out(result("SKIP_MEMORY_EXTRACTION", false)));
}

#[test]
fn a_secret_reaches_neither_a_turn_nor_the_stored_progress() {
    let mut reading = Reading::of(lines([call("Bash", json!({"command": "DB_PASSWORD=swordfish make"}))]));
    assert!(!serde_json::to_string(&reading.progress.cursor).unwrap().contains("swordfish"));
    reading.append(lines([result("refused: db://app:swordfish@host", true), user("a <private>b</private>")]));
    insta::assert_snapshot!(reading.shown(), @r#"
    1. line 2, FailedCommand: "DB_PASSWORD=[redacted] make" ("refused: db://app:[redacted]@host")
    2. line 3, Prompt: "a [private]"
    "#);
}

#[test]
fn a_cursor_that_the_first_release_stored_reads_on_without_repeating_a_turn() {
    let mut reading = Reading::of(lines([user("old")]));
    let position = serde_json::to_value(&reading.progress.cursor).unwrap()["cursor"].take();
    let released =
        json!({"cursor": position, "narrator": {"last_seq": 7, "branch": "main"}, "damaged_lines": 2});
    reading.progress = Transcripts.progress(serde_json::from_str(&released.to_string()).unwrap()).unwrap();
    assert_eq!((reading.progress.lines, reading.progress.branch.as_deref()), (1, Some("main")));
    reading.append(lines([user("new")]));
    let turns: Vec<_> = reading.turns().iter().map(|turn| (turn.seq, turn.text.as_str())).collect();
    assert_eq!((turns, reading.progress.damaged_lines), (vec![(1, "old"), (8, "new")], 2));
}

#[test]
fn a_cursor_of_an_unknown_form_is_refused_and_an_empty_one_is_the_start() {
    let bytes =
        |json| Transcripts.progress(serde_json::from_str(json).unwrap()).map(|progress| progress.bytes);
    assert_eq!(["{}", "null", r#"{"cursor": 5}"#].map(bytes), [Some(0), Some(0), None]);
}

#[test]
fn a_limit_skips_the_oldest_whole_lines_and_says_how_much() {
    let (old, new) = (lines([user("old")]), lines([user("new")]));
    let mut reading = Reading::of(old.clone() + &new);
    reading.events.clear();
    let mut visit = |event| reading.events.push(event);
    let limited = Transcripts.read(reading.file.path(), &Cursor::default(), new.len() as u64 + 1, &mut visit);
    assert_eq!((limited.unwrap().skipped_bytes, reading.texts()), (old.len() as u64, vec!["new"]));
}

#[test]
fn reading_again_stops_at_the_cursor_and_refuses_a_replaced_file() {
    let mut reading = Reading::of(lines([user("first")]));
    let cursor = reading.progress.cursor.clone();
    reading.append(lines([user("second")]));
    assert_eq!(read_again(reading.file.path(), &cursor).unwrap(), reading.events[..1]);
    fs_err::write(reading.file.path(), lines([user("other"), user("words")])).unwrap();
    assert_eq!(read_again(reading.file.path(), &cursor), None);
}

fn outcome(tool: &str, input: Value, output: &str, is_error: bool) -> Vec<(Kind, String, String)> {
    let reading = Reading::of(lines([call(tool, input), result(output, is_error)]));
    reading.turns().iter().map(|turn| (turn.kind, turn.text.clone(), turn.detail.clone())).collect()
}

#[test]
fn a_failure_that_a_pipe_hides_is_a_failed_command() {
    let (line, error) = ("npm run tset 2>&1 | tail", "npm error Missing script: \"tset\"");
    let turns = outcome("Bash", json!({"command": line}), &format!("\n{error}\n"), false);
    assert_eq!(turns, [(Kind::FailedCommand, line.into(), error.into())]);
}

#[test]
fn a_call_that_a_rule_held_leaves_no_turn() {
    let reason = format!("{} before it ran.\nUse pnpm.", memcore::session::HOLD_OPENING);
    for output in [format!("PreToolUse:Bash hook error: {reason}"), reason.clone()] {
        assert_eq!(outcome("Bash", json!({"command": "npm install"}), &output, true), []);
        assert_eq!(outcome("mcp__db__drop", json!({}), &output, true), []);
    }
    let printed = outcome("Bash", json!({"command": "make"}), &format!("Exit code 1\n{reason}"), true);
    assert_eq!(printed[0].0, Kind::FailedCommand);
}

#[test]
fn mcp_calls_and_failed_skills_are_kept_with_their_errors_and_no_secret() {
    let input = json!({"sql": "select 1", "password": "hunter2hunter2"});
    let text = r#"mcp__db__query {"sql":"select 1","password":"[redacted]"}"#;
    assert_eq!(outcome("mcp__db__query", input.clone(), "1", false), [(Kind::Tool, text.into(), "".into())]);
    assert_eq!(
        outcome("mcp__db__query", input, "connection refused", true),
        [(Kind::FailedTool, text.into(), "connection refused".into())]
    );
    assert_eq!(
        outcome(
            "Skill",
            json!({"skill": "ship"}),
            "<tool_use_error>Unknown skill: ship</tool_use_error>",
            true
        ),
        [(Kind::FailedTool, "Skill ship".into(), "Unknown skill: ship".into())]
    );
}

#[test]
fn calls_that_give_no_turn_are_counted() {
    let read = || call("Read", json!({"file_path": "/shop/a.rs"}));
    let mut reading = Reading::of(lines([read(), call("Bash", json!({"command": "ls"}))]));
    reading.append(lines([call("Grep", json!({"pattern": "a"})), read()]));
    assert_eq!(reading.progress.other_calls, [("Read".into(), 2), ("Grep".into(), 1)]);
}
