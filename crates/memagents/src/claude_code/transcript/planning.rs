//! Reads the plans that the user approves, and the changes to Claude's task list.

use memcore::session::strip_frames;
use memcore::transcript::{Author, Kind, TaskStatus, paste};
use memcore::{redact, text};
use serde_json::Value;

use super::record::{Block, Record, decode};
use crate::jsonl::string;
use crate::task_list::{self, status, task_line};
use crate::turn_part::TurnPart;

/// The client adds this paragraph after the plan.
const AFTER_PLAN: &str = "\n\nIf you need specific details from before exiting plan mode";
const BEFORE_FEEDBACK: &str = "\n\nUser feedback on this plan: ";
const BEFORE_PATH: &str = "has been saved to: ";
const MAX_NAME_CHARS: usize = 300;

/// Describes a call that proposes a plan or changes tasks: its kind, its text, and the id of its task.
pub(super) fn call(call: &Block) -> Option<(Kind, String, String)> {
    let input = || decode::<Value>(call.input);
    match call.name {
        "ExitPlanMode" => Some((Kind::Plan, string(&input()?["plan"]).to_owned(), String::new())),
        "TodoWrite" => {
            Some((Kind::Task, task_list::lines(input()?["todos"].as_array()?, "content"), String::new()))
        }
        "TaskCreate" | "TaskUpdate" => {
            let input = input()?;
            let subject = match (string(&input["subject"]), string(&input["description"])) {
                (subject, description) if subject.is_empty() || description.is_empty() => subject.to_owned(),
                (subject, description) => format!("{subject}: {description}"),
            };
            let status = if call.name == "TaskCreate" { Some(TaskStatus::Pending) } else { status(&input) };
            // A new task gets its number in the result. Failing that, the call's id tells it from others.
            let id = id(&input["taskId"]).unwrap_or_else(|| call.id.to_owned());
            Some((Kind::Task, task_line(status, &subject), name(&id)))
        }
        _ => None,
    }
}

/// Makes the turn for a change of tasks that went through.
pub(super) fn task(lines: String, id: String, output: &str) -> TurnPart {
    let created = output.strip_prefix("Task #").and_then(|rest| rest.split_once(" created"));
    let detail = created.map_or(id, |(number, _)| name(number));
    TurnPart { detail, ..TurnPart::of_model(Kind::Task, lines) }
}

/// Makes the turn for a plan that was approved in a tool's result. That has the plan as the user left it.
pub(super) fn plan_in_result(proposed: &str, output: &str, record: &Record) -> TurnPart {
    let result: Value = decode(record.tool_use_result).unwrap_or_default();
    let named = || output.split_once(BEFORE_PATH)?.1.lines().next();
    plan(result["plan"].as_str().unwrap_or(proposed), result["filePath"].as_str().or_else(named))
}

/// Makes the turns for a plan that the client submits as a prompt, and for the user's words on approving it.
pub(super) fn plan_in_prompt(prompt: &str, record: &Record) -> Option<Vec<TurnPart>> {
    let worded = || {
        prompt.trim_start().strip_prefix(paste::APPROVED_PLAN)?.strip_prefix('\n')?.split(AFTER_PLAN).next()
    };
    let text = decode::<String>(record.plan_content).or_else(|| worded().map(str::to_owned))?;
    let is_name = |slug: &&str| slug.chars().all(|mark| mark.is_alphanumeric() || "-_".contains(mark));
    let file = decode(record.slug).filter(is_name).map(|slug| format!("plans/{slug}.md"));
    let feedback = prompt.rsplit_once(AFTER_PLAN).and_then(|(_, after)| after.split_once(BEFORE_FEEDBACK));
    // It is not surely typed, since it stands in one text with Claude's plan.
    let answer = |(_, words): (&str, &str)| TurnPart {
        kind: Kind::Answer,
        author: Author::Pasted,
        text: words.to_owned(),
        detail: "Approve the plan?".into(),
    };
    Some([plan(&text, file.as_deref())].into_iter().chain(feedback.map(answer)).collect())
}

fn plan(text: &str, file: Option<&str>) -> TurnPart {
    let text = redact(&strip_frames(text.trim()));
    TurnPart { detail: name(file.unwrap_or_default()), ..TurnPart::of_model(Kind::Plan, text) }
}

fn id(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_u64().map(|number| number.to_string()))
}

fn name(text: &str) -> String {
    text::short_line(&redact(text), MAX_NAME_CHARS)
}
