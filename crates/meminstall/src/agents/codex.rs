//! Keeps our hooks in Codex's `hooks.json`, after the user's own.
//!
//! Codex trusts a hook by its place in that file and its text. So ours come last, and are not written again while
//! they are right.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstNode, CstObject};
use memagents::codex::HOOK_MARK;
use serde_json::{Value, json};

use super::programs::{CONFIG_VARIABLE, Programs};
use crate::Result;
use crate::json_file::{JsonFile, comments, input_of, member, member_or};

/// The hooks as Codex gets them from the plugin's folder. Each command ends in a program's name.
const PLUGIN_HOOKS: &str = include_str!("../../../../hooks/codex.json");

/// PowerShell ends a string in single quotes at any of these, unless it is written twice.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// One of our hooks in the file.
pub struct Handler {
    event: String,
    /// The number of its group under the event, and its own in that group.
    place: (usize, usize),
    matcher: Value,
    fields: Value,
}

impl Handler {
    /// Returns the name under which Codex records whether the user trusts it.
    pub fn trust_key(&self, file: &Path) -> String {
        let words = self
            .event
            .chars()
            .flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())]);
        format!(
            "{}:{}:{}:{}",
            file.display(),
            String::from_iter(words.flatten().skip(1)),
            self.place.0,
            self.place.1
        )
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.event, &self.matcher, &self.fields) == (&other.event, &other.matcher, &other.fields)
    }
}

pub fn handlers(path: &Path) -> Result<Vec<Handler>> {
    Ok(handlers_in(&JsonFile::read(path.to_owned())?.values()?))
}

pub(super) fn programs(path: &Path) -> Result<Vec<PathBuf>> {
    let program = |handler: &Handler| program_in(handler.fields["command"].as_str()?).map(PathBuf::from);
    Ok(handlers(path)?.iter().filter_map(program).collect())
}

pub(super) fn install(path: PathBuf, programs: &Programs) -> Result<()> {
    let (file, wanted) = (JsonFile::read(path)?, wanted(programs));
    let (present, own) = (handlers_in(&file.values()?), handlers_in(&wanted));
    if present.len() == own.len() && own.iter().all(|one| present.iter().any(|other| one.is_like(other))) {
        return Ok(());
    }
    let text = file.edited(|root| {
        take_out(root);
        let events = member_or(root, "hooks", json!({})).object_value()?;
        for (event, groups) in wanted["hooks"].as_object()? {
            let list = member_or(&events, event, json!([])).array_value()?;
            groups.as_array()?.iter().for_each(|group| drop(list.append(input_of(group))));
        }
        Some(())
    });
    file.save(Some(&text.map_err(|_| file.misshapen("`hooks` an object with a list for each event"))?))
}

/// Returns whether any hook was ours.
pub(super) fn remove(path: &Path) -> Result<bool> {
    JsonFile::take_out(path, HOOK_MARK, take_out)
}

fn wanted(programs: &Programs) -> Value {
    let mut file: Value = serde_json::from_str(PLUGIN_HOOKS).expect("a test installs these hooks");
    let groups = file["hooks"]
        .as_object_mut()
        .into_iter()
        .flat_map(|events| events.values_mut())
        .filter_map(Value::as_array_mut)
        .flatten();
    let command = if memcore::platform::HAS_POWERSHELL { powershell_command } else { command };
    for handler in groups.filter_map(|group| group["hooks"].as_array_mut()).flatten() {
        let name = handler["command"].as_str().and_then(|command| command.rsplit(' ').next());
        handler["command"] =
            command(&programs.path(name.unwrap_or_default()), programs.config.as_deref()).into();
    }
    file
}

/// Codex gives the line to the user's shell, and not every shell can set a variable before a command.
fn command(program: &str, config: Option<&str>) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let config = config.map(|folder| format!(" {CONFIG_VARIABLE}={}", quoted(folder))).unwrap_or_default();
    // `env` would take such a path for one more variable.
    let env = if program.contains('=') { "" } else { "/usr/bin/env " };
    format!("{env}{HOOK_MARK}{config} {}", quoted(program))
}

