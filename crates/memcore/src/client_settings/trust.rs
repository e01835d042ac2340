//! Reads what the user has answered to the client's questions.

use std::path::Path;

use serde_json::Value;

use crate::files::TextFile;
use crate::{Environment, git, platform};

/// Tells whether the user trusts a folder. Trust covers subfolders, but not a repository cloned there later.
pub fn is_trusted(directory: &Path, root: &Path, environment: &Environment) -> bool {
    let state = state(environment);
    let checkout = git::checkout(directory);
    let covering =
        directory.ancestors().take_while(|folder| checkout.is_none_or(|top| folder.starts_with(top)));
    let projects = state["projects"].as_object().into_iter().flatten();
    let trusted = Vec::from_iter(projects.filter(|(_, answers)| answers["hasTrustDialogAccepted"] == true));
    // Compared as paths, since on Windows the client writes `C:\a` as `C:/a` or `c:/a`.
    covering.chain([root]).filter(|folder| folder.to_str().is_some()).any(|folder| {
        let folder = platform::client_spelling(folder);
        trusted.iter().any(|(name, _)| Path::new(name) == Path::new(&*folder))
    })
}

/// Reads the client's record of what the user has answered. It is null if it cannot be read.
pub fn state(environment: &Environment) -> Value {
    let folder = environment.path("CLAUDE_CONFIG_DIR").or_else(|| environment.home());
    let text = folder.and_then(|folder| TextFile::read_text(&folder.join(".claude.json")).ok());
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn a_folder_is_trusted_under_the_name_that_the_client_gives_it() {
        let scratch = tempfile::tempdir().unwrap();
        let [shop, blog] = ["cafe\u{301}", "blog"].map(|name| scratch.path().join(name));
        let mut name = files::slashed(platform::client_spelling(&shop).as_ref().as_ref());
        // VS Code writes the drive's letter so.
        name[..1].make_ascii_lowercase();
        let state = serde_json::json!({"projects": {name: {"hasTrustDialogAccepted": true}}});
        std::fs::write(scratch.path().join(".claude.json"), state.to_string()).unwrap();
        let environment = Environment::from_iter([(platform::HOME_VARIABLE, scratch.path())]);
        assert_eq!([shop, blog].map(|folder| is_trusted(&folder, &folder, &environment)), [true, false]);
    }
}
