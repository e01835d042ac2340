//! What memcore adds to a machine, and how each part is taken back.

use std::path::{Path, PathBuf};

use memcore::Environment;
use serde_json::Value;

pub(crate) const NAME: &str = "memcore";

/// The plugin that this program belongs to. `None` for a binary that was copied out of it.
pub fn own_plugin(environment: &Environment) -> Option<PathBuf> {
    let start = environment.path("MEMCORE_PLUGIN_ROOT").or_else(|| std::env::current_exe().ok())?;
    // As far up as from a checkout's target/release.
    start.canonicalize().ok()?.ancestors().take(4).find(|folder| is_plugin(folder)).map(Path::to_owned)
}

pub(crate) fn is_plugin(folder: &Path) -> bool {
    let manifest = fs_err::read(folder.join(".claude-plugin/plugin.json")).unwrap_or_default();
    serde_json::from_slice::<Value>(&manifest).is_ok_and(|manifest| manifest["name"] == NAME)
}
