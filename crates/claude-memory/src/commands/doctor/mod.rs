//! Checks everything that can keep memcore from working. One check's failure does not stop the others.

mod client;
mod file_system;
mod finding;
mod memory_folder;
mod plugin;
mod project;
mod remote;
mod state;

use anyhow::{Result, ensure};
use memcore::text::count;
use meminstall::ClientCommand;
use serde_json::json;

use crate::app::App;
use finding::{Finding, Level};

pub fn run(app: &App) -> Result<()> {
    let project = app.project()?;
    let platform =
        format!("{} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let mut findings = vec![Finding::ok("memcore", platform)];
    let client = ClientCommand::find(&app.environment);
    findings.extend(client::check(app, &client));
    findings.extend(plugin::check(app, client.as_ref().ok()));
    findings.extend(project::check(app, &project));
    findings.extend(state::check(app, &project));
    findings.extend(file_system::check(app));
    findings.extend(remote::check(app, &project));

    let findings: Vec<Finding> =
        findings.into_iter().map(|finding| finding.safe_to_paste(&app.environment)).collect();
    let problems = findings.iter().filter(|finding| finding.level == Level::Problem).count();
    app.print(&json!({"healthy": problems == 0, "findings": findings}), |_| {
        findings.iter().flat_map(Finding::lines).collect()
    })?;
    ensure!(problems == 0, "found {}.", count(problems, "problem"));
    Ok(())
}
