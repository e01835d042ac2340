//! Whether the user has answered yes to the client's question about trusting a folder.

use std::path::Path;

use serde_json::Value;

use crate::files::TextFile;
use crate::{Environment, git};

/// A yes covers the folders below, but not a repository that is cloned there later.
pub(crate) fn is_trusted(directory: &Path, root: &Path, environment: &Environment) -> bool {
    let state = state(environment);
    let checkout = git::checkout(directory);
    let covering =
        directory.ancestors().take_while(|folder| checkout.is_none_or(|top| folder.starts_with(top)));
    let mut names = covering.chain([root]).filter_map(Path::to_str);
    names.any(|name| state["projects"][name]["hasTrustDialogAccepted"] == true)
}

/// The client's record of what the user has answered. It is null if it cannot be read.
pub(crate) fn state(environment: &Environment) -> Value {
    let folder = environment.path("CLAUDE_CONFIG_DIR").or_else(|| environment.path("HOME"));
    let text = folder.and_then(|folder| TextFile::read_text(&folder.join(".claude.json")).ok());
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}
