//! Runs the commands that look after the installation: `setup` and `uninstall`.

use std::io::IsTerminal;

use anyhow::Result;
use memagents::Agent;
use memcore::Settings;
use memcore::settings::OtherAgent;
use meminstall::setup::{self, Addition, Status};
use meminstall::{LinkState, agents, uninstall};

use super::semantic;
use crate::app::App;
use crate::cli::Setup;
use crate::exit::ensure_none;
use crate::output::{confirm, printable, row, runnable, warn};

const MEANING: &str = "Meaning";

pub fn setup(app: &App, Setup { link, permissions, yes, semantic, from, agent }: Setup) -> Result<()> {
    if semantic {
        semantic::turn_on(app, from.as_deref())?;
    }
    let may_ask = !(link || permissions || semantic) && agent.is_empty() && std::io::stdin().is_terminal();
    let agrees = |question| may_ask && confirm(question, "").is_ok();
    let status = setup::run(&app.layout, &app.environment, &agent, |addition, is_missing| match addition {
        Addition::Link => link || is_missing && (yes || agrees("Link claude-memory into ~/.local/bin?")),
        Addition::Permissions if permissions || yes => true,
        Addition::Permissions => {
            is_missing
                && agrees("Let Claude run the read-only commands, and add to global memory, without asking?")
        }
    })?;
    let mut rows = status_rows(&status);
    let is_narrow = (semantic || !agent.is_empty()) && !(link || permissions || yes);
    if is_narrow {
        rows.retain(|(name, _)| semantic && *name == MEANING);
    }
    for other in
        status.agents.iter().filter(|other| !is_narrow || other.is_on && agent.contains(&other.agent))
    {
        rows.push((Agent::from(other.agent).title(), describe_agent(other)));
        if other.is_on && other.is_installed && agent.contains(&other.agent) {
            let mut notes = notes_on_connecting(app, other.agent);
            if other.agent == OtherAgent::Codex && status.link.state == LinkState::Missing {
                notes.push(
                    "To search, Codex needs the command on its PATH. Run `claude-memory setup --link`."
                        .into(),
                );
            }
            if app.prints_json() {
                notes.iter().for_each(warn)
            } else {
                rows.extend(notes.into_iter().map(|note| ("", note)))
            }
        }
    }
    app.print(&status, rows.into_iter().map(|(name, text)| row(name, printable(runnable(text)))))?;
    ensure_none(status.failures)
}

fn describe_agent(agents::Status { agent, is_on, file, is_installed, .. }: &agents::Status) -> String {
    let (command, what) =
        (format!("`claude-memory setup --agent {}`", agent.name()), agents::addition(*agent));
    match (is_on, is_installed) {
        (false, _) => format!("off. {command} shares memory with it."),
        (true, false) => format!("memcore reads its sessions. {command} adds the {what}."),
        (true, true) => format!("memcore reads its sessions, and has its {what} in {}", file.display()),
    }
}

fn notes_on_connecting(app: &App, agent: OtherAgent) -> Vec<String> {
    let learning = match agents::learning_model(&app.layout, &app.environment) {
        Some(model) => {
            format!("Learning sends its new sessions, redacted, to the configured model: {model}.")
        }
        None => {
            "Learning is off. If you turn it on, it sends these sessions to the configured model too.".into()
        }
    };
    let mut notes = vec![
        learning,
        "Its earlier sessions become searchable, and `claude-memory extract --backfill` learns from them."
            .into(),
        format!("The memory that {} is given is sent to its own model.", Agent::from(agent).title()),
    ];
    notes.push(
        "To keep a session out, send SKIP_MEMORY_EXTRACTION on a line of its own. The environment variable for that may not work here."
            .into(),
    );
    notes.extend((agent == OtherAgent::Codex).then(|| {
        "Codex runs no hook until you trust it: start Codex, and trust memcore's hooks in /hooks.".into()
    }));
    let is_on_here = Settings::read(&app.layout, None, &app.environment).history.agents.contains(&agent);
    notes.extend(
        (!is_on_here).then(|| "MEMCORE_HISTORY_AGENTS keeps it off wherever that variable is set.".into()),
    );
    notes
}

fn status_rows(
    Status { plugin, link, missing_permissions, semantic, warnings, .. }: &Status,
) -> Vec<(&str, String)> {
    let plugin = match plugin {
        Some(root) => format!("installed, in {}", root.display()),
        None => "not installed, or disabled. `claude-memory doctor` says what to do.".into(),
    };
    let (path, fix) = (link.path.display(), "`claude-memory setup --link`");
    let command = match link.state {
        LinkState::InPlace if link.target.as_ref() == Some(&link.path) => path.to_string(),
        LinkState::InPlace => format!("linked as {path}"),
        LinkState::Missing => format!("not linked into your PATH. {fix} creates {path}."),
        LinkState::Stale => format!("{path} leads to another copy. {fix} fixes it."),
        LinkState::Taken => format!("{path} is another program. Move it away, then run {fix}."),
    };
    let mut rows = vec![("Plugin", plugin), ("Command", command)];
    if link.state == LinkState::InPlace && !link.is_on_path {
        let folder = if link.path.is_symlink() { "~/.local/bin" } else { "its folder" };
        rows.push(("", format!("Add {folder} to your PATH.")));
    }
    if let Some(other) = &link.shadowed_by {
        rows.push(("", format!("{} comes first in your PATH. Move it away.", other.display())));
    }
    let permissions = match missing_permissions.as_deref() {
        None => "unknown",
        Some([]) => "settings.json allows the read-only commands, and additions to global memory",
        Some(_) => "`claude-memory setup --permissions` adds these to settings.json:",
    };
    rows.push(("Permissions", permissions.into()));
    rows.extend(missing_permissions.iter().flatten().map(|rule| ("", format!("  {rule}"))));
    rows.push((MEANING, semantic::describe(semantic)));
    rows.extend(warnings.iter().map(|warning| ("Warning", warning.clone())));
    rows
}

pub fn uninstall(app: &App, purge: bool, yes: bool) -> Result<()> {
    let data =
        || Vec::from_iter(uninstall::purged_paths(&app.layout).iter().map(|path| path.display().to_string()));
    if purge && !yes && !data().is_empty() {
        confirm(&format!("  {}\nDelete these for good?", data().join("\n  ")), "nothing was removed")?;
    }
    let removal = uninstall::run(&app.layout, &app.environment, purge)?;
    let removed = (removal.plugins.iter().map(|id| format!("the plugin {id}")))
        .chain(removal.marketplace.then(|| "the marketplace memcore".into()))
        .chain(removal.permissions.iter().map(|rule| format!("the permission {rule}")))
        .chain(removal.agents.iter().cloned())
        .chain(removal.paths.iter().map(|path| path.display().to_string()));
    let mut lines: Vec<String> = removed.map(|what| format!("Removed {what}")).collect();
    if lines.is_empty() {
        lines.push("There was nothing to remove.".into());
    }
    let projects = app.layout.projects().display().to_string();
    lines.push(match purge {
        true => format!("The memory folders in {projects} are Claude Code's own, and are kept."),
        false => format!("Your memory is kept, in {}.", [data(), vec![projects]].concat().join(", ")),
    });
    if !removal.plugins.is_empty() {
        lines.push("Restart any open Claude Code session, which would still call the hooks.".into());
    }
    app.print(&removal, lines.iter().map(printable))
}
