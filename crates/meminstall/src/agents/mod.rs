//! Connects Codex and Gemini CLI to memcore, and takes out what that added to their files.

pub(crate) mod codex;
mod gemini;
mod programs;

use std::path::{Path, PathBuf};

use memagents::homes;
use memcore::settings::{OtherAgent, Provider, Value};
use memcore::{Environment, Layout, Settings};
use memmodel::Task;
use serde::Serialize;

use crate::{Result, config};
use programs::Programs;

pub const ALL: [OtherAgent; 2] = [OtherAgent::Codex, OtherAgent::Gemini];

#[derive(Serialize)]
pub struct Status {
    pub agent: OtherAgent,
    /// Whether it is in `history.agents`.
    pub is_on: bool,
    /// The agent's file for our hooks or our MCP server.
    pub file: PathBuf,
    pub is_installed: bool,
    /// The programs of ours that the file names.
    #[serde(skip)]
    pub(crate) programs: Vec<PathBuf>,
}

impl Status {
    pub(crate) fn of(agent: OtherAgent, home: &Path, settings: &Settings) -> Result<Self> {
        let file = file_in(agent, home);
        let programs = match agent {
            OtherAgent::Codex => codex::programs(&file),
            OtherAgent::Gemini => gemini::programs(&file),
        }?;
        let is_on = settings.history.agents.contains(&agent);
        Ok(Self { agent, is_on, file, is_installed: !programs.is_empty(), programs })
    }
}

/// Says what we add to the agent's file.
pub fn addition(agent: OtherAgent) -> &'static str {
    match agent {
        OtherAgent::Codex => "hooks",
        OtherAgent::Gemini => "MCP server",
    }
}

/// Names the model that learns from sessions, or returns `None` if learning is off.
pub fn learning_model(layout: &Layout, environment: &Environment) -> Option<String> {
    let settings = Settings::read(layout, None, environment);
    let way = match Task::Learn.provider(&settings) {
        Provider::Client => "Claude Code's login",
        Provider::Anthropic => "the provider anthropic",
        Provider::OpenAi => "the provider openai",
    };
    settings.learning.enabled.then(|| format!("{}, through {way}", Task::Learn.model(&settings)))
}

/// Edits the agent's file, and then adds the agent to `history.agents`. `plugin` is the folder that Claude Code runs.
pub(crate) fn connect(
    agent: OtherAgent,
    plugin: Option<&Path>,
    layout: &Layout,
    environment: &Environment,
) -> Result<()> {
    // A broken settings file would hide the agents that are listed already.
    let mut agents = Settings::load(layout, None, &Environment::default())?.history.agents;
    let programs = Programs::find(plugin, layout, environment)?;
    let file = file_in(agent, homes::current(agent, layout));
    match agent {
        OtherAgent::Codex => codex::install(file, &programs),
        OtherAgent::Gemini => gemini::install(file, &programs),
    }?;
    homes::record(agent, layout)?;
    if !agents.contains(&agent) {
        agents.push(agent);
        let names = Value::Array(agents.iter().map(|agent| agent.name().into()).collect());
        config::noting_agents(layout, || config::edit(&layout.settings(), "history.agents", Some(&names)))?;
    }
    Ok(())
}

/// Takes ours out of every agent's file, and describes each removal.
pub(crate) fn disconnect_all(layout: &Layout) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    for agent in ALL {
        for file in homes::all(agent, layout).iter().map(|home| file_in(agent, home)) {
            let was_there = match agent {
                OtherAgent::Codex => codex::remove(&file),
                OtherAgent::Gemini => gemini::remove(&file),
            }?;
            removed.extend(was_there.then(|| format!("the {} in {}", addition(agent), file.display())));
        }
    }
    Ok(removed)
}

fn file_in(agent: OtherAgent, home: &Path) -> PathBuf {
    home.join(match agent {
        OtherAgent::Codex => memagents::codex::HOOKS_FILE,
        OtherAgent::Gemini => "settings.json",
    })
}
