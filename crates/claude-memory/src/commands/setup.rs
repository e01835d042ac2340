//! Reports what is in place, and adds the two things that a plugin cannot add for itself.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use meminstall::permissions::{self, ClientSettings};
use meminstall::{ClientCommand, Link, LinkState};
use memstore::ingest::held;
use serde::Serialize;

use crate::app::App;
use crate::output::{STRONG, confirm, paint, printable};

#[derive(Args)]
pub struct Setup {
    /// Link claude-memory into ~/.local/bin
    #[arg(long)]
    link: bool,
    /// Let Claude read and add to global memory without asking
    #[arg(long)]
    permissions: bool,
    /// Do both
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct Status {
    /// The folder that the client runs the plugin from, if it is installed and enabled.
    plugin: Option<PathBuf>,
    link: Link,
    /// `None` when settings.json cannot be read.
    missing_permissions: Option<Vec<String>>,
    warnings: Vec<String>,
}

impl Setup {
    pub fn run(self, app: &App) -> Result<()> {
        held::catch_up(&app.layout, app.environment.now())?;
        let mut warnings = Vec::new();
        let installed = ClientCommand::find(&app.environment).and_then(|client| client.installed());
        let installed = installed.map_err(|error| warnings.push(error.to_string())).unwrap_or_default();
        let plugin = installed.iter().find(|plugin| plugin.enabled).map(|plugin| plugin.root().to_owned());
        let before = Status::read(app, plugin.clone(), Vec::new())?;

        let may_ask = !(self.link || self.permissions) && std::io::stdin().is_terminal();
        let agrees =
            |is_open: bool, question: &str| is_open && (self.yes || may_ask && confirm(question, "").is_ok());
        // One step's failure does not hold back the other.
        let mut failures = Vec::new();
        let can_link = matches!(before.link.state, LinkState::Missing | LinkState::Stale);
        if self.link || agrees(can_link, "Link claude-memory into ~/.local/bin?") {
            failures.extend(before.link.create().err());
        }
        let can_grant = before.missing_permissions.is_some_and(|missing| !missing.is_empty());
        if self.permissions
            || self.yes
            || agrees(can_grant, "Let Claude read and add to global memory without asking?")
        {
            failures.extend(permissions::grant(&app.layout, &app.environment).err());
        }

        app.print(&Status::read(app, plugin, warnings)?, Status::lines)?;
        let failures: Vec<String> = failures.iter().map(ToString::to_string).collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    }
}

impl Status {
    fn read(app: &App, plugin: Option<PathBuf>, mut warnings: Vec<String>) -> Result<Self> {
        let settings = ClientSettings::read(&app.layout).map_err(|error| warnings.push(error.to_string()));
        Ok(Self {
            link: Link::inspect(plugin.as_deref(), &app.environment)?,
            missing_permissions: settings
                .ok()
                .map(|settings| settings.missing_rules(&app.layout, &app.environment)),
            plugin,
            warnings,
        })
    }

    fn lines(&self) -> Vec<String> {
        let plugin = match &self.plugin {
            Some(root) => format!("installed, in {}", root.display()),
            None => "not installed and enabled. Run `/plugin install memcore@memcore`, or install.sh.".into(),
        };
        let mut rows = vec![("Plugin", plugin)];

        let (link, path) = (&self.link, self.link.path.display());
        rows.push((
            "Command",
            match link.state {
                LinkState::InPlace => format!("linked as {path}"),
                LinkState::Missing => {
                    format!("not linked for your own shell. `claude-memory setup --link` makes {path}.")
                }
                LinkState::Stale => {
                    format!("{path} leads to another copy. `claude-memory setup --link` mends it.")
                }
                LinkState::Taken => {
                    format!("{path} is another program. Move it away, then run `claude-memory setup --link`.")
                }
            },
        ));
        if link.state == LinkState::InPlace && !link.is_on_path {
            rows.push(("", "Add ~/.local/bin to your PATH.".into()));
        }
        let shadow = |other: &PathBuf| format!("{} comes first in your PATH. Move it away.", other.display());
        rows.extend(link.shadowed_by.iter().map(|other| ("", shadow(other))));

        match self.missing_permissions.as_deref() {
            None => rows.push(("Permissions", "unknown".into())),
            Some([]) => rows.push(("Permissions", "settings.json has the rules for global memory".into())),
            Some(missing) => {
                rows.push((
                    "Permissions",
                    "`claude-memory setup --permissions` adds these to settings.json:".into(),
                ));
                rows.extend(missing.iter().map(|rule| ("", format!("  {rule}"))));
            }
        }
        rows.extend(self.warnings.iter().map(|warning| ("Warning", warning.clone())));
        rows.iter()
            .map(|(name, text)| format!("{} {}", paint(STRONG, format!("{name:<12}")), printable(text)))
            .collect()
    }
}
