//! Switches the replaced tools' hooks and plugins off in Claude Code's settings files.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstObject;
use memagents::claude_code::legacy::{self, Switch, Tool};
use memcore::{files, redact, text};
use serde_json::Value;

use super::plan::{Plan, Step, SwitchLabel};
use crate::json_file::{JsonFile, member};
use crate::{Error, Result};

pub fn plan(plan: &mut Plan, file: PathBuf) -> Result<()> {
    let (settings, path) = (parse(&JsonFile::read(file.clone())?)?, file.display());
    let (chained, plain): (Vec<_>, Vec<_>) =
        legacy::switches(&settings).into_iter().partition(|(_, switch)| is_chained(switch));
    plan.tools.extend(chained.iter().chain(&plain).map(|(tool, _)| *tool));
    for SwitchLabel { tool, what } in chained.iter().map(label) {
        let cause = format!("the {what} runs more than {}, and was left", tool.name());
        plan.problems.push(format!("{path}: {cause}. Take that part out by hand."));
    }
    let status_line = settings["statusLine"]["command"].as_str().unwrap_or_default();
    if status_line.contains("hooks/statusline.sh") && plan.tools.contains(&Tool::MemoryService) {
        let effect = "It stays, but its counts stop changing.";
        plan.note(format!("The statusLine in {path} is mcp-memory-service's. {effect}"));
    }
    if !plain.is_empty() {
        files::ensure_writable(&file)?;
        plan.steps.push(Step::SwitchOff { file, switches: plain.iter().map(label).collect() });
    }
    Ok(())
}

/// Edits a file as planned. It reads it again, since the client may have written to it meanwhile.
pub fn switch_off(path: &Path, planned: &[SwitchLabel]) -> Result<()> {
    let file = JsonFile::read(path.to_owned())?;
    let mut switches = legacy::switches(&parse(&file)?);
    switches.retain(|switch| planned.contains(&label(switch)));
    // From the end, so that earlier positions stay right.
    let text = file.edited(|root| switches.iter().rev().try_for_each(|(_, switch)| disable(root, switch)))?;
    if switches.is_empty() { Ok(()) } else { file.save(Some(&text)) }
}

fn parse(file: &JsonFile) -> Result<Value> {
    serde_json::from_str(file.text()).map(Value::Object).map_err(|error| {
        // Not the error's own words, which may quote the file.
        let (path, line, column) = (file.path.display(), error.line(), error.column());
        let cause = format!("{path} is not a valid JSON object (line {line}, column {column})");
        Error::new(cause + " and was left alone", "Fix it.")
    })
}

/// Tells whether a hook runs several commands. Removing it would also remove the user's own.
fn is_chained(switch: &Switch) -> bool {
    let Switch::Hook { command, .. } = switch else { return false };
    let command = command.trim().trim_end_matches("|| true").trim_end_matches("; exit 0");
    command.contains("&&") || command.contains([';', '|', '\n'])
}

fn label((tool, switch): &(Tool, Switch)) -> SwitchLabel {
    let what = match switch {
        Switch::Hook { event, command, .. } => format!("{event} hook {}", text::one_line(&redact(command))),
        Switch::Plugin { id } => format!("plugin {id}"),
    };
    SwitchLabel { tool: *tool, what }
}

fn disable(root: &CstObject, switch: &Switch) -> Option<()> {
    match switch {
        // Not removed, since a weaker file's `true` would then hold.
        Switch::Plugin { id } => {
            member(&member(root, "enabledPlugins")?.object_value()?, id)?.set_value(false.into());
        }
        Switch::Hook { event, group, position, .. } => {
            let events = member(root, "hooks")?;
            let event = member(&events.object_value()?, event)?;
            let groups = event.array_value()?.elements();
            let group = groups.get(*group)?.as_object()?;
            let hooks = member(&group, "hooks")?.array_value()?.elements();
            // What would be left empty goes too: the group, the event, or `hooks` itself.
            match (hooks.len(), groups.len(), events.object_value()?.properties().len()) {
                (1, 1, 1) => events.remove(),
                (1, 1, _) => event.remove(),
                (1, ..) => group.remove(),
                _ => hooks.into_iter().nth(*position)?.remove(),
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use jsonc_parser::cst::CstRootNode;

    use super::*;

    fn disabled(text: &str) -> String {
        let root = CstRootNode::parse(text, &Default::default()).unwrap();
        for (_, switch) in legacy::switches(&serde_json::from_str(text).unwrap()).iter().rev() {
            disable(&root.object_value().unwrap(), switch).unwrap();
        }
        root.to_string()
    }

    #[test]
    fn only_the_hook_its_comma_and_what_it_leaves_empty_go() {
        let old = r#"{"command": "session-memory/inject.sh"}"#;
        let file = |hooks: &str| format!(" {{\r\n\t\"a\": [1.50 , \"],\\\"é\"]{hooks}\r\n}}\r\n");
        let with =
            |list: &str| file(&format!(",\r\n\t\"hook\\u0073\": {{\"Stop\": [{{\"hooks\": [{list}]}}]}}"));
        assert_eq!(disabled(&with(&format!("{old},1e3"))), with("1e3"));
        assert_eq!(disabled(&with(&format!("1e3, {old}"))), with("1e3"));
        assert_eq!(disabled(&with(&format!("{old}, {old}"))), file(""));
    }

    #[test]
    fn the_last_of_two_equal_keys_is_the_one_changed() {
        let text = r#"{"enabledPlugins":{"memsearch@a":1,"memsearch@a":true}}"#;
        assert_eq!(disabled(text), text.replace("true", "false"));
    }
}
