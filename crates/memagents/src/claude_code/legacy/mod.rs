//! Finds what is still active of the tools that memcore replaces. A hook calls this, so it lists no folder.

mod link;
mod settings;
mod shadow;
mod tool;

use std::collections::HashSet;
use std::path::PathBuf;

use memcore::files::{self, TextFile};
use memcore::{Environment, Layout, Project, platform, text};

pub use link::old_links;
pub use settings::{Switch, settings_files, switches};
pub use shadow::shadowing_commands;
pub use tool::Tool;

/// Lists the tools whose hooks, plugins or shadowing commands are active in this project.
pub fn detect(layout: &Layout, project: &Project, environment: &Environment) -> Vec<Tool> {
    tools_in(&active_files(layout, project, environment))
}

/// Returns the notice for a session's start. A tool is mentioned once for each file that switches it on.
pub fn mention_once(layout: &Layout, project: &Project, environment: &Environment) -> Option<String> {
    if !environment.session_attended() {
        return None;
    }
    let mut found = active_files(layout, project, environment);
    found.retain(|(tool, path)| {
        let name = text::fingerprint(format!("{}{}", tool.name(), path.display()));
        let folder = layout.data().join("migration/mentioned");
        // Only one of two sessions can make the file. Where none can, silence beats a notice at every start.
        files::create_folder(&folder).is_ok()
            && platform::private_file_options().write(true).create_new(true).open(folder.join(name)).is_ok()
    });
    let names: Vec<&str> = tools_in(&found).into_iter().map(Tool::name).collect();
    (!names.is_empty()).then(|| {
        format!(
            "memcore replaces {}, which you still have turned on. `claude-memory migrate` shows a plan to \
             take over, and deletes nothing.",
            names.join(", ")
        )
    })
}

fn tools_in(files: &[(Tool, PathBuf)]) -> Vec<Tool> {
    Tool::ALL.into_iter().filter(|tool| files.iter().any(|(own, _)| own == tool)).collect()
}

/// Lists the files and links that switch a tool on.
fn active_files(layout: &Layout, project: &Project, environment: &Environment) -> Vec<(Tool, PathBuf)> {
    let mut found = shadowing_commands(layout, project);
    let mut decided = HashSet::new();
    for path in settings_files(layout, project) {
        let text = TextFile::read_text(&path).unwrap_or_default();
        let Ok(settings) = serde_json::from_str(&text) else { continue };
        for (tool, switch) in switches(&settings) {
            // Hooks add up across files, but the strongest file that names a plugin decides on it.
            if !matches!(&switch, Switch::Plugin { id } if decided.contains(id)) {
                found.push((tool, path.clone()));
            }
        }
        decided.extend(settings::members(&settings, "enabledPlugins").map(|(id, _)| id.clone()));
    }
    found.extend(old_links(layout, environment).into_iter().map(|link| (Tool::SimpleMemory, link)));
    found
}
