//! Whether the user has answered yes to the client's question about trusting a folder.

use std::path::Path;

use serde_json::Value;

use crate::files::TextFile;
use crate::{Environment, git};

/// A yes covers the folders below, but not a repository that is cloned there later.
pub(crate) fn is_trusted(directory: &Path, root: &Path, environment: &Environment) -> bool {
    let state = environment.path("CLAUDE_CONFIG_DIR").or_else(|| environment.path("HOME"));
    let text = state.and_then(|folder| TextFile::read_text(&folder.join(".claude.json")).ok());
    let state: Value = serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();
    let checkout = git::checkout(directory);
    let covering =
        directory.ancestors().take_while(|folder| checkout.is_none_or(|top| folder.starts_with(top)));
    let mut names = covering.chain([root]).filter_map(Path::to_str);
    names.any(|name| state["projects"][name]["hasTrustDialogAccepted"] == true)
}
