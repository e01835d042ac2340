//! Pairs Codex's tool calls with their outcomes.
//!
//! A call may be told twice: by an event, and by the output that the model gets. Whichever comes first ends it.

use std::collections::VecDeque;
use std::path::Path;

use memcore::redact;
use memcore::session::HOLD_OPENING;
use memcore::transcript::{Author, Kind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{patch, script};
use crate::jsonl::{list, string};
use crate::task_list;
use crate::turn_part::{TurnPart, subject};

const MAX_OPEN_CALLS: usize = 64;
const PATCH_APPLIED: &str = "Success. Updated the following files";
/// Starts the id of a call that a script makes.
const IN_SCRIPT: &str = "exec-";

/// The texts are redacted, because an open call is stored in the cursor.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    Command(String),
    Patch(Vec<String>),
    Script(Vec<String>),
    Tasks(String),
    /// The id and the words of each question.
    Questions(Vec<(String, String)>),
}

#[derive(Serialize, Deserialize)]
struct Call {
    id: String,
    work: Work,
    /// The call whose output is awaited: this one, or a later one that looks at it again.
    awaits: String,
    /// The number by which such a later call names it, once it has outlasted its first output.
    running_as: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct OpenCalls {
    calls: VecDeque<Call>,
    /// Whether the commands of scripts have events of their own here, which tell more than the scripts do.
    has_script_events: bool,
}

impl OpenCalls {
    /// Reads a call or its output. Returns the id of the call that it ends, and that call's turns.
    pub fn read_item(&mut self, item: &Value, cwd: &Path) -> (String, Vec<TurnPart>) {
        let id = string(&item["call_id"]);
        match string(&item["type"]) {
            "function_call" | "custom_tool_call" | "local_shell_call" => self.open(id, item, cwd),
            "function_call_output" | "custom_tool_call_output" | "local_shell_call_output" => {
                return self.close(id, &text_of(&item["output"])).unwrap_or_default();
            }
            _ => {}
        }
        Default::default()
    }

    /// Does the same for an event.
    pub fn read_event(&mut self, event: &Value, cwd: &Path) -> (String, Vec<TurnPart>) {
        let id = string(event.get("call_id").unwrap_or(&event["id"]));
        let parts = match string(&event["type"]) {
            "exec_command_end" | "CommandExecution" => {
                self.has_script_events |= id.starts_with(IN_SCRIPT);
                let line = self.command_of(id).unwrap_or_else(|| shell_line(&event["command"]));
                // Older events have no output in them, and the call's own is still to come.
                let Some(output) = event["aggregated_output"].as_str() else { return Default::default() };
                let has_run = event["status"] != "declined" && event["source"] != "user_shell";
                let exit_code = event["exit_code"].as_i64().filter(|_| has_run);
                Vec::from_iter(exit_code.map(|code| TurnPart::command(&line, Some(code), output)))
            }
            "patch_apply_end" | "FileChange" => {
                let Some(changes) = event["changes"].as_object() else { return Default::default() };
                let moved_to = changes.values().filter_map(|change| change["move_path"].as_str());
                let paths = changes.keys().map(String::as_str).chain(moved_to);
                let is_applied = event["success"] == true || event["status"] == "completed";
                edits(
                    paths
                        .filter(|_| is_applied)
                        .map(|path| cwd.join(path).to_string_lossy().into())
                        .collect(),
                )
            }
            "mcp_tool_call_end" | "McpToolCall" => vec![mcp_call(event)],
            _ => return Default::default(),
        };
        self.calls.retain(|call| call.id != id);
        (id.to_owned(), parts)
    }

    fn command_of(&self, id: &str) -> Option<String> {
        match &self.calls.iter().find(|call| call.id == id)?.work {
            Work::Command(line) => Some(line.clone()),
            _ => None,
        }
    }

    fn open(&mut self, id: &str, item: &Value, cwd: &Path) {
        let parsed = serde_json::from_str(string(&item["arguments"])).unwrap_or_default();
        let arguments = item.get("action").unwrap_or(&parsed);
        let input = string(item.get("input").unwrap_or(&arguments["input"]));
        let patch = |text| {
            let paths = patch::paths(text, &cwd.join(string(&arguments["workdir"])));
            Work::Patch(paths.lines().map(subject).collect())
        };
        let line = shell_line(arguments.get("cmd").unwrap_or(&arguments["command"]));
        let work = match string(&item["name"]) {
            "" | "shell" | "container.exec" | "shell_command" | "exec_command" => {
                let is_patch = line.contains(patch::TOOL) && line.contains(patch::OPENING);
                if is_patch { patch(&line) } else { Work::Command(subject(&line)) }
            }
            patch::TOOL => patch(input),
            "exec" => Work::Script(script::commands(input).iter().map(|line| subject(line)).collect()),
            "update_plan" => Work::Tasks(task_list::lines(list(&arguments["plan"]), "step")),
            "request_user_input" => {
                let question =
                    |asked: &Value| (subject(string(&asked["id"])), subject(string(&asked["question"])));
                Work::Questions(list(&arguments["questions"]).iter().map(question).collect())
            }
            "write_stdin" => return self.look_again(id, format!("session ID {}", arguments["session_id"])),
            "wait" => return self.look_again(id, format!("cell ID {}", string(&arguments["cell_id"]))),
            _ => return,
        };
        if self.calls.len() == MAX_OPEN_CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(Call { id: id.into(), work, awaits: id.into(), running_as: String::new() });
    }

