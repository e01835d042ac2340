//! Lists the tasks that a model is called for, each with its settings and its built-in prompt.

use memcore::Settings;
use memcore::settings::{ModelTask, Provider};
use memstore::db::{JobKind, MaintenanceTask};
use serde::Serialize;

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

    /// Returns the task of the model call that this work makes.
    pub fn of(work: JobKind) -> Self {
        match work {
            JobKind::SessionNotes => Self::SessionNotes,
            JobKind::Learn(_) => Self::Learn,
            JobKind::CleanUp(_) => Self::CleanUp,
            JobKind::Maintain(MaintenanceTask::ProjectReview) => Self::ProjectReview,
            JobKind::Maintain(MaintenanceTask::UserProfile) => Self::UserProfile,
            JobKind::Maintain(MaintenanceTask::Skills) => Self::Skills,
        }
    }

    /// Returns the name of the task's table in the settings.
    pub fn table(self) -> &'static str {
        ["learning", "condense", "session_memory", "gc", "project_review", "user_profile", "skills"]
            [self as usize]
    }

    pub fn provider(self, settings: &Settings) -> Provider {
        self.settings_and_prompt(settings).0.provider
    }

    pub fn model(self, settings: &Settings) -> &str {
        &self.settings_and_prompt(settings).0.model
    }

    pub(crate) fn settings_and_prompt(self, settings: &Settings) -> (&ModelTask, &'static str) {
        match self {
            Self::Learn => (&settings.learning.task, include_str!("../prompts/learn.md")),
            Self::Condense => (&settings.condense.task, include_str!("../prompts/condense.md")),
            Self::SessionNotes => (&settings.session_memory.task, include_str!("../prompts/session.md")),
            Self::CleanUp => (&settings.gc.task, include_str!("../prompts/cleanup.md")),
            Self::ProjectReview => {
                (&settings.project_review.task, include_str!("../prompts/project-review.md"))
            }
            Self::UserProfile => (&settings.user_profile.task, include_str!("../prompts/user-profile.md")),
            Self::Skills => (&settings.skills.task, include_str!("../prompts/skills.md")),
        }
    }
}
