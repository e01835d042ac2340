//! Manages the link that puts `claude-memory` in the user's own shell. The plugin itself never uses it.
//!
//! On Windows a link needs special rights. There the command in the plugin stands for it, and its folder goes on the PATH.

use std::path::{Path, PathBuf};

use memcore::{Environment, files, platform, program};
use serde::Serialize;
use serde_json::Value;

use crate::client::{self, NAME};
use crate::{Error, Result};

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
    /// Looks at the link. `plugin` is the folder that the client runs; by default, this program's.
    pub(crate) fn inspect(plugin: Option<&Path>, environment: &Environment) -> Result<Self> {
        let command = platform::program_file("bin/claude-memory");
        let root = plugin.map(Path::to_owned).or_else(|| own_plugin(environment));
        let target = root.map(|root| files::under(&stable_path(root), &command));
        let path = match &target {
            Some(target) if !platform::HAS_SYMLINKS => target.clone(),
            _ => files::under(&environment.home().ok_or(memcore::Error::NoHome)?.join(".local"), &command),
        };
        let state = if path.symlink_metadata().is_err() {
            LinkState::Missing
        } else if target.as_ref().is_some_and(|target| is_same_file(target, &path)) {
            LinkState::InPlace
        } else if path.read_link().is_ok_and(|target| is_our_command(&target)) {
            LinkState::Stale
        } else {
            LinkState::Taken
        };
        let is_on_path = std::env::split_paths(&environment.path("PATH").unwrap_or_default())
            .any(|entry| Some(&*entry) == path.parent());
        let shadowed_by =
            program::on_path(COMMAND, environment).filter(|first| *first != path && !is_our_command(first));
        Ok(Self { path, state, is_on_path, shadowed_by, target })
    }

    pub(crate) fn create(&self) -> Result<()> {
        if self.state == LinkState::Taken {
            let cause = format!("{} is another program and was left alone", self.path.display());
            return Err(Error::new(cause, "Move it away first."));
        }
        let fix = "Type `/memory-setup link` in Claude Code instead.";
        let outside = || Error::new("this claude-memory is outside its plugin", fix);
        let target = self.target.as_ref().ok_or_else(outside)?;
        if !platform::HAS_SYMLINKS {
            let gone = || Error::new(format!("{} is missing", target.display()), "Install memcore again.");
            return target.is_file().then_some(()).ok_or_else(gone);
        }
        self.path.parent().map(fs_err::create_dir_all).transpose()?;
        replace_link(&self.path, target)
    }

    /// Removes the link if it is ours, and returns whether it was.
    pub(crate) fn remove(&self) -> Result<bool> {
        let is_our_command = self.path.read_link().is_ok_and(|target| is_our_command(&target));
        if is_our_command {
            files::remove_if_present(&self.path)?;
        }
        Ok(is_our_command)
    }
}

/// Makes or replaces a link. It uses a rename, so that the command is never missing.
pub fn replace_link(link: &Path, target: &Path) -> Result<()> {
    let sibling = link.with_file_name(".claude-memory.new");
    files::remove_if_present(&sibling)?;
    memcore::platform::symlink(target, &sibling)?;
    Ok(fs_err::rename(&sibling, link)?)
}

/// Finds the plugin that this program belongs to. A binary that was copied out of it has none.
pub fn own_plugin(environment: &Environment) -> Option<PathBuf> {
    let start = environment.path("MEMCORE_PLUGIN_ROOT").or_else(|| std::env::current_exe().ok())?;
    // As far up as from a checkout's target/release.
    files::real_path(&start).ok()?.ancestors().take(4).find(|folder| is_plugin(folder)).map(Path::to_owned)
}

pub fn is_plugin(folder: &Path) -> bool {
    files::read_cache::<Value>(&folder.join(".claude-plugin/plugin.json"))["name"] == NAME
}

/// Tells whether this program is in a folder for one version: behind the launcher, or in the client's copy.
pub fn moves_with_updates(environment: &Environment) -> bool {
    environment.path("MEMCORE_PLUGIN_ROOT").is_some()
        || own_plugin(environment).is_some_and(|root| client::data_of_copy(&root).is_some())
}

/// Prefers the launcher's link, which follows updates, to the client's copy, which has a version in its path.
fn stable_path(root: PathBuf) -> PathBuf {
    let link = client::data_of_copy(&root).map(|data| data.join("plugin"));
    link.filter(|link| is_same_file(link, &root)).unwrap_or(root)
}

/// Recognises our command by its plugin, or by its path if that plugin is gone.
fn is_our_command(command: &Path) -> bool {
    let Some(root) =
        command.ancestors().nth(2).filter(|_| command.ends_with(platform::program_file("bin/claude-memory")))
    else {
        return false;
    };
    let holder = root.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    is_plugin(root) || root.ends_with("plugin") && holder.split('-').next() == Some(NAME)
}

/// Tells whether two paths lead to one existing file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    files::real_path(one).is_ok_and(|one| files::real_path(other).is_ok_and(|other| one == other))
}
