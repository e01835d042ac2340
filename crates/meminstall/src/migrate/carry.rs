//! Finds our equivalent of each of the replaced tools' settings.

use std::path::{Path, PathBuf};

use memagents::claude_code::legacy::Tool;
use memapi::Memory;
use memcore::files::{self, TextFile};
use memcore::settings::{Key, Source, Value};
use memcore::{Layout, Settings, redact};
use serde_json::Value as Json;

use super::memsearch;
use super::plan::{Carried, Mapping, Plan, Step, Unmatched};
use crate::config::own_settings;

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

pub fn plan(plan: &mut Plan, Memory { layout, environment, project, .. }: &Memory) {
    let own = own_settings(layout);
    let service = layout.config().join("hooks/config.json");
    // Any hook may keep a config.json there.
    let their_keys = ["memoryService", "memoryScoring", "gitAnalysis"];
    let is_theirs = |old: &Json| their_keys.iter().any(|key| old.get(key).is_some());
    if let Some(old) = read(plan, &service, |text| serde_json::from_str(text).ok()).filter(is_theirs) {
        plan.tools.insert(Tool::MemoryService);
        let equivalents = MEMORY_SERVICE.iter().map(|&(old, new)| (old.into(), new.into())).collect();
        carry(plan, layout, service, &old, Mapping { equivalents, ..Mapping::default() });
        if old["memoryService"].is_object() && !own.service.enabled {
            plan.note("The memory service stays off until `claude-memory config set service.enabled true`.");
        }
    }

    let in_home = environment.home().map(|home| (home.join(".memsearch/config.toml"), true));
    for (file, is_own) in in_home.into_iter().chain([(project.checkout().join(".memsearch.toml"), false)]) {
        if !is_own && let Err(error) = project.ensure_confined(&file) {
            plan.note(error);
        } else if let Some(old) = read(plan, &file, |text| toml::from_str(text).ok()) {
            // A file that came with a repository decides nothing for the user.
            let mapping = if is_own { memsearch::mapping(&old, &own) } else { Mapping::default() };
            plan.tools.insert(Tool::Memsearch);
            carry(plan, layout, file, &old, mapping);
        }
    }
}

/// Parses a file if it exists. The parser's error is not shown, since it may quote a line with a key in it.
fn read(plan: &mut Plan, file: &Path, parse: fn(&str) -> Option<Json>) -> Option<Json> {
    let old = TextFile::read(file).transpose()?.ok().and_then(|file| parse(&file.text));
    if old.is_none() {
        plan.note(format!("{} cannot be read or parsed, so no setting is taken from it.", file.display()));
    }
    old
}

/// Plans to take over the settings of one file, and notes those that cannot be.
fn carry(plan: &mut Plan, layout: &Layout, file: PathBuf, old: &Json, mapping: Mapping) {
    plan.notes.extend(mapping.notes);
    let own = own_settings(layout);
    let (mut settings, mut unmatched) = (Vec::<Carried>::new(), Vec::new());
    for (old_key, value) in flattened("", old) {
        if mapping.held_back.contains(&old_key) {
            continue;
        }
        let Some(key) = mapping.equivalents.get(&old_key).and_then(|name| Key::named(name).ok()) else {
            unmatched.push(redact(&old_key));
            continue;
        };
        let mut skip = |reason: String| plan.note(format!("{old_key} is not carried over: {reason}."));
        match Value::try_from(value).ok().and_then(|value| key.checked(&value).ok()) {
            _ if value.is_null() || value == "" => {}
            None => skip(format!("{} must be {}", key.name, key.requirement())),
            same if same == key.value_in(&own) || settings.iter().any(|carried| carried.key == key.name) => {}
            _ if own.source_of(key) != Source::Default => skip(format!("you have set {} yourself", key.name)),
            _ if is_in_use(key, &own) => skip(format!("{} is in use", key.name)),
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
    match unreadable.or(files::ensure_writable(&layout.settings()).err().map(|error| error.to_string())) {
        Some(cause) => plan.problems.push(format!("no setting is taken from {}: {cause}", file.display())),
        None => plan.steps.push(Step::CarrySettings { from: file, settings }),
    }
}

/// Tells whether changing a setting could send text to a new place at once.
fn is_in_use(key: &Key, own: &Settings) -> bool {
    let table = key.name.split('.').next().unwrap_or_default();
    table == "service" && own.service.enabled
        || memmodel::Task::ALL.iter().any(|task| task.provider(own).name() == table)
}

/// Lists the values in nested tables, each with its dotted name.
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
