//! Describes one call: the task's provider, model, prompt and schema, with its input.

use std::time::Duration;

use memcore::files::TextFile;
use memcore::settings::Provider;
use memcore::{Diagnosis, Environment, Settings, redact_markdown};
use serde::Serialize;

use crate::{Error, Result, Task};

/// The client takes the prompt as one argument, which Linux limits to 128 KB.
const MAX_PROMPT_BYTES: usize = 100_000;

#[derive(Debug, Serialize)]
pub struct Request {
    pub task: Task,
    pub provider: Provider,
    pub model: String,
    pub system_prompt: String,
    pub schema: String,
    pub input: String,
    #[serde(skip)]
    pub timeout: Duration,
    #[serde(skip)]
    pub max_usd: f64,
}

impl Request {
    /// This is on the low side, so that a guess at the cost is on the high side.
    pub(crate) const BYTES_PER_TOKEN: f64 = 3.0;

    /// Estimates the tokens that are sent.
    pub(crate) fn input_tokens(&self) -> f64 {
        (self.system_prompt.len() + self.schema.len() + self.input.len()) as f64 / Self::BYTES_PER_TOKEN
    }

    /// Returns how hard the model should think. Thinking is paid for, and counts against the answer's length.
    pub(crate) fn effort(&self) -> &'static str {
        if self.task == Task::Learn { "medium" } else { "low" }
    }
}

/// Returns the prompt that the user has set for the task, or else the built-in one.
pub fn system_prompt(task: Task, settings: &Settings, environment: &Environment) -> Result<String> {
    let (own, built_in) = task.settings_and_prompt(settings);
    let Some(path) = own.prompt_file.as_ref().map(|path| path.expand(environment)) else {
        return Ok(built_in.to_owned());
    };
    let file = TextFile::read_text(&path).map_err(memstore::Error::from)?;
    // memsearch's prompts have this placeholder.
    let prompt = redact_markdown(&file).replace("{{AGENT_NAME}}", "Claude Code").replace("\r\n", "\n");
    let fault = match prompt.trim().len() {
        0 => "is missing or empty",
        length if length > MAX_PROMPT_BYTES => "is over 100 KB",
        _ if prompt.contains('\0') => "is not text",
        _ => return Ok(prompt),
    };
    let fix = format!("Fix it, or unset {}.prompt_file.", task.table());
    Err(Error::Prompt(Diagnosis::new(format!("the prompt {} {fault}", path.display()), fix)))
}
