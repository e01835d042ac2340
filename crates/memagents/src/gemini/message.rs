//! Reads what was said and done in one of Gemini CLI's messages.

use std::path::Path;

use memcore::session::strip_frames;
use memcore::transcript::Kind;
use serde_json::Value;

use crate::jsonl::{list, string};
use crate::turn_part::TurnPart;
use crate::user_text::{self, Sender};

/// Gemini CLI writes these as the user's.
const GENERATED_STARTS: [&str; 15] = [
    "<state_snapshot>",
    "<scratchpad>",
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
    "System: Please continue.",
    "[System: ",
    "[System] ",
    "User has manually exited Plan Mode.",
    "Plan approved. Switching to ",
    "Background execution update:\n",
    "You are an AI agent that brings the power of Gemini",
];
/// With this whole text it has the model go on.
const CONTINUE: &str = "Please continue.";
/// What follows this in a prompt is the text of files.
const FILES: &str = "--- Content from referenced files ---";
/// These enclose what the user typed while the model was at work.
const STEERING: [&str; 2] = ["User steering update:\n<user_input>", "</user_input>"];
/// Gemini CLI writes this as the model's, after the summary that a compression makes.
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";
/// These start the lines that follow a command's output.
const TRAILERS: [&str; 6] = [
    "Exit Code: ",
    "Signal: ",
    "Background PIDs: ",
    "Process Group PGID: ",
    "Error: (none)",
    "</untrusted_context>",
];

pub fn acknowledges_summary(message: &Value) -> bool {
    message["type"] == "gemini" && text_of(&message["content"]) == ACKNOWLEDGEMENT
}

pub fn words(message: &Value) -> Option<TurnPart> {
    let text = shown(message);
    let words = match string(&message["type"]) {
        "user" => prompt(message, text.trim()),
        "gemini" if text.trim() != ACKNOWLEDGEMENT => {
            Some(TurnPart::of_model(Kind::Reply, strip_frames(text.trim())))
        }
        _ => None,
    };
    words.filter(|words| !words.text.trim().is_empty())
}

/// Tells whether a hook or Gemini CLI has sent the model back to work on `prompt`. Such a message shows the prompt
/// again, while the model gets other words.
pub fn continues(message: &Value, prompt: &Value) -> bool {
    let (typed, sent) = (without_hooks(shown(message)), text_of(&message["content"]));
    message["type"] == "user"
        && typed == without_hooks(shown(prompt))
        && !sent.contains(&typed)
        && sent != text_of(&prompt["content"])
}

/// Returns the text as the user saw it. `content` is what the model got, with files and commands expanded.
fn shown(message: &Value) -> String {
    text_of(Some(&message["displayContent"]).filter(|typed| !typed.is_null()).unwrap_or(&message["content"]))
}

fn without_hooks(text: String) -> String {
    user_text::without_element(text, "hook_context").trim().into()
}

fn prompt(message: &Value, text: &str) -> Option<TurnPart> {
    // A hint comes before the results of the calls that it interrupts.
    let first = text_of(&message["content"][0]);
    if let Some((hint, _)) = first.strip_prefix(STEERING[0]).and_then(|rest| rest.rsplit_once(STEERING[1])) {
        return user_text::or_opt_out(user_text::message(hint, Sender::Person), hint);
    }
    if list(&message["content"]).iter().any(|part| part.get("functionResponse").is_some()) {
        return None;
    }
    let text = without_hooks(text.into());
    let own = text.split(FILES).next().unwrap_or_default().trim();
    let is_generated = own == CONTINUE || GENERATED_STARTS.iter().any(|start| own.starts_with(start));
    let words = user_text::message(own, Sender::Person).filter(|_| !is_generated);
    user_text::or_opt_out(user_text::or_opt_out(words, own), &text)
}

/// Returns the turn for a call, once it has ended. `directory` is the one that the session started in.
pub fn call(call: &Value, directory: &Path) -> Option<TurnPart> {
    let (name, arguments) = (string(&call["name"]), &call["args"]);
    let response = list(&call["result"]).iter().find_map(|part| part["functionResponse"].get("response"));
    let field = |name: &str| response.map_or("", |response| string(&response[name]));
    let error = match string(&call["status"]) {
        "success" => None,
        "error" => Some(field("error")),
        _ => return None,
    };
    match name {
        "run_shell_command" => {
            let (exit_code, output) = outcome(error.unwrap_or(field("output")));
            // Only a code other than 0 is written. An error without one is a refusal to run it.
            let exit_code = exit_code.or(error.is_none().then_some(0))?;
            Some(TurnPart::command(string(&arguments["command"]), Some(exit_code), &output))
        }
        "replace" | "write_file" if error.is_none() => {
            Some(TurnPart::edit(&directory.join(arguments["file_path"].as_str()?).to_string_lossy()))
        }
        _ if name.starts_with("mcp_") || name.contains("web_") => {
            Some(TurnPart::tool(name, &arguments.to_string(), error))
        }
        _ => None,
    }
}

/// Takes a command's exit code and its output from the report that the model gets.
fn outcome(report: &str) -> (Option<i64>, String) {
    let mut lines = Vec::from_iter(report.lines());
    let mut exit_code = None;
    while let Some(line) = lines.pop_if(|line| TRAILERS.iter().any(|start| line.starts_with(start))) {
        exit_code = exit_code.or(line.strip_prefix("Exit Code: ").and_then(|code| code.parse().ok()));
    }
    let unlabelled = |line: &str| {
        ["Output: ", "Stdout: ", "Stderr: "]
            .iter()
            .find_map(|label| line.strip_prefix(label))
            .map(str::to_owned)
    };
    let start = lines.iter().position(|line| unlabelled(line).is_some()).unwrap_or_default();
    let printed = lines[start..].iter().map(|line| unlabelled(line).unwrap_or_else(|| (*line).into()));
    (exit_code, Vec::from_iter(printed.filter(|line| line != "(empty)")).join("\n"))
}

/// Returns the text of a string, a part or a list of either, without the model's thoughts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        Value::Object(part) if part.get("thought").is_none_or(|thought| thought == false) => {
            string(&content["text"]).into()
        }
        _ => string(content).into(),
    }
}
