//! Reports what is in place, and adds what a plugin cannot add for itself.

use std::path::PathBuf;

use memagents::homes;
use memcore::settings::OtherAgent;
use memcore::{Environment, Layout, Settings};
use serde::Serialize;

use crate::client::Client;
use crate::{Error, Link, LinkState, Result, agents, config, permissions, semantic};

#[derive(Clone, Copy)]
pub enum Addition {
    Link,
    Permissions,
}

#[derive(Serialize)]
pub struct Status {
    /// The folder that the client runs the plugin from, if it is installed and enabled.
    pub plugin: Option<PathBuf>,
    pub link: Link,
    /// `None` when settings.json cannot be read.
    pub missing_permissions: Option<Vec<String>>,
    pub semantic: semantic::Status,
    /// The other agents that are on, or that this machine has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<agents::Status>,
    pub warnings: Vec<String>,
    /// Why an addition was not made. One's failure does not hold back the other.
    #[serde(skip)]
    pub failures: Vec<Error>,
}

/// Makes each addition that `wants` agrees to, given whether it is missing. It connects the `other_agents`,
/// and returns how things stand then.
pub fn run(
    layout: &Layout,
    environment: &Environment,
    other_agents: &[OtherAgent],
    wants: impl Fn(Addition, bool) -> bool,
) -> Result<Status> {
    memapi::release_held_events(layout, environment)?;
    let (mut warnings, mut failures) = (Vec::new(), Vec::new());
    let mut warn = |error: Error| warnings.push(error.to_string());
    let plugins = Client::find(environment).and_then(|client| client.plugins()).map_err(&mut warn);
    let plugin =
        plugins.iter().flatten().find(|plugin| plugin.enabled).map(|plugin| plugin.root().to_owned());
    let link = || Link::inspect(plugin.as_deref(), environment);
    let missing_rules = || {
        let (_, settings) = permissions::read_settings(layout)?;
        Ok(permissions::missing_rules(&settings, layout, environment))
    };

    if wants(Addition::Link, matches!(link()?.state, LinkState::Missing | LinkState::Stale)) {
        failures.extend(link()?.create().err());
    }
    if wants(Addition::Permissions, missing_rules().is_ok_and(|rules| !rules.is_empty())) {
        failures.extend(permissions::grant(layout, environment).err());
    }
    for &agent in other_agents {
        failures.extend(agents::connect(agent, plugin.as_deref(), layout, environment).err());
    }
    let settings = Settings::read(layout, None, environment);
    let own_settings = config::own_settings(layout);
    let status_of = |agent| {
        // An agent that was just turned on is on for every process that lacks this one's variables.
        let settings = if other_agents.contains(&agent) { &own_settings } else { &settings };
        let (home, is_on) = (homes::current(agent, layout), settings.history.agents.contains(&agent));
        let status = (is_on || home.is_dir()).then(|| agents::Status::of(agent, home, settings))?;
        // A fault in the file of an agent that is off is not ours to report.
        status.map_err(|error| is_on.then(|| warn(error))).ok()
    };
    let agents = agents::ALL.into_iter().filter_map(status_of).collect();
    let missing_permissions = missing_rules().map_err(warn).ok();
    Ok(Status {
        link: link()?,
        plugin,
        missing_permissions,
        semantic: semantic::status(layout),
        agents,
        warnings,
        failures,
    })
}
