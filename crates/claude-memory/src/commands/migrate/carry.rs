//! Finds our equivalent of each of the replaced tools' settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memagents::claude_code::legacy::Tool;
use memcore::files::{self, TextFile};
use memcore::settings::{Key, Source, Value};
use memcore::{Project, Settings, redact};
use serde_json::Value as Json;

use super::memsearch;
use super::plan::{Plan, Unmatched};
use super::step::{Carried, Step};
use crate::app::App;
use crate::commands::config;

/// Their name and ours. None may switch on something that uses the network.
const MEMORY_SERVICE: &[(&str, &str)] = &[
    ("hooks.sessionStart.enabled", "session_start.enabled"),
    ("memoryService.maxMemoriesPerSession", "session_start.max_memories"),
    ("memoryService.recentFirstMode", "session_start.recent_first"),
    ("memoryService.recentMemoryRatio", "session_start.recent_ratio"),
    ("memoryService.recentTimeWindow", "session_start.recent_window"),
    ("memoryService.fallbackTimeWindow", "session_start.fallback_window"),
    ("contextFormatting.maxContentLength", "session_start.max_item_chars"),
    ("memoryScoring.weights.timeDecay", "ranking.time_decay"),
    ("memoryScoring.weights.tagRelevance", "ranking.tag_relevance"),
    ("memoryScoring.weights.contentRelevance", "ranking.content_relevance"),
    ("memoryScoring.weights.contentQuality", "ranking.content_quality"),
    ("memoryScoring.weights.conversationRelevance", "ranking.conversation_relevance"),
    ("memoryScoring.minRelevanceScore", "ranking.min_score"),
    ("memoryScoring.timeDecayRate", "ranking.time_decay_rate"),
    ("gitAnalysis.enabled", "git.enabled"),
    ("gitAnalysis.gitContextWeight", "git.weight"),
    ("gitAnalysis.maxGitMemories", "git.max_memories"),
    ("gitAnalysis.commitLookback", "git.days"),
    ("gitAnalysis.maxCommits", "git.max_commits"),
    ("gitAnalysis.includeChangelog", "git.changelog"),
    ("naturalTriggers.enabled", "recall.enabled"),
    ("naturalTriggers.maxMemoriesPerTrigger", "recall.max_hits"),
    ("memoryService.protocol", "service.protocol"),
    ("memoryService.preferredProtocol", "service.preferred_protocol"),
    ("memoryService.fallbackEnabled", "service.fallback"),
    ("memoryService.endpoint", "service.endpoint"),
    ("memoryService.apiKey", "service.api_key"),
    ("memoryService.http.endpoint", "service.endpoint"),
    ("memoryService.http.apiKey", "service.api_key"),
    ("memoryService.http.healthCheckTimeout", "service.health_timeout_ms"),
    ("memoryService.mcp.serverCommand", "service.server_command"),
    ("memoryService.mcp.serverWorkingDir", "service.working_dir"),
    ("memoryService.mcp.connectionTimeout", "service.connection_timeout_ms"),
    ("memoryService.mcp.toolCallTimeout", "service.tool_call_timeout_ms"),
];

#[derive(Default)]
pub struct Mapping {
    pub equivalents: Vec<(String, String)>,
    /// Their settings that are left for the user to switch on, as `notes` tell.
    pub held_back: Vec<String>,
    pub notes: Vec<String>,
}

pub fn plan(plan: &mut Plan, app: &App, project: &Project) {
    let service = app.layout.config().join("hooks/config.json");
    // Any hook may keep a config.json there.
    let is_theirs = |old: &Json| {
        ["memoryService", "memoryScoring", "gitAnalysis"].iter().any(|key| old.get(key).is_some())
    };
    let json = |text: &str| serde_json::from_str(text).ok();
    if let Some(old) = read(plan, &service, json).filter(is_theirs) {
        plan.tools.insert(Tool::MemoryService);
        let equivalents =
            MEMORY_SERVICE.iter().map(|(old, new)| (old.to_string(), new.to_string())).collect();
        carry(plan, app, service, &old, &Mapping { equivalents, ..Mapping::default() });
        if old["memoryService"].is_object() && !app.own_settings().service.enabled {
            plan.notes.push(
                "The memory service stays off until `claude-memory config set service.enabled true`.".into(),
            );
        }
    }

    let toml = |text: &str| toml::from_str(text).ok();
    let own = app.environment.path("HOME").map(|home| (home.join(".memsearch/config.toml"), true));
    for (file, is_own) in own.into_iter().chain([(project.checkout().join(".memsearch.toml"), false)]) {
        if !is_own && let Err(error) = project.ensure_confined(&file) {
            plan.notes.push(error.to_string());
            continue;
        }
        let Some(old) = read(plan, &file, toml) else { continue };
        // A file that came with a repository decides nothing for the user.
        let mapping = if is_own { memsearch::mapping(&old, &app.own_settings()) } else { Mapping::default() };
        plan.tools.insert(Tool::Memsearch);
        carry(plan, app, file, &old, &mapping);
    }
}

