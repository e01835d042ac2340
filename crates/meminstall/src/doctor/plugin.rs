//! Checks that the client runs our hooks, and that they work.

use memapi::Memory;
use memcore::{Environment, Layout, files};

use super::hooks;
use super::report::Report;
use crate::client::{Client, Plugin};
use crate::link::{Link, LinkState, own_plugin};
use crate::permissions;

pub fn check(report: &mut Report, Memory { layout, environment, .. }: &Memory, client: Option<&Client>) {
    settings(report, layout, environment);
    let listed = client.and_then(|client| report.or_problem("plugin", client.plugins()));
    let plugins = listed.inspect(|plugins| registration(report, plugins)).unwrap_or_default();
    let active = plugins.iter().find(|plugin| plugin.enabled).or(plugins.first());

    // One that is not installed may still be in use, through --plugin-dir.
    let root = active.map(|plugin| plugin.root().to_owned()).or_else(|| own_plugin(environment));
    let data = active.map(|plugin| plugin.data(layout)).or_else(|| environment.path("MEMCORE_PLUGIN_DATA"));
    if let Some(root) = &root {
        hooks::check(report, root, &data.unwrap_or_default(), environment);
    }

    // Having no link is a choice, and no finding.
    let Ok(link) = Link::inspect(root.as_deref(), environment) else { return };
    if let Some(other) = link.shadowed_by.as_ref().or((link.state == LinkState::Taken).then_some(&link.path))
    {
        let fix = "Move it away, then run `claude-memory setup --link`.";
        report.warning("command", format!("{} is another program", other.display()), fix);
    } else if link.state == LinkState::Stale {
        let detail = format!("{} leads to another copy of memcore", link.path.display());
        report.warning("command", detail, "Run `claude-memory setup --link`.");
    }
}

fn settings(report: &mut Report, layout: &Layout, environment: &Environment) {
    let settings = report.or_problem("settings.json", permissions::read_settings(layout));
    if settings.is_some_and(|(_, settings)| settings["disableAllHooks"] == true) {
        report.problem("settings.json", "disableAllHooks is on", "Remove that setting.");
    }
    if files::ensure_writable(&layout.client_settings()).is_err() {
        let fix = "Make it writable before `setup --permissions` or `uninstall`.";
        report.warning("settings.json", "it is read-only", fix);
    }
    if environment.hooks_disabled() {
        report.warning("environment", "MEMCORE_DISABLE is set, so hooks do nothing", "Unset it.");
    }
    if environment.session_opted_out() {
        let detail = "CLAUDE_SKIP_SESSION_LEARNINGS is set, so sessions are not remembered";
        report.warning("environment", detail, "Unset it.");
    }
}

fn registration(report: &mut Report, plugins: &[Plugin]) {
    let mut enabled = plugins.iter().filter(|plugin| plugin.enabled);
    if let Some(plugin @ Plugin { id, .. }) = enabled.next() {
        let Some(other) = enabled.find(|other| other.id != *id) else {
            return report.ok("plugin", format!("{id}, in {}", plugin.root().display()));
        };
        let detail = format!("both {id} and {} are enabled, so every hook runs twice", other.id);
        report.problem("plugin", detail, format!("Run `claude plugin uninstall {}`.", other.id));
    } else if let Some(Plugin { id, .. }) = plugins.first() {
        report.problem("plugin", "it is disabled", format!("Run `claude plugin enable {id}`."));
    } else {
        let fix = "Install it in one of the ways that memcore's README describes.";
        report.warning("plugin", "not installed, so it runs only with --plugin-dir", fix);
    }
}
