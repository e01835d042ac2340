//! The client's own commands, none of which calls a model. Its plugin files are left to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use memcore::program::{self, Ended};
use memcore::{Environment, Layout, redact, text};
use memmodel::{Failure, SAFE_MODE, find_client, required_flags};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, NAME, Result};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_CAUSE_CHARS: usize = 200;

pub struct ClientCommand {
    program: PathBuf,
}

/// One installation of our plugin.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub id: String,
    pub scope: String,
    pub enabled: bool,
    install_path: PathBuf,
    read_from_folder: Option<PathBuf>,
    project_path: Option<PathBuf>,
}

/// Without the account's name and address, which the client also prints.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub logged_in: bool,
    #[serde(default)]
    pub auth_method: String,
    #[serde(default)]
    pub api_provider: String,
    pub api_key_source: Option<String>,
}

#[derive(Deserialize)]
struct Marketplace {
    name: String,
}

impl Installed {
    /// A plugin from a folder runs from that folder, and not from the client's copy.
    pub fn root(&self) -> &Path {
        self.read_from_folder.as_ref().unwrap_or(&self.install_path)
    }

    /// What its hooks get as `CLAUDE_PLUGIN_DATA`.
    pub fn data(&self, layout: &Layout) -> PathBuf {
        let is_odd = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        layout.config().join("plugins/data").join(self.id.replace(is_odd, "-"))
    }
}

impl ClientCommand {
    pub fn find(environment: &Environment) -> Result<Self> {
        let program = find_client(environment).ok_or_else(|| Failure::NoClient("it was not found".into()))?;
        Ok(Self { program })
    }

    pub fn version(&self) -> Result<String> {
        let output = self.output(&["--version"], None)?;
        Ok(output.split_whitespace().next().unwrap_or_default().to_owned())
    }

    /// The flags that a model call needs and this client lacks, and whether it has safe mode.
    pub fn flags(&self) -> Result<(Vec<&'static str>, bool)> {
        let help = self.output(&["--help"], None)?;
        let has = |flag: &str| help.split([' ', ',', '\n']).any(|word| word == flag);
        Ok((required_flags().filter(|flag| !has(flag)).collect(), has(SAFE_MODE)))
    }

    /// The login as a hook finds it.
    pub fn login(&self) -> Result<Login> {
        let arguments = ["auth", "status"];
        // It exits with 1 when nobody is logged in.
        parse(&arguments, &self.run(&arguments, None)?.output)
    }

    pub fn installed(&self) -> Result<Vec<Installed>> {
        let arguments = ["plugin", "list", "--json"];
        let plugins: Vec<serde_json::Value> = parse(&arguments, &self.output(&arguments, None)?)?;
        let is_ours = |id: &str| id.split('@').next() == Some(NAME);
        let ours = plugins.into_iter().filter(|plugin| plugin["id"].as_str().is_some_and(is_ours));
        ours.map(|plugin| parse(&arguments, &plugin.to_string())).collect()
    }

    pub(super) fn uninstall(&self, plugin: &Installed) -> Result<()> {
        let project = plugin.project_path.as_deref().filter(|folder| folder.is_dir());
        self.output(&["plugin", "uninstall", &plugin.id, "--scope", &plugin.scope], project).map(drop)
    }

    /// Returns whether it was there. A marketplace of another name has other plugins too, and stays.
    pub(super) fn remove_marketplace(&self) -> Result<bool> {
        let arguments = ["plugin", "marketplace", "list", "--json"];
        let known: Vec<Marketplace> = parse(&arguments, &self.output(&arguments, None)?)?;
        let is_known = known.iter().any(|marketplace| marketplace.name == NAME);
        if is_known {
            self.output(&["plugin", "marketplace", "remove", NAME], None)?;
        }
        Ok(is_known)
    }

    fn output(&self, arguments: &[&str], folder: Option<&Path>) -> Result<String> {
        let ended = self.run(arguments, folder)?;
        if ended.succeeded {
            Ok(ended.output)
        } else {
            Err(failed(arguments, &(ended.errors + &ended.output)))
        }
    }

    fn run(&self, arguments: &[&str], folder: Option<&Path>) -> Result<Ended> {
        let mut command = Command::new(&self.program);
        // The client keeps this login from its hooks, and so from the worker.
        command.args(arguments).env_remove("CLAUDE_CODE_OAUTH_TOKEN");
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        let ended = program::run(&mut command, b"", &std::env::temp_dir(), TIMEOUT);
        Ok(ended.map_err(|error| Failure::NoClient(format!("{}: {error}", self.program.display())))?)
    }
}

fn parse<T: DeserializeOwned>(arguments: &[&str], output: &str) -> Result<T> {
    serde_json::from_str(output)
        .map_err(|_| failed(arguments, "its answer is not the JSON that memcore knows"))
}

fn failed(arguments: &[&str], cause: &str) -> Error {
    let cause = text::short_line(&redact(cause), MAX_CAUSE_CHARS);
    Error::Refused(format!(
        "`claude {}` failed ({cause}). Mend that, or run `claude update`.",
        arguments.join(" ")
    ))
}
