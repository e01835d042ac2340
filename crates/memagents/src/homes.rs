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

/// Returns what must precede a command so that the agent finds this transcript, such as `CODEX_HOME=/codex `.
pub(crate) fn variable_for(agent: OtherAgent, transcript: &Path, layout: &Layout) -> String {
    let has_it = |home: &PathBuf| {
        match agent {
            OtherAgent::Codex => {
                real_inside(transcript, &["sessions", "archived_sessions"].map(|name| home.join(name)))
            }
            OtherAgent::Gemini => real_inside(transcript, &[home.join("tmp")]),
        }
        .is_some()
    };
    let home = all(agent, layout).into_iter().find(has_it).filter(|home| home != current(agent, layout));
    let assignment = home.and_then(|home| {
        let (name, folder) = match agent {
            OtherAgent::Codex => ("CODEX_HOME", &*home),
            OtherAgent::Gemini => ("GEMINI_CLI_HOME", home.parent()?),
        };
        Some(format!("{name}={} ", shlex::try_quote(&files::slashed(folder.to_str()?.as_ref())).ok()?))
    });
    assignment.unwrap_or_default()
}

/// Resolves the links in a path, which need not exist yet. Fails unless it is in one of the agent's folders.
pub(crate) fn inside(path: &Path, folders: &[PathBuf], agent: Option<OtherAgent>) -> Result<PathBuf> {
    real_inside(path, folders).ok_or_else(|| {
        let config = folders.first().cloned().unwrap_or_default();
        let (agent, fix) = match agent {
            None => ("Claude Code", ""),
            Some(OtherAgent::Codex) => {
                ("Codex", " Set CODEX_HOME, and run `claude-memory setup --agent codex`.")
            }
            Some(OtherAgent::Gemini) => {
                ("Gemini CLI", " Set GEMINI_CLI_HOME, and run `claude-memory setup --agent gemini`.")
            }
        };
        Error::ForeignTranscript { path: path.to_owned(), config, agent, fix }
    })
}

fn real_inside(path: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    resolve(path)
        .filter(|real| folders.iter().filter_map(|home| resolve(home)).any(|home| real.starts_with(home)))
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let (existing, real) =
        path.ancestors().find_map(|folder| Some((folder, files::real_path(folder).ok()?)))?;
    let missing = path.strip_prefix(existing).ok()?.components();
    let plain = missing.clone().all(|part| matches!(part, Component::Normal(_)));
    plain.then(|| real.components().chain(missing).collect())
}
