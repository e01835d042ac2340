//! `extract --backfill`.

use anyhow::Result;
use memapi::{Estimate, Outcome};
use memcore::text::count;
use serde_json::json;

use crate::app::App;
use crate::output::confirm;
use crate::report::{check_report, job_lines, report_json};

pub fn run(app: &App, dry_run: bool, yes: bool) -> Result<()> {
    let memory = app.memory()?;
    let estimate = memory.estimate_backfill(dry_run)?;
    if dry_run || estimate.calls == 0 {
        return app.print(&json!({"estimate": estimate}), |_| vec![describe(&estimate)]);
    }
    app.tell(&describe(&estimate))?;
    if !yes {
        confirm("Go ahead?", "nothing was spent")?;
    }
    let report = memory.backfill()?;
    let mut data = report_json(&report);
    data["estimate"] = serde_json::to_value(estimate)?;
    app.print(&data, |_| {
        let rest = (report.left > 0).then(|| {
            format!("{} left for the worker; see `claude-memory stats`.", count(report.left, "job"))
        });
        job_lines(&report, |outcome| matches!(outcome, Outcome::Done(_))).into_iter().chain(rest).collect()
    })?;
    check_report(&report)
}

fn describe(estimate: &Estimate) -> String {
    let time = match estimate.days {
        _ if estimate.calls == 0 => return "This project has no old session left to learn from.".into(),
        None => " The caps under [spend] allow no calls, so they would wait.".into(),
        Some(..=1) => String::new(),
        Some(days) => format!(" Under the daily caps that takes about {days} days."),
    };
    format!(
        "Estimate for {}: {} with {} KB of text, about ${:.2} at API prices.{time}",
        count(estimate.sessions, "old session"),
        count(estimate.calls, "model call"),
        estimate.bytes.div_ceil(1000),
        estimate.usd,
    )
}
