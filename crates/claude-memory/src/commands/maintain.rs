use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use crate::app::App;
use crate::exit::Status;
use crate::output::{FAINT, paint, printable};

#[derive(Args)]
pub struct Maintain {
    /// Even if it has run lately, or nothing has changed
    #[arg(long)]
    force: bool,
}

impl Maintain {
    pub fn run(self, app: &App) -> Result<()> {
        let memory = app.memory()?;
        let outcomes = memory.maintain(self.force)?;
        let folder = app.layout.distilled(&memory.project);
        let tasks = outcomes.iter().map(|(chore, outcome)| json!({"task": chore, "result": outcome.as_ref().ok(), "error": outcome.as_ref().err().map(ToString::to_string)}));
        app.print(&json!({"tasks": tasks.collect::<Vec<_>>(), "folder": folder.to_string_lossy()}), |_| {
            let done = outcomes.iter().filter_map(|(chore, outcome)| {
                Some(printable(&format!("{}: {}", chore.name(), outcome.as_ref().ok()?)))
            });
            done.chain(
                folder.exists().then(|| paint(FAINT, format!("The files are in {}.", folder.display()))),
            )
            .collect()
        })?;
        let failures: Vec<String> = outcomes
            .iter()
            .filter_map(|(chore, outcome)| Some(format!("{}: {}", chore.name(), outcome.as_ref().err()?)))
            .collect();
        ensure!(failures.is_empty(), Status::Unfinished.because(failures.join("\n")));
        Ok(())
    }
}
