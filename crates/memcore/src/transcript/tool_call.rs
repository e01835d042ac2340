//! Describes a call of a tool, as a hook is told of it or as a stored turn has kept it.

use super::{Kind, Turn};

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// The agent's name for the tool. A stored turn does not keep which tool made an edit.
    pub tool: String,
    /// The kind of turn that it gives if it works.
    pub kind: Kind,
    /// The shell line, the file's path, or the name of the skill or subagent. A patch has a path on each line.
    pub subject: String,
    /// The text that an edit replaces, which tells two edits of one file apart.
    pub replaces: String,
    /// Every text in the tool's input.
    pub input: String,
}

impl ToolCall {
    /// Describes a call of which only the tool's name is known.
    pub fn named(tool: &str) -> Self {
        Self {
            tool: tool.into(),
            kind: Kind::Tool,
            subject: String::new(),
            replaces: String::new(),
            input: tool.into(),
        }
    }

    /// Returns the call that a turn records, if it records one.
    pub fn of(turn: &Turn) -> Option<Self> {
        let (tool, kind, subject) = match turn.kind {
            Kind::Command | Kind::FailedCommand => ("Bash", Kind::Command, turn.text.as_str()),
            Kind::Edit => ("Edit", turn.kind, turn.text.as_str()),
            Kind::MemoryRead => ("Read", turn.kind, turn.text.as_str()),
            Kind::Skill => ("Skill", turn.kind, turn.text.as_str()),
            Kind::Agent => ("Agent", turn.kind, turn.text.as_str()),
            Kind::Tool | Kind::FailedTool => match turn.text.split_once(' ').unwrap_or((&turn.text, "")) {
                ("Skill", name) => ("Skill", Kind::Skill, name),
                ("Agent", name) => ("Agent", Kind::Agent, name),
                (tool, _) => (tool, Kind::Tool, ""),
            },
            Kind::Prompt
            | Kind::Rejection
            | Kind::Answer
            | Kind::Reply
            | Kind::Title
            | Kind::Plan
            | Kind::Task => return None,
        };
        Some(Self {
            tool: tool.into(),
            kind,
            subject: subject.into(),
            replaces: String::new(),
            input: turn.text.clone(),
        })
    }
}
