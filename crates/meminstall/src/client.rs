//! Runs the client's own commands, none of which calls a model. Only the client edits its plugin files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use memcore::program::{self, Ended};
use memcore::{Environment, Layout, redact, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// The name of our plugin, and of its marketplace.
pub const NAME: &str = "memcore";
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_CAUSE_CHARS: usize = 200;

pub struct Client(PathBuf);

/// One installation of our plugin.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plugin {
    pub id: String,
    scope: String,
    pub enabled: bool,
    install_path: PathBuf,
    read_from_folder: Option<PathBuf>,
    project_path: Option<PathBuf>,
}

impl Plugin {
    /// Returns the folder that it runs from. One that was installed from a folder does not use the client's copy.
    pub fn root(&self) -> &Path {
        self.read_from_folder.as_ref().unwrap_or(&self.install_path)
    }

    /// Returns the folder that its hooks get as `CLAUDE_PLUGIN_DATA`.
    pub fn data(&self, layout: &Layout) -> PathBuf {
        data_folder(&layout.config().join("plugins"), &self.id)
    }
}

/// Returns the data folder of the plugin in `root`, if that is the client's copy in `cache/MARKETPLACE/memcore/VERSION`.
pub fn data_of_copy(root: &Path) -> Option<PathBuf> {
    let marketplace = root.parent().filter(|plugin| plugin.ends_with(NAME))?.parent()?;
    let plugins = marketplace.parent().filter(|cache| cache.ends_with("cache"))?.parent()?;
    Some(data_folder(plugins, &format!("{NAME}@{}", marketplace.file_name()?.to_str()?)))
}

fn data_folder(plugins: &Path, id: &str) -> PathBuf {
    let is_odd = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    plugins.join("data").join(id.replace(is_odd, "-"))
}

impl Client {
    pub fn find(environment: &Environment) -> Result<Self> {
        memmodel::find_client(environment).map(Self).ok_or_else(|| cannot_run("it was not found"))
    }

    /// Returns the login as a hook finds it.
    pub fn login<T: DeserializeOwned>(&self) -> Result<T> {
        let arguments = ["auth", "status"];
        // It exits with 1 when nobody is logged in.
        parse(&arguments, &self.run(&arguments, None)?.output)
    }

    /// Lists the installations of our plugin.
    pub fn plugins(&self) -> Result<Vec<Plugin>> {
        let arguments = ["plugin", "list", "--json"];
        let plugins: Vec<Value> = parse(&arguments, &self.output(&arguments, None)?)?;
        let is_ours = |id: &str| id.split('@').next() == Some(NAME);
        let ours = plugins.into_iter().filter(|plugin| plugin["id"].as_str().is_some_and(is_ours));
        ours.map(|plugin| parse(&arguments, &plugin.to_string())).collect()
    }

    pub fn uninstall(&self, plugin: &Plugin) -> Result<()> {
        let project = plugin.project_path.as_deref().filter(|folder| folder.is_dir());
        self.output(&["plugin", "uninstall", &plugin.id, "--scope", &plugin.scope], project).map(drop)
    }

    /// Removes our marketplace, and returns whether it was there. Any other has more plugins, and stays.
    pub fn remove_marketplace(&self) -> Result<bool> {
        let arguments = ["plugin", "marketplace", "list", "--json"];
        let known: Vec<Value> = parse(&arguments, &self.output(&arguments, None)?)?;
        let is_known = known.iter().any(|marketplace| marketplace["name"] == NAME);
        if is_known {
            self.output(&["plugin", "marketplace", "remove", NAME], None)?;
        }
        Ok(is_known)
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub fn output(&self, arguments: &[&str], folder: Option<&Path>) -> Result<String> {
        let Ended { succeeded, output, errors } = self.run(arguments, folder)?;
        if succeeded { Ok(output) } else { Err(failed(arguments, &(errors + &output))) }
    }

    fn run(&self, arguments: &[&str], folder: Option<&Path>) -> Result<Ended> {
        let mut command = Command::new(&self.0);
        // The client keeps this login from its hooks, and so from the worker.
        command.args(arguments).env_remove("CLAUDE_CODE_OAUTH_TOKEN");
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        program::run(&mut command, b"", &std::env::temp_dir(), TIMEOUT)
            .map_err(|error| cannot_run(&format!("{}: {error}", self.0.display())))
    }
}

fn parse<T: DeserializeOwned>(arguments: &[&str], json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|_| failed(arguments, "its answer is not the JSON that memcore knows"))
}

fn cannot_run(cause: &str) -> Error {
    let fix = "Put `claude` on your PATH, or set CLAUDE_BIN to it.";
    Error::new(format!("cannot run Claude Code ({cause})"), fix)
}

fn failed(arguments: &[&str], cause: &str) -> Error {
    let cause = if cause.trim().is_empty() { "it gave no reason" } else { cause };
    let (command, cause) = (arguments.join(" "), text::short_line(&redact(cause), MAX_CAUSE_CHARS));
    Error::new(format!("`claude {command}` failed ({cause})"), "Fix that, or run `claude update`.")
}
