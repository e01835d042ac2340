//! One call: the task's provider, model, prompt and schema, with its input.

use std::time::Duration;

use memcore::files::TextFile;
use memcore::settings::{ModelTask, Provider};
use memcore::{Environment, Settings, redact_markdown};
use memstore::db::{Chore, Work};
use serde::Serialize;

use crate::{Error, Result};

/// The client takes it as one argument, which Linux limits to 128 KB.
const MAX_PROMPT_BYTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Learn,
    Condense,
    SessionNotes,
    CleanUp,
    ProjectReview,
    UserProfile,
    Skills,
}

#[derive(Debug, Serialize)]
pub struct Request {
    pub task: Task,
    pub provider: Provider,
    pub model: String,
    pub system_prompt: String,
    pub schema: &'static str,
    pub input: String,
    #[serde(skip)]
    pub timeout: Duration,
    #[serde(skip)]
    pub max_usd: f64,
}

struct Plan<'a> {
    table: &'static str,
    settings: &'a ModelTask,
    prompt: &'static str,
    schema: &'static str,
}

impl Task {
    pub const ALL: [Self; 7] = [
        Self::Learn,
        Self::Condense,
        Self::SessionNotes,
        Self::CleanUp,
        Self::ProjectReview,
        Self::UserProfile,
        Self::Skills,
    ];

    /// The task of the model call that this work makes.
    pub fn of(work: Work) -> Self {
        match work {
            Work::SessionNotes => Self::SessionNotes,
            Work::Learn(_) => Self::Learn,
            Work::CleanUp(_) => Self::CleanUp,
            Work::Maintain(Chore::ProjectReview) => Self::ProjectReview,
            Work::Maintain(Chore::UserProfile) => Self::UserProfile,
            Work::Maintain(Chore::Skills) => Self::Skills,
        }
    }

    /// The name of its settings.
    pub fn table(self) -> &'static str {
        self.plan(&Settings::default()).table
    }

    pub fn system_prompt(self, settings: &Settings, environment: &Environment) -> Result<String> {
        self.plan(settings).system_prompt(environment)
    }

    pub fn provider(self, settings: &Settings) -> Provider {
        self.plan(settings).settings.provider
    }

    fn plan(self, settings: &Settings) -> Plan<'_> {
        macro_rules! plan {
            ($table:ident, $prompt:literal, $schema:literal) => {
                Plan {
                    table: stringify!($table),
                    settings: &settings.$table.task,
                    prompt: include_str!(concat!("../prompts/", $prompt, ".md")),
                    schema: include_str!(concat!("../prompts/", $schema, ".schema.json")),
                }
            };
        }
        match self {
            Self::Learn => plan!(learning, "learn", "learn"),
            Self::Condense => plan!(condense, "condense", "condense"),
            Self::SessionNotes => plan!(session_memory, "session", "session"),
            Self::CleanUp => plan!(gc, "cleanup", "cleanup"),
            Self::ProjectReview => plan!(project_review, "project-review", "summary"),
            Self::UserProfile => plan!(user_profile, "user-profile", "summary"),
            Self::Skills => plan!(skills, "skills", "skills"),
        }
    }
}

impl Request {
    /// On the low side, so that a guess at the cost is on the high side.
    pub const BYTES_PER_TOKEN: f64 = 3.0;

    /// An estimate.
    pub fn input_tokens(&self) -> f64 {
        (self.system_prompt.len() + self.schema.len() + self.input.len()) as f64 / Self::BYTES_PER_TOKEN
    }

    /// How hard the model should think. Thinking is paid for, and counts against the answer's length.
    pub fn effort(&self) -> &'static str {
        if self.task == Task::Learn { "medium" } else { "low" }
    }

    pub fn new(task: Task, input: String, settings: &Settings, environment: &Environment) -> Result<Self> {
        let plan = task.plan(settings);
        Ok(Self {
            task,
            provider: plan.settings.provider,
            model: plan.settings.model.clone(),
            system_prompt: plan.system_prompt(environment)?,
            schema: plan.schema,
            input,
            timeout: Duration::from_secs(plan.settings.timeout_seconds.into()),
            max_usd: settings.spend.usd_per_call,
        })
    }
}

impl Plan<'_> {
    fn system_prompt(&self, environment: &Environment) -> Result<String> {
        let Some(path) = self.settings.prompt_file.as_ref().map(|path| path.expand(environment)) else {
            return Ok(self.prompt.to_owned());
        };
        // memsearch's prompts have this placeholder.
        let prompt = redact_markdown(&TextFile::read_text(&path)?)
            .replace("{{AGENT_NAME}}", "Claude Code")
            .replace("\r\n", "\n");
        let fault = match prompt.trim().len() {
            0 => "is missing or empty",
            length if length > MAX_PROMPT_BYTES => "is over 100 KB",
            _ if prompt.contains('\0') => "is no text",
            _ => return Ok(prompt),
        };
        Err(Error::Prompt(format!(
            "the prompt {} {fault}. Mend it, or unset {}.prompt_file.",
            path.display(),
            self.table
        )))
    }
}
