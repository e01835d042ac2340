pub mod file;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, Subcommand};
use membrief::budget_notice;
use memcore::Settings;
use memcore::settings::{KEYS, Key, Source, Value, project_file};
use serde_json::json;

use crate::app::App;
use crate::output::{FAINT, STRONG, paint, printable, warn};

#[derive(Args)]
pub struct Config {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show every value and where it came from
    List,
    /// Print one value
    Get {
        /// Such as session_start.max_tokens
        key: String,
    },
    /// Change one value. The file's comments are kept
    Set {
        /// Such as session_start.max_tokens, or preset
        key: String,
        /// Text needs no quotes, and a list is separated by commas
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        target: Target,
    },
    /// Take one value out of the file, so that its default holds again
    Unset {
        /// Such as session_start.max_tokens
        key: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Args)]
struct Target {
    /// In the project's .claude/memcore.toml instead of your own config.toml
    #[arg(long)]
    local: bool,
}

impl Config {
    pub fn run(self, app: &App) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => list(app),
            Action::Get { key } => {
                let (key, settings) = (named(&key)?, app.settings()?);
                settings.problems.iter().for_each(|problem| warn(&problem.message));
                let plain = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                app.print(&describe(key, &settings), |_| {
                    vec![printable(&shown(key, &settings).map(plain).unwrap_or_default())]
                })
            }
            Action::Set { key, value, target } => {
                let key = named(&key)?;
                change(app, key, Some(key.parse(&value).map_err(|cause| anyhow!(cause))?), &target)
            }
            Action::Unset { key, target } => match Key::named(&key) {
                Ok(key) => change(app, key, None, &target),
                // A mistyped key that is in the file can be taken out too.
                Err(cause) => {
                    ensure!(file::edit(&target.path(app)?, &key, None)?, cause);
                    app.print(&json!({"key": key}), |_| vec![format!("Removed {key}.")])
                }
            },
        }
    }
}

impl Target {
    fn path(&self, app: &App) -> Result<PathBuf> {
        if !self.local {
            return Ok(app.layout.settings());
        }
        let project = app.project()?;
        let path = project_file(project.checkout());
        project.ensure_confined(&path)?;
        Ok(path)
    }
}

fn list(app: &App) -> Result<()> {
    let settings = app.settings()?;
    let problems: Vec<&str> = settings.problems.iter().map(|problem| problem.message.as_str()).collect();
    let all: Vec<_> = KEYS.iter().map(|key| describe(key, &settings)).collect();
    app.print(&json!({"settings": all, "problems": problems}), |_| {
        KEYS.iter().map(|key| line(key, &settings)).collect()
    })?;
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(())
}

fn change(app: &App, key: &Key, value: Option<Value>, target: &Target) -> Result<()> {
    let path = target.path(app)?;
    let own = app.own_settings();
    let is_allowed = |value: &Value| !target.local || key.project_may_set(key.value_in(&own).as_ref(), value);
    ensure!(
        value.as_ref().is_none_or(is_allowed),
        "a project's file may only tune ranking and size, lower a cap or switch something off. Set {} without --local.",
        key.name
    );
    file::edit(&path, key.name, value.as_ref())?;
    if key.name.starts_with("service.") && app.layout.database().exists() {
        app.memory()?.follow_settings()?;
    }
    let settings = app.settings()?;
    if value.is_some() && key.value_in(&settings) != value {
        warn(&format!("saved in {}, but the {} overrides it here.", path.display(), settings.source_of(key)));
    }
    settings
        .problems
        .iter()
        .map(|problem| problem.message.clone())
        .chain(budget_notice(&settings))
        .chain(settings.plain_http_warnings())
        .for_each(|message| warn(&message));
    app.print(&describe(key, &settings), |_| vec![line(key, &settings)])
}

fn named(name: &str) -> Result<&'static Key> {
    Key::named(name).map_err(|cause| anyhow!(cause))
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
    let setting = if source == Source::Default { printable(&padded) } else { paint(STRONG, padded) };
    format!("{setting} {}", paint(FAINT, format!("# {source}")))
}
