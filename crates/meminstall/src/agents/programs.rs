//! Finds the paths by which another agent can run our programs, with the memory that this process uses.

use std::path::Path;

use memcore::{Environment, Layout};

use crate::{Error, Link, Result, link};

pub const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

pub struct Programs {
    folder: String,
    /// Claude Code's folder, if it is not the usual one. The other agent may be started without the variable.
    pub config: Option<String>,
}

impl Programs {
    /// Takes the plugin's folder by a name that outlasts an update, and otherwise this program's own.
    pub fn find(plugin: Option<&Path>, layout: &Layout, environment: &Environment) -> Result<Self> {
        let has_plugin = plugin.is_some() || link::moves_with_updates(environment);
        let command = match Link::inspect(plugin, environment)?.target.filter(|_| has_plugin) {
            Some(command) => command,
            None => memcore::files::real_path(std::env::current_exe()?)?,
        };
        let config = environment.path(CONFIG_VARIABLE).map(|_| text_of(layout.config())).transpose()?;
        Ok(Self { folder: text_of(command.parent().unwrap_or(&command))?, config })
    }

    pub fn path(&self, name: &str) -> String {
        [&*self.folder, std::path::MAIN_SEPARATOR_STR, &memcore::platform::program_file(name)].concat()
    }
}

fn text_of(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Error::new(
            format!("{} is not Unicode, so it cannot be written in JSON", path.display()),
            "Rename it.",
        )
    })
}
