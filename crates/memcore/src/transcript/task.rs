//! Writes an item of Claude's task list as a line of a turn, and reads it back.

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    /// It was completed or deleted.
    Closed,
}

const MARKS: [(TaskStatus, &str); 3] =
    [(TaskStatus::Pending, "[ ]"), (TaskStatus::InProgress, "[>]"), (TaskStatus::Closed, "[x]")];

/// What a call says about one task. A missing status or an empty subject stays as it was.
#[derive(Debug, PartialEq)]
pub struct TaskChange<'a> {
    pub status: Option<TaskStatus>,
    pub subject: &'a str,
}

impl<'a> TaskChange<'a> {
    pub fn parse(line: &'a str) -> Self {
        let marked = MARKS.iter().find_map(|(status, mark)| Some((Some(*status), line.strip_prefix(mark)?)));
        let (status, subject) = marked.unwrap_or((None, line));
        Self { status, subject: subject.trim() }
    }

    pub fn line(&self) -> String {
        let mark = MARKS.iter().find(|(status, _)| Some(*status) == self.status).map_or("", |(_, mark)| mark);
        text::one_line(&format!("{mark} {}", self.subject))
    }
}
