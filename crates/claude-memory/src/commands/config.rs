//! Runs `config`.

use anyhow::{Result, anyhow, ensure};
use memcore::Settings;
use memcore::settings::{KEYS, Key, Source, Value};
use meminstall::config;
use serde_json::json;

use crate::app::App;
use crate::cli::ConfigAction;
use crate::exit::ensure_none;
use crate::output::{FAINT, STRONG, hint, paint, printable, warn};

/// The settings that decide what memcore spends, keeps and tells Claude.
const MAIN_SETTINGS: [&str; 10] = [
    "learning.enabled",
    "learning.review",
    "learning.model",
    "spend.usd_per_day",
    "session_start.max_tokens",
    "recall.enabled",
    "rules.enabled",
    "semantic.enabled",
    "history.enabled",
    "privacy.excluded_projects",
];

pub fn run(app: &App, action: ConfigAction) -> Result<()> {
    match action {
        ConfigAction::List { all } => list(app, all),
        ConfigAction::Get { key } => {
            let (key, settings) = (Key::named(&key).map_err(|cause| anyhow!(cause))?, app.settings()?);
            settings.problems.iter().for_each(|problem| warn(&problem.message));
            let plain = |value: Value| value.as_str().map_or_else(|| printable(&value), printable);
            app.print(describe(key, &settings), [shown(key, &settings).map(plain).unwrap_or_default()])
        }
        ConfigAction::Set { key, value, target } => {
            let key = Key::named(&key).map_err(|cause| anyhow!(cause))?;
            change(app, key, Some(key.parse(&value).map_err(|cause| anyhow!(cause))?), target.local)
        }
        ConfigAction::Unset { key, target } => match Key::named(&key) {
            Ok(key) => change(app, key, None, target.local),
            // A mistyped key that is in the file can be taken out too.
            Err(cause) => {
                ensure!(config::edit(&config::path(&app.memory()?, target.local)?, &key, None)?, cause);
                app.print(json!({"key": key}), [format!("Removed {key}.")])
            }
        },
    }
}

fn list(app: &App, all: bool) -> Result<()> {
    let settings = app.settings()?;
    let problems: Vec<&String> = settings.problems.iter().map(|problem| &problem.message).collect();
    let described: Vec<_> = KEYS.iter().map(|key| describe(key, &settings)).collect();
    let lines = if all { KEYS.iter().map(|key| line(key, &settings)).collect() } else { overview(&settings) };
    app.print(json!({"settings": described, "problems": problems}), lines)?;
    ensure_none(problems)
}

/// Lists the settings that were changed, and then the other main ones with their descriptions.
fn overview(settings: &Settings) -> Vec<String> {
    let is_changed = |key: &&Key| settings.source_of(key) != Source::Default;
    let mut lines: Vec<String> = KEYS.iter().filter(is_changed).map(|key| line(key, settings)).collect();
    let heading = if lines.is_empty() { "# You have changed no settings." } else { "# Changed" };
    lines.insert(0, paint(STRONG, heading));
    lines.push(paint(STRONG, "\n# Main settings, at their defaults"));
    let main = MAIN_SETTINGS.iter().filter_map(|name| Key::named(name).ok()).filter(|key| !is_changed(key));
    lines.extend(main.map(|key| {
        let first_sentence = key.description().split(". ").next().unwrap_or_default();
        format!("{:<32} {}", printable(assignment(key, settings)), hint(format!("# {first_sentence}")))
    }));
    lines.push(hint("\n# `claude-memory config set KEY VALUE` changes one, and --all lists every setting."));
    lines
}

fn change(app: &App, key: &Key, value: Option<Value>, local: bool) -> Result<()> {
    let path = config::set(&app.memory()?, local, key, value.as_ref())?;
    let settings = app.settings()?;
    if value.is_some() && key.value_in(&settings) != value {
        warn(format!("saved in {}, but the {} overrides it here.", path.display(), settings.source_of(key)));
    }
    settings.problems.iter().for_each(|problem| warn(&problem.message));
    membrief::budget_notice(&settings).into_iter().for_each(warn);
    settings.unencrypted_addresses().iter().for_each(warn);
    app.print(describe(key, &settings), [line(key, &settings)])
}

fn shown(key: &Key, settings: &Settings) -> Option<Value> {
    key.value_in(settings).map(|value| key.shown(&value))
}

fn describe(key: &Key, settings: &Settings) -> serde_json::Value {
    let source = settings.source_of(key);
    json!({
        "key": key.name, "value": shown(key, settings), "source": source.kind(),
        "file": source.path(), "description": key.description(),
    })
}

fn assignment(key: &Key, settings: &Settings) -> String {
    format!("{} = {}", key.name, shown(key, settings).map_or("(not set)".into(), |value| value.to_string()))
}

fn line(key: &Key, settings: &Settings) -> String {
    let source = settings.source_of(key);
    let padded = format!("{:<50}", assignment(key, settings));
    let setting = if source == Source::Default { printable(padded) } else { paint(STRONG, padded) };
    format!("{setting} {}", paint(FAINT, format!("# {source}")))
}
