//! UserPromptExpansion: has `claude-memory` carry out one of our slash commands, and reports the result.
//!
//! A shell block in the command's own text could not do this. It runs in the client's Bash sandbox, where
//! memory is read-only, and a setting can switch it off. A hook also gets the user's text with no shell between.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use memagents::{HookEvent, Response, wake};
use memcore::session::{MAX_INJECTED_UNITS, escape_frames};
use memcore::text;
use memhooks::Hook;

/// The files in `commands/` tell Claude to look for these words.
const HEADING: &str = "memcore result:";
const SETUP_USAGE: &str =
    "Not done: /memory-setup takes any of `link`, `permissions` and `semantic`, or nothing.";
const TEXT_DEADLINE: Duration = Duration::from_secs(20);
/// Enough for a model call, and under this hook's timeout in `hooks.json`.
const REPORT_DEADLINE: Duration = Duration::from_secs(110);
const MAX_NOTICE_CHARS: usize = 2_000;

fn main() {
    memhooks::run("slash-command", respond);
}

fn respond(hook: &Hook) -> Response {
    let HookEvent::CommandTyped { name, arguments: typed } = &hook.event else { return Response::Nothing };
    let report = |arguments: &[&str]| (run(hook, arguments, String::new(), REPORT_DEADLINE), String::new());
    let with_text = || run(hook, &["slash", name], format!("{typed}\n(end of text)"), TEXT_DEADLINE);
    let (result, notice) = match (name.as_str(), setup_arguments(typed)) {
        ("remember" | "forget", _) => {
            let result = with_text();
            // The user sees what happened, whatever Claude makes of it.
            (escape_frames(&result), text::shorten(&result, MAX_NOTICE_CHARS))
        }
        ("recall", _) => (escape_frames(&with_text()), String::new()),
        ("session-recharge", _) => report(&["recharge", hook.session.as_str()]),
        ("memory-setup", Some(arguments)) => report(&arguments),
        ("memory-setup", None) => (SETUP_USAGE.into(), String::new()),
        _ => return Response::Nothing,
    };
    Response::CommandResult { context: framed(&result), notice }
}

fn setup_arguments(typed: &str) -> Option<Vec<&'static str>> {
    let flag = |word: &str| {
        let word = word.trim_start_matches('-');
        ["--link", "--permissions", "--semantic"]
            .into_iter()
            .find(|flag| flag[2..].eq_ignore_ascii_case(word))
    };
    [Some("setup")].into_iter().chain(typed.split_whitespace().map(flag)).collect()
}

/// Returns what the command printed, or why there is no result. One that is late is left to finish, and
/// the deadline also covers writing its input. `process_control` does only the first.
fn run(hook: &Hook, arguments: &[&str], input: String, deadline: Duration) -> String {
    let mut command = match wake::claude_memory() {
        Ok(program) => Command::new(program),
        Err(error) => return format!("Not done: {error}"),
    };
    command.args(arguments).arg("--project").arg(&hook.project.directory);
    command.env("CLAUDE_CODE_SESSION_ID", hook.session.as_str()).env("NO_COLOR", "1");
    // The client would wait for a late command that has our pipes.
    memcore::platform::keep_streams_from_children();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(output_of(command, &input)));
    match receiver.recv_timeout(deadline) {
        Ok(Ok(Output { status, stdout, stderr })) => {
            let [printed, errors] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
            if status.success() {
                printed.trim().to_owned()
            } else {
                format!("Not done ({status}): {errors}{printed}").trim().to_owned()
            }
        }
        Ok(Err(error)) => {
            format!("Not done: claude-memory cannot be started ({error}). Install memcore again.")
        }
        Err(_) => memcore::runnable(
            &format!(
                "Not confirmed: memcore was still busy after {} seconds. It may yet finish; `claude-memory history` \
             lists each change to memory.",
                deadline.as_secs()
            ),
            &hook.environment,
        ),
    }
}

fn output_of(mut command: Command, input: &str) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // It stops reading a text that is too long, and says so.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    child.wait_with_output()
}

fn framed(result: &str) -> String {
    let framed = format!("{HEADING}\n{result}");
    let fits = text::utf16_len(&framed) <= MAX_INJECTED_UNITS + HEADING.len();
    // A character takes at most two units.
    if fits { framed } else { text::shorten_middle(&framed, MAX_INJECTED_UNITS / 2) }
}
