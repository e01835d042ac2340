//! Keeps a project's lessons where the hook can read them.

use std::io;
use std::path::PathBuf;

use memcore::{Layout, Project, files, text};
use serde::{Deserialize, Serialize};

use crate::holds::HoldLog;
use crate::trigger::Trigger;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// The trigger's options.
    pub options: String,
    pub text: String,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lessons {
    /// Changes when the calls that they were found in do.
    pub basis: String,
    pub lessons: Vec<Lesson>,
}

impl Lesson {
    /// Returns the id by which the user can switch it off.
    pub fn id(&self) -> String {
        text::fingerprint(&self.options)[..7].to_owned()
    }

    pub fn trigger(&self) -> Option<Trigger> {
        self.options.parse().ok()
    }
}

impl Lessons {
    pub fn load(layout: &Layout, project: &Project) -> Self {
        files::read_cache(&path(layout, project))
    }

    pub fn save(&self, layout: &Layout, project: &Project) -> io::Result<()> {
        files::update_cache(&path(layout, project), &serde_json::to_vec(self)?)
    }

    pub fn log(layout: &Layout, project: &Project, trigger: &Trigger) -> HoldLog {
        HoldLog::open(layout, &format!("lessons {}", project.key()), trigger)
    }
}

fn path(layout: &Layout, project: &Project) -> PathBuf {
    layout.project_cache(project).join("lessons.json")
}
