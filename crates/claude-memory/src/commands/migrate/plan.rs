//! All that a migration would do and has to say. Making it writes nothing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use memagents::claude_code::legacy::{self, Tool};
use memcore::Project;
use serde::Serialize;

use super::step::Step;
use super::{carry, folders, remarks, switches};
use crate::app::App;

#[derive(Default, Serialize)]
pub struct Plan {
    /// Those that have left anything, active or not.
    pub tools: BTreeSet<Tool>,
    pub steps: Vec<Step>,
    pub no_equivalent: Vec<Unmatched>,
    pub notes: Vec<String>,
    /// What should change and cannot. Each names its cause and the next step.
    pub problems: Vec<String>,
}

/// Names only, since a value may be a key.
#[derive(Serialize)]
pub struct Unmatched {
    pub file: PathBuf,
    pub settings: Vec<String>,
}

impl Plan {
    pub fn make(app: &App, project: &Project) -> Self {
        let mut plan = Self::default();
        switches::plan(&mut plan, app, project);
        for (tool, file) in legacy::shadowing_commands(&app.layout, project) {
            plan.tools.insert(tool);
            plan.steps.push(Step::rename_command(tool, file));
        }
        for link in legacy::old_links(&app.layout, &app.environment) {
            plan.tools.insert(Tool::SimpleMemory);
            match own_command(app).and_then(|to| Step::repoint_link(link, to)) {
                Ok(step) => plan.steps.push(step),
                Err(error) => plan.problems.push(error.to_string()),
            }
        }
        carry::plan(&mut plan, app, project);
        folders::plan(&mut plan, app, project);
        remarks::plan(&mut plan, app, project);
        plan
    }
}

/// Where the old link should lead.
fn own_command(app: &App) -> Result<PathBuf> {
    // Behind the launcher, this binary is one version's build, which an update deletes.
    let is_launched = app.environment.path("MEMCORE_PLUGIN_ROOT").is_some();
    let in_plugin = meminstall::Link::inspect(None, &app.environment)?.target.filter(|_| is_launched);
    in_plugin.map_or_else(|| Ok(fs_err::canonicalize(std::env::current_exe()?)?), Ok)
}
