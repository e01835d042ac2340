//! Describes all that a migration would do and has to say.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use memagents::claude_code::legacy::Tool;
use memcore::Project;
use memcore::settings::Value;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Plan {
    /// The tools that have left anything, active or not.
    pub tools: BTreeSet<Tool>,
    pub steps: Vec<Step>,
    pub no_equivalent: Vec<Unmatched>,
    pub notes: Vec<String>,
    /// What should change and cannot. Each names its cause and the next step.
    pub problems: Vec<String>,
}

impl Plan {
    pub(super) fn note(&mut self, note: impl ToString) {
        self.notes.push(note.to_string());
    }
}

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Step {
    SwitchOff { file: PathBuf, switches: Vec<SwitchLabel> },
    RenameCommand { tool: Tool, file: PathBuf, to: PathBuf },
    RepointLink { link: PathBuf, from: PathBuf, to: PathBuf },
    CarrySettings { from: PathBuf, settings: Vec<Carried> },
    MergeMemory { from: PathBuf, project: Project },
}

/// A hook or a plugin as the user is shown it.
#[derive(PartialEq, Serialize)]
pub struct SwitchLabel {
    pub tool: Tool,
    pub what: String,
}

/// A setting that is taken over.
#[derive(Serialize)]
pub struct Carried {
    pub old_key: String,
    pub key: &'static str,
    #[serde(skip)]
    pub value: Value,
    /// The value with any secret hidden.
    #[serde(rename = "value")]
    pub shown: Value,
}

/// The settings of one file that have no equivalent. It holds only their names, since a value may be a key.
#[derive(Serialize)]
pub struct Unmatched {
    pub file: PathBuf,
    pub settings: Vec<String>,
}

/// How the settings of one file become ours.
#[derive(Default)]
pub struct Mapping {
    /// Our name for each of theirs.
    pub equivalents: HashMap<String, String>,
    /// Their settings that are left for the user to switch on, as `notes` tell.
    pub held_back: Vec<String>,
    pub notes: Vec<String>,
}