    fn look_again(&mut self, id: &str, running_as: String) {
        if let Some(call) = self.calls.iter_mut().rfind(|call| call.running_as == running_as) {
            call.awaits = id.into();
        }
    }

    fn close(&mut self, id: &str, output: &str) -> Option<(String, Vec<TurnPart>)> {
        let at = self.calls.iter().position(|call| call.awaits == id)?;
        let Outcome { exit_code, running_as, printed } = Outcome::of(output);
        if let Some(running_as) = running_as {
            self.calls[at].running_as = running_as;
            return None;
        }
        let Call { id, work, .. } = self.calls.remove(at)?;
        let parts = match work {
            // With no exit code it was held, refused or interrupted.
            Work::Command(line) => vec![TurnPart::command(&line, Some(exit_code?), &printed)],
            Work::Patch(paths) if printed.contains(PATCH_APPLIED) => edits(paths),
            Work::Script(lines) if !self.has_script_events && has_completed(output) => {
                // An output that several commands share says nothing about any one of them.
                let output = if lines.len() == 1 { &printed } else { "" };
                lines.iter().map(|line| TurnPart::command(line, None, output)).collect()
            }
            Work::Tasks(lines) if output == "Plan updated" => vec![TurnPart::of_model(Kind::Task, lines)],
            Work::Questions(questions) => answers(questions, &serde_json::from_str(output).ok()?),
            _ => return None,
        };
        Some((id, parts))
    }
}

/// What Codex writes above a command's output, and that output.
#[derive(Default)]
struct Outcome {
    exit_code: Option<i64>,
    running_as: Option<String>,
    printed: String,
}

impl Outcome {
    fn of(output: &str) -> Self {
        if let Ok(json) = serde_json::from_str::<Value>(output) {
            let exit_code = json["metadata"]["exit_code"].as_i64();
            return Self { exit_code, running_as: None, printed: string(&json["output"]).into() };
        }
        let (head, printed) = output.split_once("\nOutput:").unwrap_or(("", output));
        let after = |starts: [&str; 2]| {
            head.lines().find_map(|line| starts.iter().find_map(|start| line.strip_prefix(start)))
        };
        Self {
            exit_code: after(["Exit code: ", "Process exited with code "]).and_then(|code| code.parse().ok()),
            running_as: after(["Process running with ", "Script running with "]).map(subject),
            printed: printed.trim_start().into(),
        }
    }
}

fn has_completed(script_output: &str) -> bool {
    script_output.starts_with("Script completed") && !script_output.contains(HOLD_OPENING)
}

/// Returns a text, or the texts of a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    let joined = || Vec::from_iter(list(content).iter().filter_map(|part| part["text"].as_str())).join("\n");
    content.as_str().map_or_else(joined, str::to_owned)
}

/// Returns the line that was run. A list of words is mostly a shell, its flag and that line.
fn shell_line(command: &Value) -> String {
    let words = Vec::from_iter(list(command).iter().map(string));
    match words[..] {
        [] => string(command).into(),
        [_, "-lc" | "-c" | "-Command", line] if !words[0].contains("python") => line.into(),
        [_, "-NoProfile", "-Command", line] => line.into(),
        [patch::TOOL, text] => format!("{}\n{text}", patch::TOOL),
        _ => shlex::try_join(words).unwrap_or_default(),
    }
}

/// The order of an event's paths changes each time that it is written.
fn edits(mut paths: Vec<String>) -> Vec<TurnPart> {
    paths.sort_unstable();
    paths.dedup();
    paths.iter().map(|path| TurnPart::edit(path)).collect()
}

fn mcp_call(event: &Value) -> TurnPart {
    let call = event.get("invocation").unwrap_or(event);
    let result = event["result"].get("Ok").unwrap_or(&event["result"]);
    let error = (result["Err"].as_str().or(event["error"]["message"].as_str()).map(str::to_owned))
        .or_else(|| (result["isError"] == true).then(|| text_of(&result["content"])));
    let name = format!("mcp__{}__{}", string(&call["server"]), string(&call["tool"]));
    TurnPart::tool(&name, &call["arguments"].to_string(), error.as_deref())
}

/// The model wrote the options, so an answer never counts as typed.
fn answers(questions: Vec<(String, String)>, output: &Value) -> Vec<TurnPart> {
    let answer = |(id, question): (String, String)| {
        let chosen = Vec::from_iter(list(&output["answers"][id]["answers"]).iter().map(string));
        TurnPart {
            kind: Kind::Answer,
            author: Author::Pasted,
            text: chosen.join("; "),
            detail: redact(&question),
        }
    };
    questions.into_iter().map(answer).collect()
}
