//! Scripts the stand-in for `claude`, and reads back what it was sent.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Home, fixture, read, wait_until, write};

/// A kind of model call. The stand-in tells them apart by the schema in its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Learn,
    Condense,
    Notes,
    CleanUp,
    /// The project review and the user profile.
    Summary,
    Skills,
}

impl Task {
    const ALL: [Self; 6] =
        [Self::Learn, Self::Condense, Self::Notes, Self::CleanUp, Self::Summary, Self::Skills];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What the stand-in received in one call.
#[derive(Debug)]
pub struct Call {
    pub arguments: Vec<String>,
    /// The environment, as `env` prints it.
    pub environment: String,
    pub directory: PathBuf,
    pub system_prompt: String,
    pub input: String,
}

/// Keeps model calls from answering until it is dropped.
#[must_use]
pub struct Hold(PathBuf);

impl Drop for Hold {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

impl Call {
    /// Returns the value of a command-line flag.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.arguments.iter().skip_while(|argument| *argument != name).nth(1).map(String::as_str)
    }
}

impl Home {
    pub(crate) fn script_empty_answers(&self) {
        std::fs::create_dir_all(self.root.join("model/calls")).unwrap();
        let empty = json!({"operations": [], "replies": [], "skills": [], "goal": ""});
        Task::ALL.into_iter().for_each(|task| self.answer(task, empty.clone()));
    }

    /// Gives every later call for the task this structured answer, which costs one cent.
    pub fn answer(&self, task: Task, answer: Value) {
        let result = json!({"subtype": "success", "is_error": false, "total_cost_usd": 0.01, "structured_output": answer});
        self.print_for(task, &result.to_string());
    }

    pub fn answer_operations(&self, task: Task, operations: Value) {
        self.answer(task, json!({"operations": operations}));
    }

    /// Makes every later call print what the real client printed in `fixtures/nested/NAME.json`.
    pub fn fail_like(&self, name: &str) {
        let output = std::fs::read_to_string(fixture(&format!("nested/{name}.json"))).unwrap();
        Task::ALL.into_iter().for_each(|task| self.print_for(task, &output));
    }

    /// Makes every later call for the task print exactly this.
    pub fn print_for(&self, task: Task, output: &str) {
        let path = self.root.join(format!("model/{}.json", task.name()));
        memcore::files::replace_cache(&path, output.as_bytes()).unwrap();
    }

    /// Makes later calls for the task wait, after they have been recorded.
    pub fn hold_calls(&self, task: Task) -> Hold {
        let path = self.root.join(format!("model/{}.hold", task.name()));
        write(&path, "");
        Hold(path)
    }

    /// Does `work`, and does `meanwhile` in the middle of its first call for the task.
    pub fn interrupt_call<T>(
        &self,
        task: Task,
        work: impl FnOnce() -> T,
        meanwhile: impl FnOnce() + Send,
    ) -> T {
        let (hold, earlier) = (self.hold_calls(task), self.calls(task).len());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                wait_until("the model is called", || self.calls(task).len() > earlier);
                meanwhile();
                drop(hold);
            });
            work()
        })
    }

    /// Runs this shell code in the middle of every later call for the task.
    #[cfg(unix)]
    pub fn during_call(&self, task: Task, script: &str) {
        write(self.root.join(format!("model/{}.sh", task.name())), script);
    }

    /// Lists the calls so far for the task, oldest first.
    pub fn calls(&self, task: Task) -> Vec<Call> {
        let folders = memcore::files::list(&self.root.join("model/calls")).unwrap().into_iter();
        let call = |folder: PathBuf| Call {
            arguments: read(folder.join("arguments")).split('\0').map(str::to_owned).collect(),
            environment: read(folder.join("environment")),
            directory: read(folder.join("directory")).into(),
            system_prompt: read(folder.join("system-prompt")),
            input: read(folder.join("input")),
        };
        folders.filter(|folder| read(folder.join("task")) == task.name()).map(call).collect()
    }

    pub fn call_count(&self) -> usize {
        Task::ALL.into_iter().map(|task| self.calls(task).len()).sum()
    }
}