/// The parser's error is not shown, since it may quote a line with a key in it.
fn read(plan: &mut Plan, file: &Path, parse: fn(&str) -> Option<Json>) -> Option<Json> {
    let old = TextFile::read(file).transpose()?.ok().and_then(|file| parse(&file.text));
    if old.is_none() {
        plan.notes
            .push(format!("{} cannot be read or parsed, so no setting is taken from it.", file.display()));
    }
    old
}

fn carry(plan: &mut Plan, app: &App, file: PathBuf, old: &Json, mapping: &Mapping) {
    plan.notes.extend(mapping.notes.iter().cloned());
    let own = app.own_settings();
    let mut settings = Vec::<Carried>::new();
    let mut unmatched = Vec::new();
    for (name, value) in flattened("", old).into_iter().filter(|(name, _)| !mapping.held_back.contains(name))
    {
        let equivalent = mapping.equivalents.iter().find(|(old_key, _)| *old_key == name);
        let Some((old_key, Ok(key))) = equivalent.map(|(old_key, key)| (old_key.clone(), Key::named(key)))
        else {
            unmatched.push(redact(&name));
            continue;
        };
        if value.is_null() || value == "" {
            continue;
        }
        match Value::try_from(value).ok().and_then(|value| key.checked(&value).ok()) {
            None => plan.notes.push(format!(
                "{old_key} is not carried over: {} must be {}.",
                key.name,
                key.requirement()
            )),
            Some(value)
                if key.value_in(&own).as_ref() == Some(&value)
                    || settings.iter().any(|carried| carried.key == key.name) => {}
            Some(_) if own.source_of(key) != Source::Default => {
                plan.notes
                    .push(format!("{old_key} is not carried over: you have set {} yourself.", key.name));
            }
            Some(_) if is_in_use(key, &own) => {
                plan.notes.push(format!("{old_key} is not carried over: {} is in use.", key.name))
            }
            Some(value) => settings.push(Carried { old_key, key: key.name, shown: key.shown(&value), value }),
        }
    }
    if !unmatched.is_empty() {
        plan.no_equivalent.push(Unmatched { file: file.clone(), settings: unmatched });
    }
    if settings.is_empty() {
        return;
    }
    // A line that cannot be read may be the user's own choice of one of these.
    let unreadable = own.problems.first().map(|problem| problem.message.clone());
    match unreadable.or(files::ensure_writable(&app.layout.settings()).err().map(|error| error.to_string())) {
        Some(cause) => plan.problems.push(format!("no setting is taken from {}: {cause}", file.display())),
        None => plan.steps.push(Step::CarrySettings { from: file, settings }),
    }
}

/// Changing where such a setting leads would send text to a new place at once.
fn is_in_use(key: &Key, own: &Settings) -> bool {
    let table = key.name.split('.').next().unwrap_or_default();
    table == "service" && own.service.enabled
        || memmodel::Task::ALL.iter().any(|task| task.provider(own).name() == table)
}

/// Looks at the user's file again, which they may have changed while they read the plan.
pub fn save(app: &App, settings: &[Carried]) -> Result<()> {
    let own = app.own_settings();
    for Carried { key, value, .. } in settings {
        if Key::named(key).is_ok_and(|key| own.source_of(key) == Source::Default) {
            config::file::edit(&app.layout.settings(), key, Some(value))?;
        }
    }
    Ok(())
}

fn flattened<'a>(name: &str, value: &'a Json) -> Vec<(String, &'a Json)> {
    let Some(table) = value.as_object() else { return vec![(name.to_owned(), value)] };
    let dot = if name.is_empty() { "" } else { "." };
    table.iter().flat_map(|(key, inner)| flattened(&format!("{name}{dot}{key}"), inner)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_equivalent_is_a_setting_of_ours() {
        for (_, name) in MEMORY_SERVICE {
            assert_eq!(Key::named(name).map(|key| key.name), Ok(*name));
        }
    }
}
