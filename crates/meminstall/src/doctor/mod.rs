//! Checks everything that can keep memcore from working. One check's failure does not stop the others.

mod agents;
mod client;
mod hooks;
mod memory_folder;
mod plugin;
mod project;
mod remote;
mod report;
mod semantic;
mod state;

use std::env::consts::{ARCH, OS};

use memapi::Memory;

use crate::client::Client;
use report::Report;
pub use report::{Finding, Level, without_home};

/// Runs every check. It calls no model, and the findings have no secrets.
pub fn run(memory: &Memory) -> Vec<Finding> {
    let mut report = Report::default();
    report.ok("memcore", format!("{} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")));
    let client = report.or_problem("client", Client::find(&memory.environment));
    if let Some(client) = &client {
        client::check(&mut report, client, &memory.environment);
    }
    plugin::check(&mut report, memory, client.as_ref());
    agents::check(&mut report, &memory.layout, &memory.environment);
    project::check(&mut report, memory);
    state::check(&mut report, memory);
    semantic::check(&mut report, &memory.layout);
    remote::check(&mut report, memory);
    report.redacted()
}
