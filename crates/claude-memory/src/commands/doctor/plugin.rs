//! Whether the client runs our hooks, and whether they work.

use std::path::Path;

use memcore::files;
use memcore::text::count;
use meminstall::permissions::ClientSettings;
use meminstall::{ClientCommand, Installed, Link, LinkState};

use super::Finding;
use crate::app::App;

const INSTALL: &str = "Run `/plugin install memcore@memcore` in Claude Code, or install.sh.";

pub fn check(app: &App, client: Option<&ClientCommand>) -> Vec<Finding> {
    let mut findings = settings(app);
    let listed = client.map(ClientCommand::installed);
    findings.extend(listed.as_ref().map(registration));
    let installed = listed.and_then(Result::ok).unwrap_or_default();
    let active = installed.iter().find(|plugin| plugin.enabled).or(installed.first());

    // One that is not installed may still be in use, through --plugin-dir.
    let root =
        active.map(|plugin| plugin.root().to_owned()).or_else(|| meminstall::own_plugin(&app.environment));
    let data =
        active.map(|plugin| plugin.data(&app.layout)).or_else(|| app.environment.path("MEMCORE_PLUGIN_DATA"));
    if let Some(root) = &root {
        findings.extend(hooks(app, root, &data.unwrap_or_default()));
    }
    findings.extend(Link::inspect(root.as_deref(), &app.environment).ok().and_then(command));
    findings
}

fn settings(app: &App) -> Vec<Finding> {
    let mut findings = Vec::new();
    match ClientSettings::read(&app.layout) {
        Err(error) => findings.push(Finding::error("settings.json", error)),
        Ok(settings) if settings.disables_hooks() => {
            findings.push(Finding::problem("settings.json", "disableAllHooks is on", "Remove that setting."));
        }
        Ok(_) => {}
    }
    if files::ensure_writable(&app.layout.client_settings()).is_err() {
        let fix = "Make it writable before `setup --permissions` or `uninstall`.";
        findings.push(Finding::warning("settings.json", "it is read-only", fix));
    }
    for (is_set, variable, effect) in [
        (app.environment.hooks_disabled(), "MEMCORE_DISABLE", "hooks do nothing"),
        (app.environment.session_opted_out(), "CLAUDE_SKIP_SESSION_LEARNINGS", "sessions are not remembered"),
    ] {
        let detail = format!("{variable} is set, so {effect}");
        findings.extend(is_set.then(|| Finding::warning("environment", detail, "Unset it.")));
    }
    findings
}

fn registration(listed: &meminstall::Result<Vec<Installed>>) -> Finding {
    let installed = match listed {
        Ok(installed) => installed,
        Err(error) => return Finding::error("plugin", error),
    };
    let enabled: Vec<&Installed> = installed.iter().filter(|plugin| plugin.enabled).collect();
    match (enabled.first(), installed.first()) {
        (Some(plugin), _) => match enabled.iter().find(|other| other.id != plugin.id) {
            None => Finding::ok("plugin", format!("{}, in {}", plugin.id, plugin.root().display())),
            Some(other) => Finding::problem(
                "plugin",
                format!("both {} and {} are enabled, so every hook runs twice", plugin.id, other.id),
                format!("Run `claude plugin uninstall {}`.", other.id),
            ),
        },
        (None, Some(plugin)) => {
            Finding::problem("plugin", "it is disabled", format!("Run `claude plugin enable {}`.", plugin.id))
        }
        (None, None) => {
            Finding::warning("plugin", "not installed, so it runs only with --plugin-dir", INSTALL)
        }
    }
}

fn hooks(app: &App, root: &Path, data: &Path) -> Vec<Finding> {
    let fix = "Install the plugin again, and run `claude-memory setup --link`.";
    match meminstall::try_hooks(root, data, &app.environment) {
        Err(error) => vec![Finding::problem("hooks", error, format!("Unless it is being built: {fix}"))],
        Ok(trial) if trial.faults.is_empty() => {
            vec![Finding::ok("hooks", format!("ran {} in a scratch home", count(trial.runs, "hook")))]
        }
        Ok(trial) => trial.faults.iter().map(|fault| Finding::problem("hooks", fault, fix)).collect(),
    }
}

/// Having no link is a choice, and no finding.
fn command(link: Link) -> Option<Finding> {
    let other = link.shadowed_by.or((link.state == LinkState::Taken).then(|| link.path.clone()));
    if let Some(other) = other {
        let detail = format!("{} is another program", other.display());
        return Some(Finding::warning(
            "command",
            detail,
            "Move it away, then run `claude-memory setup --link`.",
        ));
    }
    let detail = format!("{} leads to another copy of memcore", link.path.display());
    (link.state == LinkState::Stale)
        .then(|| Finding::warning("command", detail, "Run `claude-memory setup --link`."))
}
