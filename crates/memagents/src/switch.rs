//! Records since when another agent has been on. What was said in it earlier waits for a backfill.

use std::io;
use std::path::PathBuf;

use memcore::settings::OtherAgent;
use memcore::{Environment, Layout, Settings, Time, files};

/// Returns the time from which an agent that is on has surely been on, and records it. That is the time
/// of the settings file, or `seen_at` if only a variable has it on.
pub fn on_since(agent: OtherAgent, seen_at: Time, layout: &Layout) -> io::Result<Time> {
    let path = path(agent, layout);
    if let Some(since) = files::read_cache(&path) {
        return Ok(since);
    }
    let is_in_file = Settings::read(layout, None, &Environment::default()).history.agents.contains(&agent);
    let saved_at = files::modified(&layout.settings()).filter(|_| is_in_file);
    let since = saved_at.map_or(seen_at, |time| time.min(Environment::default().now()));
    files::replace_cache(&path, &serde_json::to_vec(&since)?)?;
    Ok(since)
}

pub fn record_off(agent: OtherAgent, layout: &Layout) -> io::Result<()> {
    files::remove_if_present(&path(agent, layout))
}

/// Records for each agent whether these settings have it on.
pub fn record_all(settings: &Settings, now: Time, layout: &Layout) -> io::Result<()> {
    [OtherAgent::Codex, OtherAgent::Gemini].into_iter().try_for_each(|agent| {
        match settings.history.agents.contains(&agent) {
            true => on_since(agent, now, layout).map(drop),
            false => record_off(agent, layout),
        }
    })
}

fn path(agent: OtherAgent, layout: &Layout) -> PathBuf {
    layout.agent_homes(agent.name()).with_extension("since")
}
