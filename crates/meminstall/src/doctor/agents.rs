//! Checks the other agents that were set up.

use std::path::Path;

use memagents::{Agent, homes};
use memcore::files::TextFile;
use memcore::settings::OtherAgent;
use memcore::{Environment, Layout, Settings, program, text};

use super::report::Report;
use crate::agents::{self, Status, codex};

pub fn check(report: &mut Report, layout: &Layout, environment: &Environment) {
    let settings = Settings::read(layout, None, environment);
    for agent in agents::ALL {
        let mut homes = homes::recorded(agent, layout);
        let is_on = settings.history.agents.contains(&agent);
        homes.extend((is_on && homes.is_empty()).then(|| homes::current(agent, layout).to_owned()));
        for home in homes {
            if let Some(status) = report.or_problem(agent.name(), Status::of(agent, &home, &settings)) {
                check_one(report, &status, &home, environment);
            }
        }
    }
}

fn check_one(report: &mut Report, status: &Status, home: &Path, environment: &Environment) {
    let Status { agent, is_on, file, is_installed, programs } = status;
    let (name, title, what) = (agent.name(), Agent::from(*agent).title(), agents::addition(*agent));
    let (place, set_up) = (file.display(), format!("Run `claude-memory setup --agent {name}`."));
    let is_found = |path: &Path| {
        path.is_file() || path.to_str().and_then(|name| program::on_path(name, environment)).is_some()
    };
    if let Some(gone) = programs.iter().find(|path| !is_found(path)) {
        // `setup` leaves alone a server that the user has named without a path.
        let fix = if gone.has_root() { set_up } else { "Run `claude-memory setup --link`.".into() };
        report.problem(name, format!("{place} runs {}, which is gone", gone.display()), fix);
    } else if !is_on {
        if *is_installed {
            report.ok(name, format!("off: history.agents lacks {name}, so no session of {title} is read"));
        }
    } else if !is_installed {
        report.warning(
            name,
            format!("memcore reads the sessions of {title}, but has no {what} in {place}"),
            set_up,
        );
    } else if let Some((cause, fix)) =
        (*agent == OtherAgent::Codex).then(|| why_hooks_wait(file, home)).flatten()
    {
        report.warning(name, cause, fix);
    } else {
        report.ok(name, format!("memcore reads the sessions of {title}, and has its {what} in {place}"));
    }
}

/// Says why Codex does not run our hooks. That a hook has changed since it was trusted, only Codex can tell.
fn why_hooks_wait(file: &Path, home: &Path) -> Option<(String, &'static str)> {
    let path = home.join("config.toml");
    let config: toml::Table = TextFile::read_text(&path).ok()?.parse().ok()?;
    let at = |table: &str, key: &str| config.get(table)?.get(key);
    if ["hooks", "codex_hooks"]
        .iter()
        .any(|key| at("features", key).and_then(toml::Value::as_bool) == Some(false))
    {
        return Some((
            format!("{} switches all hooks off", path.display()),
            "Run `codex features enable hooks`.",
        ));
    }
    let spellings = [file.to_owned(), memcore::files::real_path(home).ok()?.join(file.file_name()?)];
    let runs = |handler: &codex::Handler| {
        let state = spellings.iter().find_map(|file| at("hooks", "state")?.get(handler.trust_key(file)));
        state.is_some_and(|state| {
            state.get("trusted_hash").is_some()
                && state.get("enabled").and_then(toml::Value::as_bool) != Some(false)
        })
    };
    let waiting = codex::handlers(file).ok()?.iter().filter(|handler| !runs(handler)).count();
    let cause = format!(
        "Codex skips {} that you have not trusted or have turned off",
        text::count(waiting, "memcore hook")
    );
    (waiting > 0).then_some((cause, "Start Codex, and trust them in /hooks."))
}
