//! Follows Claude's task list, and keeps the tasks that are open.

use serde::{Deserialize, Serialize};

use crate::transcript::{TaskChange, TaskStatus, Turn};

/// This is more than an injection can hold.
const MAX_TASKS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    seq: u64,
    /// It is empty in a list that is always written whole.
    pub id: String,
    pub is_in_progress: bool,
    pub subject: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tasks {
    pub open: Vec<Task>,
    pub dropped: usize,
}

impl Tasks {
    pub fn apply(&mut self, turn: &Turn) {
        let id = &turn.detail;
        if id.is_empty() {
            self.open.retain(|task| !task.id.is_empty());
        }
        for TaskChange { status, subject } in turn.text.lines().map(TaskChange::parse) {
            let is_in_progress = status == Some(TaskStatus::InProgress);
            match (self.open.iter().position(|task| !id.is_empty() && task.id == *id), status) {
                (Some(at), Some(TaskStatus::Closed)) => drop(self.open.remove(at)),
                (Some(at), _) => {
                    let task = &mut self.open[at];
                    task.is_in_progress = status.map_or(task.is_in_progress, |_| is_in_progress);
                    if !subject.is_empty() {
                        task.subject = subject.to_owned();
                    }
                }
                (None, None | Some(TaskStatus::Closed)) => {}
                (None, _) if subject.is_empty() => {}
                (None, _) if self.open.len() == MAX_TASKS => self.dropped += 1,
                (None, _) => self.open.push(Task {
                    seq: turn.seq,
                    id: id.clone(),
                    is_in_progress,
                    subject: subject.into(),
                }),
            }
        }
    }

    /// Drops the tasks that were made in abandoned turns.
    pub fn rewind(&mut self, from_seq: u64) {
        self.open.retain(|task| task.seq < from_seq);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::Kind;

    fn open_after(changes: &[(&str, &str)]) -> Vec<(String, bool)> {
        let mut tasks = Tasks::default();
        for (id, text) in changes {
            tasks.apply(&Turn { detail: id.to_string(), ..Turn::example(1, Kind::Task, text) });
        }
        tasks.open.into_iter().map(|task| (task.subject, task.is_in_progress)).collect()
    }

    #[test]
    fn a_whole_list_replaces_the_one_before() {
        assert_eq!(open_after(&[("", "[>] Build\n[ ] Ship"), ("", "[>] Ship")]), [("Ship".into(), true)]);
        assert_eq!(open_after(&[("", "[ ] Ship"), ("", "[x]")]), []);
    }

    #[test]
    fn an_update_changes_only_what_it_names() {
        let changes = [
            ("1", "[ ] Build"),
            ("2", "[ ] Ship"),
            ("1", "[x]"),
            ("2", "[>]"),
            ("2", "Ship it"),
            ("9", "[>]"),
        ];
        assert_eq!(open_after(&changes), [("Ship it".into(), true)]);
    }
}
