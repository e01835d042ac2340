//! Switches the replaced tools' hooks and plugins off in Claude Code's settings files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use memagents::claude_code::legacy::{self, Switch, Tool};
use memcore::files::{self, TextFile};
use memcore::{Project, redact, text};
use serde::Serialize;
use serde_json::Value;

use super::json_text;
use super::plan::Plan;
use super::step::Step;
use crate::app::App;

#[derive(Serialize)]
pub struct Edit {
    pub file: PathBuf,
    pub switches: Vec<Described>,
}

#[derive(PartialEq, Serialize)]
pub struct Described {
    pub tool: Tool,
    pub what: String,
}

pub fn plan(plan: &mut Plan, app: &App, project: &Project) {
    for file in legacy::settings_files(&app.layout, project).into_iter().rev() {
        if let Err(error) = plan_file(plan, file) {
            plan.problems.push(error.to_string());
        }
    }
}

fn plan_file(plan: &mut Plan, file: PathBuf) -> Result<()> {
    let settings = parse(&file, &TextFile::read_text(&file)?)?;
    let (chained, plain): (Vec<_>, Vec<_>) =
        legacy::switches(&settings).into_iter().partition(|(_, switch)| is_chained(switch));
    plan.tools.extend(chained.iter().chain(&plain).map(|(tool, _)| *tool));
    for Described { tool, what } in chained.iter().map(describe) {
        plan.problems.push(format!(
            "{}: the {what} runs more than {}, and was left. Take that part out by hand.",
            file.display(),
            tool.name()
        ));
    }
    let status_line = settings["statusLine"]["command"].as_str().unwrap_or_default();
    if status_line.contains("hooks/statusline.sh") && plan.tools.contains(&Tool::MemoryService) {
        plan.notes.push(format!(
            "The statusLine in {} is mcp-memory-service's. It stays, but its counts stop changing.",
            file.display()
        ));
    }
    if !plain.is_empty() {
        files::ensure_writable(&file)?;
        plan.steps.push(Step::SwitchOff(Edit { file, switches: plain.iter().map(describe).collect() }));
    }
    Ok(())
}

impl Edit {
    /// Reads the file again, since the client may have written to it while the user read the plan.
    pub fn save(&self) -> Result<()> {
        let Some(file) = TextFile::read(&self.file)? else { return Ok(()) };
        let mut switches = legacy::switches(&parse(&self.file, &file.text)?);
        switches.retain(|switch| self.switches.contains(&describe(switch)));
        // From the end, so that earlier positions stay right.
        let text = switches
            .iter()
            .rev()
            .try_fold(file.text.clone(), |text, (_, switch)| switched_off(&text, switch))
            .with_context(|| {
                format!("{} could not be edited. Take the old hooks out by hand.", self.file.display())
            })?;
        let (old, new) = (file.encode(&file.text), file.encode(&text));
        ensure!(
            files::replace_unless_changed(&self.file, Some(&old), Some(&new))?,
            memcore::Error::Contended(self.file.clone())
        );
        Ok(())
    }
}

fn parse(file: &Path, text: &str) -> Result<Value> {
    let settings = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text });
    settings.map(Value::Object).map_err(|error| {
        // Not the error's own words, which may quote the file.
        let (line, column) = (error.line(), error.column());
        anyhow!(
            "{} is not a valid JSON object (line {line}, column {column}) and was left alone. Mend it.",
            file.display()
        )
    })
}

/// Removing such a hook would also remove whatever the user has joined to it.
fn is_chained(switch: &Switch) -> bool {
    let Switch::Hook { command, .. } = switch else { return false };
    let command = command.trim().trim_end_matches("|| true").trim_end_matches("; exit 0");
    command.contains("&&") || command.contains([';', '|', '\n'])
}

fn describe((tool, switch): &(Tool, Switch)) -> Described {
    let what = match switch {
        Switch::Hook { event, command, .. } => format!("{event} hook {}", text::one_line(&redact(command))),
        Switch::Plugin { id } => format!("plugin {id}"),
    };
    Described { tool: *tool, what }
}

fn switched_off(text: &str, switch: &Switch) -> Option<String> {
    match switch {
        // Not removed, since a weaker file's `true` would then hold.
        Switch::Plugin { id } => json_text::replace(text, &["enabledPlugins", id], "false"),
        Switch::Hook { event, group, position, .. } => {
            let group = group.to_string();
            let position = position.to_string();
            let path = ["hooks", event, &group, "hooks", &position];
            let mut text = json_text::remove(text, &path)?;
            // The group, the event and `hooks` itself each go if this has emptied them.
            for (emptied, owner) in [(4, 3), (2, 2), (1, 1)] {
                if !json_text::is_empty(&text, &path[..emptied]) {
                    break;
                }
                text = json_text::remove(&text, &path[..owner])?;
            }
            Some(text)
        }
    }
}
