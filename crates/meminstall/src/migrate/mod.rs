//! Takes over from the tools that memcore replaces: first a plan, then a backup and the changes.

mod apply;
mod carry;
mod folders;
mod memsearch;
mod plan;
mod remarks;
mod switches;

use std::path::PathBuf;

use memagents::claude_code::legacy::{self, Tool};
use memapi::Memory;
use memcore::Environment;

use crate::{Link, Result};
pub use apply::apply;
pub use plan::{Carried, Plan, Step};

/// Works out what a migration would do. It writes nothing.
pub fn make_plan(memory @ Memory { layout, environment, project, .. }: &Memory) -> Plan {
    let mut plan = Plan::default();
    for file in legacy::settings_files(layout, project).into_iter().rev() {
        let problem = switches::plan(&mut plan, file).err();
        plan.problems.extend(problem.map(|error| error.to_string()));
    }
    for (tool, file) in legacy::shadowing_commands(layout, project) {
        plan.tools.insert(tool);
        // The client loads only names that end in `.md`.
        let to = apply::free_path(&file.with_extension("md.off"));
        plan.steps.push(Step::RenameCommand { tool, file, to });
    }
    for link in legacy::old_links(layout, environment) {
        plan.tools.insert(Tool::SimpleMemory);
        match repoint(link, environment) {
            Ok(step) => plan.steps.push(step),
            Err(error) => plan.problems.push(error.to_string()),
        }
    }
    carry::plan(&mut plan, memory);
    folders::plan(&mut plan, memory);
    remarks::plan(&mut plan, memory);
    plan
}

/// Plans to make cc-simple-memory's link lead to our command.
fn repoint(link: PathBuf, environment: &Environment) -> Result<Step> {
    let will_move = crate::link::moves_with_updates(environment);
    let in_plugin = Link::inspect(None, environment)?.target.filter(|_| will_move);
    let to = in_plugin.map_or_else(|| memcore::files::real_path(std::env::current_exe()?), Ok)?;
    Ok(Step::RepointLink { from: fs_err::read_link(&link)?, link, to })
}
