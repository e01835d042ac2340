//! Computes the account that the client chooses from its variables and its settings.

use std::path::Path;

use memcore::client_settings::{SettingsFile, Source};
use memcore::{Environment, text};
use serde_json::{Map, Value};

use super::variables::{self, OAUTH_TOKEN, Variables};

/// Settings that name a command which supplies credentials.
const HELPERS: [&str; 5] =
    ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "customHeadersHelper", "gcpAuthRefresh"];

pub(super) struct Choice {
    /// The process's variables, overridden by the `env` of the settings.
    pub environment: Environment,
    pub variables: Variables,
    helpers: Variables,
    /// Whether `--settings` affects the choice.
    pub uses_flag: bool,
    /// A hash of the project's own settings if they affect the choice, and otherwise empty.
    pub project_settings: String,
}

impl Choice {
    /// Applies the settings files to the environment. The strongest file comes first in `files`.
    pub fn new(environment: &Environment, files: &[SettingsFile], root: &Path) -> Self {
        let (mut environment, mut helpers) = (environment.clone(), Variables::new());
        let (mut uses_flag, mut uses_project) = (false, false);
        let is_of_project = |file: &SettingsFile| matches!(file.source, Source::Local | Source::Project);
        for file in files.iter().rev() {
            let is_relevant = file.mentions("\"env\"") || HELPERS.iter().any(|key| file.mentions(key));
            let Some(settings) = is_relevant.then(|| file.parse().ok()).flatten() else { continue };
            let before = (variables::account_variables(&environment), helpers.clone());
            let mut names_account = false;
            for (name, value) in settings.get("env").and_then(Value::as_object).into_iter().flatten() {
                // The client does not take this login from a project.
                if !(is_of_project(file) && name == OAUTH_TOKEN) {
                    let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                    environment.set(name, &value);
                    names_account |= before.0.contains_key(name);
                }
            }
            for key in HELPERS {
                match settings.get(key).and_then(Value::as_str) {
                    Some("") => helpers.remove(key),
                    // The same words may run another script in another repository.
                    Some(command) if is_of_project(file) => {
                        helpers.insert(key.into(), format!("{}\0{command}", root.display()))
                    }
                    Some(command) => helpers.insert(key.into(), command.into()),
                    None => None,
                };
            }
            names_account |= before.0 != variables::account_variables(&environment) || before.1 != helpers;
            uses_flag |= names_account && file.source == Source::Flag;
            uses_project |= names_account && is_of_project(file);
        }
        let own_files = files.iter().filter(|file| is_of_project(file));
        let project_settings = if uses_project { hash_of(own_files) } else { String::new() };
        let variables = variables::account_variables(&environment);
        Self { environment, variables, helpers, uses_flag, project_settings }
    }

    /// Returns a hash that tells accounts apart without storing a credential.
    pub fn fingerprint(&self) -> String {
        let pairs = self.variables.iter().chain(&self.helpers);
        text::fingerprint(pairs.map(|(name, value)| format!("{name}={value}\0")).collect::<String>())
    }
}

/// Hashes settings without `permissions`, which change often and cannot run a command.
fn hash_of<'a>(files: impl Iterator<Item = &'a SettingsFile>) -> String {
    let describe = |file: &SettingsFile| {
        let mut settings = file.parse().unwrap_or_else(|_| Map::new());
        settings.shift_remove("permissions");
        let path = file.path.as_deref().unwrap_or(Path::new(""));
        (!settings.is_empty()).then(|| format!("{}\0{}\0", path.display(), Value::Object(settings)))
    };
    text::fingerprint(files.filter_map(describe).collect::<String>())
}
