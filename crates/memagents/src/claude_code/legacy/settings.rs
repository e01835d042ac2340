//! Finds the places in Claude Code's settings that switch a replaced tool on.

use std::collections::HashSet;
use std::path::PathBuf;

use memcore::{Layout, Project};
use serde_json::Value;

use super::Tool;

#[derive(Clone, Debug, PartialEq)]
pub enum Switch {
    /// At `hooks.<event>[group].hooks[position]`.
    Hook { event: String, group: usize, position: usize, command: String },
    /// A key of `enabledPlugins`.
    Plugin { id: String },
}

/// Lists the settings files that exist, the strongest first. A file with several links is listed once.
pub fn settings_files(layout: &Layout, project: &Project) -> Vec<PathBuf> {
    let folders = [&project.directory, project.checkout(), &project.root];
    let names = [".claude/settings.local.json", ".claude/settings.json"];
    let in_project = names.into_iter().flat_map(|name| folders.map(|folder| folder.join(name)));
    let mut seen = HashSet::new();
    let is_new = |path: &PathBuf| memcore::files::real_path(path).is_ok_and(|real| seen.insert(real));
    in_project
        .filter(|path| project.has_file(path))
        .chain([layout.client_settings()])
        .filter(is_new)
        .collect()
}

/// Lists the switches in the file's order. A value of an unknown shape is skipped.
pub fn switches(settings: &Value) -> Vec<(Tool, Switch)> {
    let mut found = Vec::new();
    for (event, groups) in members(settings, "hooks") {
        for (group, hooks) in items(groups).map(|(at, group)| (at, &group["hooks"])) {
            for (position, hook) in items(hooks) {
                let words = items(&hook["args"]).map(|(_, argument)| argument);
                let words: Vec<&str> =
                    [&hook["command"]].into_iter().chain(words).filter_map(Value::as_str).collect();
                let command = words.join(" ");
                if let Some(tool) = Tool::of_hook(event, &command) {
                    found.push((tool, Switch::Hook { event: event.clone(), group, position, command }));
                }
            }
        }
    }
    for (id, _) in members(settings, "enabledPlugins").filter(|(_, enabled)| **enabled == true) {
        found.extend(Tool::of_plugin(id).map(|tool| (tool, Switch::Plugin { id: id.clone() })));
    }
    found
}

pub(super) fn members<'a>(settings: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    settings[key].as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}
