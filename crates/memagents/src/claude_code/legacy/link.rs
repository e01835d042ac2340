//! Finds the `claude-memory` link that cc-simple-memory put on the PATH.

use std::path::{Path, PathBuf};

use memcore::files::TextFile;
use memcore::{Environment, Layout};
use serde_json::Value;

use super::Tool;

const NAME: &str = "claude-memory";

/// Lists the link that cc-simple-memory recorded, unless it is now ours, and its links in the usual places.
pub fn old_links(layout: &Layout, environment: &Environment) -> Vec<PathBuf> {
    let recorded = recorded_link(layout, environment);
    let usual = ["~/.local/bin", "~/bin"].map(|folder| environment.expand_home(folder).join(NAME));
    let mut links: Vec<PathBuf> = recorded.iter().cloned().chain(usual).collect();
    links.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    links.dedup();
    links.retain(|link| {
        let Ok(target) = link.read_link() else { return false };
        let names_it =
            target.iter().any(|part| part.to_string_lossy().starts_with(Tool::SimpleMemory.name()));
        link.is_absolute() && !is_ours(link, &target) && (names_it || recorded.as_ref() == Some(link))
    });
    links
}

fn recorded_link(layout: &Layout, environment: &Environment) -> Option<PathBuf> {
    let state = TextFile::read_text(&layout.config().join("cc-simple-memory-state.json")).ok()?;
    let state: Value = serde_json::from_str(&state).ok()?;
    Some(environment.expand_home(state["symlink"].as_str()?)).filter(|link| link.ends_with(NAME))
}

/// Tells whether a link leads to our command, which always has our hooks beside it.
fn is_ours(link: &Path, target: &Path) -> bool {
    let mut places =
        [link.with_file_name("").join(target)].into_iter().chain(memcore::files::real_path(link));
    target.iter().any(|part| part == "memcore")
        || places.any(|place| place.with_file_name("recharge-inject").exists())
}
