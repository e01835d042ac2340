//! Takes over from the replaced tools: plan, show, ask, back up, act.

mod backup;
mod carry;
mod folders;
mod json_text;
mod memsearch;
mod plan;
mod remarks;
mod report;
mod step;
mod switches;

use anyhow::{Result, ensure};
use clap::Args;
use memcore::files::Lock;
use serde_json::json;

use crate::app::App;
use crate::exit::Status;
use crate::output::{confirm, printable};
use plan::Plan;

#[derive(Args)]
pub struct Migrate {
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Carry out the plan without asking
    #[arg(long, short)]
    yes: bool,
}

impl Migrate {
    pub fn run(self, app: &App) -> Result<()> {
        let mut plan = Plan::make(app, &app.project()?);
        let shown = app.tell(&report::lines(&plan).join("\n"));
        let mut backup = None;
        if !self.dry_run && !plan.steps.is_empty() {
            // With --yes, a reader that has gone is no reason to stop.
            if !self.yes {
                shown?;
                confirm("Go ahead?", "nothing was changed")?;
            }
            let _turn = Lock::wait(&app.layout.lock("migrate")).map_err(memcore::Error::from)?;
            backup = Some(backup::make(app, &plan.steps)?);
            let errors = plan.steps.iter().filter_map(|step| step.take(app).err());
            plan.problems.extend(errors.map(|error| error.to_string()));
        }
        let closing = match &backup {
            Some(folder) if !plan.problems.is_empty() => {
                format!("Partly done. The backup is in {}.", folder.display())
            }
            Some(folder) => format!(
                "Done. The backup is in {}.\nRestart any open Claude Code session, which may still run the old hooks.",
                folder.display()
            ),
            None if !plan.steps.is_empty() => "This was a dry run: nothing was changed.".into(),
            None if plan.problems.is_empty() => "Nothing needs changing.".into(),
            None => "Nothing was changed.".into(),
        };
        let mut data = json!({"dry_run": self.dry_run, "backup": backup});
        for (name, part) in serde_json::to_value(&plan)?.as_object().into_iter().flatten() {
            data[name] = part.clone();
        }
        let printed = app.print(&data, |_| vec![printable(&closing)]);
        ensure!(
            plan.problems.is_empty(),
            Status::Unfinished
                .because(format!("{}\nThen run `claude-memory migrate` again.", plan.problems.join("\n")))
        );
        printed
    }
}
