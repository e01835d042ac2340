//! Knows Claude Code's tools: what each does, and which part of its input says to what.

use memcore::transcript::Kind;
use serde::Deserialize;
use serde_json::value::RawValue;

/// Returns the kind of turn that a call gives if it works and is worth keeping.
pub(super) fn kind_of(tool: &str) -> Kind {
    match tool {
        "Bash" => Kind::Command,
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
