//! Runs `setup --semantic`, and words the state of search by meaning.

use std::path::Path;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use meminstall::semantic::{Plan, Source, Status};

use crate::app::App;
use crate::output::{printable, runnable, warn};

pub fn turn_on(app: &App, from: Option<&Path>) -> Result<()> {
    let memory = app.memory()?;
    let plan = Plan::new(&memory, from, || warn("waiting for another `setup --semantic` to finish."))?;
    let (mut bar, target) = (ProgressBar::hidden(), app.layout.models());
    match &plan.source {
        _ if plan.models.is_empty() => {}
        Source::Folder(folder) => app.tell(&printable(format!(
            "Copying the models from {} to {}.",
            folder.display(),
            target.display()
        )))?,
        Source::Hub(hub) => {
            let total = megabytes(plan.download_bytes());
            app.tell(&printable(format!(
                "Downloading {total} from {} to {}:",
                hub.as_str(),
                target.display()
            )))?;
            for model in &plan.models {
                let size = megabytes(model.download_bytes());
                app.tell(&format!("  {}, revision {}, {size}", model.repository, &model.revision[..8]))?;
            }
            app.tell("The models run on this machine, and none of your text leaves it.")?;
            // It draws on standard error, and only if that is a terminal.
            let style =
                ProgressStyle::with_template("{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")?;
            bar = ProgressBar::new(plan.download_bytes()).with_style(style);
        }
    }
    let outcome = plan.run(&memory, |bytes| bar.set_position(bytes));
    bar.finish_and_clear();
    outcome?;
    Ok(app.tell(&runnable("From the next session on, your stored conversations are prepared for this in the background. `claude-memory index` does it now.\n"))?)
}

pub fn describe(Status { enabled, model, download_bytes, fault }: &Status) -> String {
    match (enabled, fault) {
        (true, None) => format!("search uses words and meaning, with {model}"),
        (true, Some(fault)) => fault.to_string(),
        (false, None) => {
            "search uses words only. `claude-memory setup --semantic` adds search by meaning.".into()
        }
        (false, Some(_)) => {
            format!(
                "search uses words only. `claude-memory setup --semantic` downloads {} and adds search by meaning.",
                megabytes(*download_bytes)
            )
        }
    }
}

fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes / 1_000_000)
}
