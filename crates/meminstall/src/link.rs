//! The link that puts `claude-memory` in the user's own shell. The plugin itself never uses it.

use std::path::{Path, PathBuf};

use memcore::{Environment, files, program};
use serde::Serialize;

use crate::{Error, NAME, Result, is_plugin, own_plugin};

const COMMAND: &str = "claude-memory";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    InPlace,
    Missing,
    /// It leads to another copy of the plugin, or to one that is gone.
    Stale,
    /// Another program has the name.
    Taken,
}

#[derive(Debug, Serialize)]
pub struct Link {
    pub path: PathBuf,
    pub state: LinkState,
    pub is_on_path: bool,
    /// Another program of this name, which the shell finds first.
    pub shadowed_by: Option<PathBuf>,
    /// Where ours leads, by a name that outlasts an update.
    pub target: Option<PathBuf>,
}

impl Link {
    /// `plugin` is the folder that the client runs; by default, the one that this program is in.
    pub fn inspect(plugin: Option<&Path>, environment: &Environment) -> Result<Self> {
        let folder = environment.path("HOME").ok_or(memcore::Error::NoHome)?.join(".local/bin");
        let path = folder.join(COMMAND);
        let root = plugin.map(Path::to_owned).or_else(|| own_plugin(environment));
        let target = root.map(|root| lasting_name(root, environment).join("bin").join(COMMAND));
        let state = if path.symlink_metadata().is_err() {
            LinkState::Missing
        } else if target.as_ref().is_some_and(|target| is_same(target, &path)) {
            LinkState::InPlace
        } else if path.read_link().is_ok_and(|target| is_ours(&target)) {
            LinkState::Stale
        } else {
            LinkState::Taken
        };
        let is_on_path =
            std::env::split_paths(&environment.path("PATH").unwrap_or_default()).any(|entry| entry == folder);
        let shadowed_by =
            program::on_path(COMMAND, environment).filter(|first| *first != path && !is_ours(first));
        Ok(Self { path, state, is_on_path, shadowed_by, target })
    }

    pub fn create(&self) -> Result<()> {
        if self.state == LinkState::Taken {
            let path = self.path.display();
            return Err(Error::Refused(format!(
                "{path} is another program and was left alone. Move it away first."
            )));
        }
        let outside = "this claude-memory is outside its plugin. Run /memory-setup in Claude Code instead.";
        let target = self.target.as_ref().ok_or_else(|| Error::Refused(outside.into()))?;
        self.path.parent().map(fs_err::create_dir_all).transpose()?;
        files::remove_if_present(&self.path)?;
        Ok(memcore::platform::symlink(target, &self.path)?)
    }

    /// Returns whether there was a link of ours.
    pub(super) fn remove(&self) -> Result<bool> {
        let is_ours = self.path.read_link().is_ok_and(|target| is_ours(&target));
        if is_ours {
            files::remove_if_present(&self.path)?;
        }
        Ok(is_ours)
    }
}

/// The client's copy has the version in its path, so the launcher keeps a link that follows updates.
fn lasting_name(root: PathBuf, environment: &Environment) -> PathBuf {
    let Some(data) = environment.path("MEMCORE_PLUGIN_DATA") else { return root };
    let is_copy = root.ancestors().any(|folder| folder.ends_with("plugins/cache"));
    Some(data.join("plugin")).filter(|link| is_copy && is_same(link, &root)).unwrap_or(root)
}

/// By its place, too, since the plugin that it led to may be gone.
fn is_ours(command: &Path) -> bool {
    let Some(root) = command.ancestors().nth(2).filter(|_| command.ends_with("bin/claude-memory")) else {
        return false;
    };
    let holder = root.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    is_plugin(root) || root.ends_with("plugin") && holder.split('-').next() == Some(NAME)
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
