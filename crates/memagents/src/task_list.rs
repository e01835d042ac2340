//! Writes the tasks in a tool's input as the lines of a turn.

use memcore::transcript::{TaskChange, TaskStatus};
use memcore::{redact, text};
use serde_json::Value;

const MAX_TASK_CHARS: usize = 300;

/// Lists the open tasks of a whole list. `field` names the part of each that has its words.
pub fn lines(tasks: &[Value], field: &str) -> String {
    let line = |task: &Value| task_line(status(task), task[field].as_str().unwrap_or_default());
    let open = tasks.iter().filter(|task| status(task) != Some(TaskStatus::Closed));
    let list = open.map(line).collect::<Vec<_>>().join("\n");
    // A turn needs some text, and this one says that nothing is open.
    if list.is_empty() { task_line(Some(TaskStatus::Closed), "") } else { list }
}

pub fn task_line(status: Option<TaskStatus>, subject: &str) -> String {
    TaskChange { status, subject: &text::short_line(&redact(subject), MAX_TASK_CHARS) }.line()
}

pub fn status(task: &Value) -> Option<TaskStatus> {
    match task["status"].as_str()? {
        "pending" => Some(TaskStatus::Pending),
        "in_progress" => Some(TaskStatus::InProgress),
        _ => Some(TaskStatus::Closed),
    }
}
