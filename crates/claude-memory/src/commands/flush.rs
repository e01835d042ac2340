use anyhow::Result;

use crate::app::App;
use crate::report::{check_report, report_json, report_lines};

pub fn run(app: &App) -> Result<()> {
    let report = memworker::queue::flush(&app.context()?)?;
    let is_idle = report.jobs.is_empty() && report.errors.is_empty();
    app.print(&report_json(&report), |_| {
        if is_idle { vec!["Nothing is pending.".into()] } else { report_lines(&report) }
    })?;
    check_report(&report)
}
