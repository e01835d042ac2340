//! Maps memsearch's settings to ours. Which ones apply depends on the providers that its tasks name.

use memcore::Settings;
use memcore::settings::Key;
use serde_json::Value as Json;

use super::plan::Mapping;

/// The name of one of their servers, and our provider for it.
type Server<'a> = (&'a String, &'static str);
/// Their task and our table.
type Task = (&'static str, &'static str);

const TASKS: [Task; 4] = [
    ("summarize", "learning"),
    ("project_review", "project_review"),
    ("user_profile", "user_profile"),
    ("memory_to_skill", "skills"),
];

pub fn mapping(old: &Json, own: &Settings) -> Mapping {
    let mut mapping = Mapping::default();
    let named = old["llm"]["providers"].as_object().into_iter().flatten();
    let mut servers: Vec<Server> =
        named.filter_map(|(name, server)| Some((name, provider_of(server["type"].as_str()?)?))).collect();
    // We have one server of each kind, so one that a task uses goes first.
    let is_used =
        |name: &str| TASKS.iter().any(|(task, _)| old["plugins"]["claude-code"][task]["provider"] == name);
    servers.sort_by_key(|(name, provider)| (*provider, !is_used(name)));
    servers.dedup_by_key(|(_, provider)| *provider);
    let plain = old["llm"]["provider"].as_str().and_then(provider_of);
    let plain = plain.filter(|provider| servers.iter().all(|(_, taken)| taken != provider));
    let tables = servers.iter().map(|(name, provider)| (format!("llm.providers.{name}"), *provider));
    for (table, provider) in tables.chain(plain.map(|provider| ("llm".into(), provider))) {
        for key in ["base_url", "api_key"] {
            mapping.equivalents.insert(format!("{table}.{key}"), format!("{provider}.{key}"));
        }
        mapping.held_back.push(format!("{table}.type"));
    }
    TASKS.into_iter().for_each(|task| add_task(&mut mapping, old, own, &servers, task));
    mapping
}

fn add_task(mapping: &mut Mapping, old: &Json, own: &Settings, servers: &[Server], (task, table): Task) {
    let settings = &old["plugins"]["claude-code"][task];
    let theirs = |key: &str| format!("plugins.claude-code.{task}.{key}");
    let ours = |key: &str| Key::named(&format!("{table}.{key}")).ok().and_then(|key| key.value_in(own));
    let mut same = vec![("min_interval_hours", "min_interval_hours"), ("min_occurrences", "min_sessions")];
    // Their prompt for a summary would keep our model from proposing entries.
    if task != "summarize" {
        mapping.equivalents.insert(format!("prompts.{task}"), format!("{table}.prompt_file"));
    }
    if settings["enabled"] == true && ours("enabled") == Some(false.into()) {
        mapping.held_back.push(theirs("enabled"));
        mapping.notes.push(format!(
            "{task} calls a model, and stays off until `claude-memory config set {table}.enabled true`."
        ));
    } else {
        same.push(("enabled", "enabled"));
    }
    let name = settings["provider"].as_str().unwrap_or_default();
    if matches!(name, "" | "native") {
        same.push(("model", "model"));
        mapping.held_back.push(theirs("provider"));
    } else if let Some((_, provider)) = servers.iter().find(|(server, _)| *server == name) {
        let models = [&settings["model"], &old["llm"]["providers"][name]["model"]].map(Json::as_str);
        let model = models.into_iter().flatten().find(|model| !model.is_empty()).unwrap_or("its model");
        mapping.held_back.extend(["provider", "model"].map(theirs));
        mapping.held_back.push(format!("llm.providers.{name}.model"));
        let note = format!(
            "{table} goes through Claude Code until you set {table}.provider to {provider} and {table}.model to {model}."
        );
        mapping.notes.extend((ours("provider") != Some((*provider).into())).then(|| memcore::redact(&note)));
    }
    mapping.equivalents.extend(same.into_iter().map(|(old, new)| (theirs(old), format!("{table}.{new}"))));
}

fn provider_of(kind: &str) -> Option<&'static str> {
    match kind {
        "openai" | "openai-compatible" => Some("openai"),
        "anthropic" => Some("anthropic"),
        _ => None,
    }
}
