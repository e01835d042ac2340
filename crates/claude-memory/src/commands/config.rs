//! Runs `config`.

use anyhow::{Result, anyhow, ensure};
use memcore::Settings;
use memcore::settings::{KEYS, Key, Source, Value};
use meminstall::config;
use serde_json::json;

use crate::app::App;
use crate::cli::ConfigAction;
use crate::exit::ensure_none;
use crate::output::{FAINT, STRONG, paint, printable, warn};

pub fn run(app: &App, action: ConfigAction) -> Result<()> {
    match action {
        ConfigAction::List => {
            let settings = app.settings()?;
            let problems: Vec<&String> = settings.problems.iter().map(|problem| &problem.message).collect();
            let all: Vec<_> = KEYS.iter().map(|key| describe(key, &settings)).collect();
            let lines = KEYS.iter().map(|key| line(key, &settings));
            app.print(json!({"settings": all, "problems": problems}), lines)?;
            ensure_none(problems)
        }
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
        "file": source.path(), "description": key.description,
    })
}

fn line(key: &Key, settings: &Settings) -> String {
    let source = settings.source_of(key);
    let value = shown(key, settings).map_or("(not set)".into(), |value| value.to_string());
    let padded = format!("{:<50}", format!("{} = {value}", key.name));
    let setting = if source == Source::Default { printable(padded) } else { paint(STRONG, padded) };
    format!("{setting} {}", paint(FAINT, format!("# {source}")))
}
