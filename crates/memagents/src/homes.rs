//! Knows the folders in which agents keep their files, and keeps transcripts inside them.

use std::path::{Component, Path, PathBuf};

use memcore::settings::OtherAgent;
use memcore::{Layout, files};

use crate::{Error, Result};

/// Returns the agent's folder as this process's variables choose it.
pub fn current(agent: OtherAgent, layout: &Layout) -> &Path {
    match agent {
        OtherAgent::Codex => layout.codex(),
        OtherAgent::Gemini => layout.gemini(),
    }
}

/// Lists that folder and those that were set up. The worker may lack the variable that chose one.
pub fn all(agent: OtherAgent, layout: &Layout) -> Vec<PathBuf> {
    let current = current(agent, layout);
    let others = recorded(agent, layout).into_iter().filter(|home| resolve(home) != resolve(current));
    [current.to_owned()].into_iter().chain(others).collect()
}

/// Lists the folders that were set up.
pub fn recorded(agent: OtherAgent, layout: &Layout) -> Vec<PathBuf> {
    files::read_cache(&layout.agent_homes(agent.name()))
}

/// Records that the current folder was set up.
pub fn record(agent: OtherAgent, layout: &Layout) -> std::io::Result<()> {
    let (mut homes, current) = (recorded(agent, layout), current(agent, layout).to_owned());
    if homes.contains(&current) {
        return Ok(());
    }
    homes.push(current);
    files::replace_cache(&layout.agent_homes(agent.name()), &serde_json::to_vec(&homes)?)
}

/// Resolves the links in a path, which need not exist yet. Fails unless it is in one of the agent's folders.
pub(crate) fn inside(path: &Path, folders: &[PathBuf], agent: &'static str) -> Result<PathBuf> {
    let is_inside =
        |real: &PathBuf| folders.iter().filter_map(|home| resolve(home)).any(|home| real.starts_with(home));
    let foreign = || {
        let config = folders.first().cloned().unwrap_or_default();
        Error::ForeignTranscript { path: path.to_owned(), config, agent }
    };
    resolve(path).filter(is_inside).ok_or_else(foreign)
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let (existing, real) = path.ancestors().find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
    let missing = path.strip_prefix(existing).ok()?.components();
    let plain = missing.clone().all(|part| matches!(part, Component::Normal(_)));
    plain.then(|| real.components().chain(missing).collect())
}