/// On Windows that shell is PowerShell, where the mark can only be a comment.
fn powershell_command(program: &str, config: Option<&str>) -> String {
    let quoted = |text: &str| {
        let doubled =
            |letter| std::iter::repeat_n(letter, 1 + usize::from(POWERSHELL_QUOTES.contains(&letter)));
        format!("'{}'", String::from_iter(text.chars().flat_map(doubled)))
    };
    let variables =
        HOOK_MARK.split_once('=').into_iter().chain(config.map(|folder| (CONFIG_VARIABLE, folder)));
    let assignments =
        String::from_iter(variables.map(|(name, value)| format!("$env:{name}={}; ", quoted(value))));
    format!("{assignments}& {} # {HOOK_MARK}", quoted(program))
}

/// Reads the program back from a command of either form.
fn program_in(command: &str) -> Option<String> {
    let Some(call) = command.strip_suffix(&format!("' # {HOOK_MARK}")) else {
        return shlex::split(command)?.pop();
    };
    let quoted = call.rsplit_once("'; & '")?.1.to_owned();
    Some(
        POWERSHELL_QUOTES
            .iter()
            .fold(quoted, |text, quote| text.replace(&format!("{quote}{quote}"), &quote.to_string())),
    )
}

fn is_ours(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(|command| command.split(' ').any(|word| word == HOOK_MARK))
}

fn handlers_in(file: &Value) -> Vec<Handler> {
    let mut found = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (group_at, group) in groups.as_array().into_iter().flatten().enumerate() {
            let all = group["hooks"].as_array().into_iter().flatten().enumerate();
            found.extend(all.filter(|(_, fields)| is_ours(fields)).map(|(at, fields)| Handler {
                event: event.clone(),
                place: (group_at, at),
                matcher: group["matcher"].clone(),
                fields: fields.clone(),
            }));
        }
    }
    found
}

/// Removes our hooks, and each group, event and table that has not even a comment left. Returns whether there were any.
fn take_out(root: &CstObject) -> bool {
    let Some((table, events)) =
        member(root, "hooks").and_then(|table| Some((table.clone(), table.object_value()?)))
    else {
        return false;
    };
    let mut has_removed = false;
    for event in events.properties() {
        let Some(groups) = event.array_value() else { continue };
        for group in groups.elements() {
            let Some(handlers) = group.as_object().and_then(|group| member(&group, "hooks")?.array_value())
            else {
                continue;
            };
            let mut own = handlers.elements();
            own.retain(|handler| handler.to_serde_value().is_some_and(|fields| is_ours(&fields)));
            has_removed |= !own.is_empty();
            if own.is_empty() || own.len() < handlers.elements().len() {
                own.into_iter().for_each(CstNode::remove);
            } else if groups.elements().len() > 1 || !comments(&groups.children()).is_empty() {
                group.remove();
            } else {
                event.remove();
                break;
            }
        }
    }
    if has_removed && events.properties().is_empty() && comments(&events.children()).is_empty() {
        table.remove();
    }
    has_removed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_of_either_shell_is_known_for_ours_and_gives_its_program_back() {
        let (program, config) = (r"C:\Users\O'Neil’s $a\tool-guard.exe", Some(r"D:\my claude"));
        assert_eq!(
            powershell_command(program, config),
            r"$env:MEMCORE_HOOK='codex'; $env:CLAUDE_CONFIG_DIR='D:\my claude'; & 'C:\Users\O''Neil’’s $a\tool-guard.exe' # MEMCORE_HOOK=codex"
        );
        for line in
            [powershell_command(program, config), powershell_command(program, None), command(program, config)]
        {
            assert!(is_ours(&json!({"command": line})), "{line}");
            assert_eq!(program_in(&line).as_deref(), Some(program));
        }
    }
}
