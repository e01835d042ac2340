//! Runs the commands that hand sessions to a model: `extract` and `recharge`.

use anyhow::Result;
use memapi::{Estimate, Preview, SessionName, Verdict};
use memcore::text::count;
use serde_json::json;

use super::jobs::{check_report, job_lines, report_json};
use crate::app::App;
use crate::output::{STRONG, confirm, paint, printable, runnable};

pub fn session(app: &App, name: Option<SessionName>, dry_run: bool) -> Result<()> {
    let memory = app.memory()?;
    let session = memory.session(name)?;
    if dry_run {
        let preview = memory.preview_extraction(&session)?;
        return app.print(&preview, preview_lines(&preview));
    }
    let (verdict, report) = memory.extract(&session)?;
    let mut data = report_json(&report);
    data["verdict"] = serde_json::to_value(verdict)?;
    match verdict {
        Verdict::Learn | Verdict::CondenseThenLearn => app.print(data, job_lines(&report, true))?,
        skipped => app.print(data, [format!("Session {session}: {}", explain(skipped))])?,
    }
    check_report(&report)
}

fn preview_lines(preview: &Preview) -> Vec<String> {
    let messages = count(preview.user_messages, "user message");
    let mut lines = vec![
        format!("Session: {}", preview.session),
        format!("New text: {} characters of prose, {messages}", preview.prose_chars),
        format!("Verdict: {}", explain(preview.verdict)),
    ];
    for (number, call) in (1..).zip(&preview.calls) {
        let name = format!("Call {number} of {} ({})", preview.calls.len(), call.model);
        let title = |part| paint(STRONG, format!("\n--- {name}: {part} ---"));
        lines.extend([title("system prompt"), call.system_prompt.trim_end().to_owned()]);
        lines.extend([title("input"), printable(call.input.trim_end())]);
    }
    lines
}

fn explain(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Learn => "learn from it",
        Verdict::CondenseThenLearn => {
            "condense, then learn; Claude's replies will be shorter than the learning call shows"
        }
        Verdict::NothingNew => "skip: it has nothing new to learn from",
        Verdict::TooShort => "skip: too short to be worth a call (learning.min_chars)",
        Verdict::OptedOut => "skip: opted out, by SKIP_MEMORY_EXTRACTION or CLAUDE_SKIP_SESSION_LEARNINGS",
        Verdict::Excluded => "skip: the project is excluded under [privacy]",
        Verdict::LearningOff => "skip: a setting under [learning] turns learning off for this session",
    }
}

pub fn backfill(app: &App, dry_run: bool, yes: bool) -> Result<()> {
    let memory = app.memory()?;
    let estimate = memory.estimate_backfill(dry_run)?;
    if dry_run || estimate.calls == 0 {
        return app.print(json!({"estimate": estimate}), [describe(&estimate)]);
    }
    app.tell(&describe(&estimate))?;
    if !yes {
        confirm("Go ahead?", "nothing was spent")?;
    }
    let report = memory.backfill()?;
    let (mut data, mut lines) = (report_json(&report), job_lines(&report, false));
    data["estimate"] = serde_json::to_value(estimate)?;
    if report.left > 0 {
        lines.push(runnable(format!(
            "{} will run in the background. See `claude-memory stats`.",
            count(report.left, "job")
        )));
    }
    app.print(data, lines)?;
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

pub fn recharge(app: &App, name: Option<SessionName>) -> Result<()> {
    let memory = app.memory()?;
    let recharged = memory.recharge(memory.session(name)?)?;
    let mut lines = match recharged.text.as_str() {
        "" => vec!["This session has nothing to remember yet.".into()],
        text => vec![printable(text.trim_end())],
    };
    for problem in &recharged.problems {
        lines.push(printable(format!("The session's notes were not refreshed: {problem}")));
    }
    app.print(&recharged, lines)
}
