//! Knows Claude Code's tools: what each does, and which part of its input says to what.

use memcore::transcript::{Kind, ToolCall};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Returns the kind of turn that a call gives if it works and is worth keeping.
pub(super) fn kind_of(tool: &str) -> Kind {
    match tool {
        "Bash" | "PowerShell" => Kind::Command,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Kind::Edit,
        "Read" => Kind::MemoryRead,
        "AskUserQuestion" => Kind::Answer,
        "Skill" => Kind::Skill,
        "Agent" | "Task" => Kind::Agent,
        _ => Kind::Tool,
    }
}

/// Returns the command, the path, or the name of the skill or subagent.
pub(super) fn subject_of(input: Option<&RawValue>) -> String {
    #[derive(Deserialize)]
    struct Input {
        #[serde(alias = "file_path", alias = "notebook_path", alias = "skill", alias = "subagent_type")]
        command: String,
    }
    let input = input.and_then(|input| serde_json::from_str::<Input>(input.get()).ok());
    input.map(|input| input.command).unwrap_or_default()
}

/// Describes the call that a hook is told of.
pub(super) fn call(tool: String, input: Option<&RawValue>) -> ToolCall {
    let kind = kind_of(&tool);
    let subject = if kind == Kind::Tool { String::new() } else { subject_of(input) };
    let fields: Value = input
        .filter(|_| kind != Kind::Command)
        .and_then(|input| serde_json::from_str(input.get()).ok())
        .unwrap_or_default();
    let replaces = fields["old_string"].as_str().unwrap_or_default().to_owned();
    let input = if kind == Kind::Command { subject.clone() } else { texts_of(&fields) };
    ToolCall { tool, kind, subject, replaces, input }
}

/// Returns the JSON, and then each text in it without JSON's escapes.
fn texts_of(input: &Value) -> String {
    let texts = input.as_object().into_iter().flat_map(|fields| fields.values().filter_map(Value::as_str));
    texts.fold(input.to_string(), |all, text| all + "\n" + text)
}
