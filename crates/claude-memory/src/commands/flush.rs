use anyhow::Result;
use clap::Args;

use crate::app::App;
use crate::report::{check_report, report_json, report_lines};

#[derive(Args)]
pub struct Flush {
    /// First set aside the rows of state.db that this version cannot read, even if they look newer
    #[arg(long)]
    rescue: bool,
}

impl Flush {
    pub fn run(self, app: &App) -> Result<()> {
        let report = memapi::flush(&app.layout, &app.environment, self.rescue)?;
        let is_idle = report.jobs.is_empty() && report.errors.is_empty();
        app.print(&report_json(&report), |_| {
            if is_idle { vec!["Nothing is pending.".into()] } else { report_lines(&report) }
        })?;
        check_report(&report)
    }
}
