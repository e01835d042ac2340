//! Runs `stats` and `log`.

use anyhow::Result;
use memapi::{FileStats, RuleState, RuleView, SharingStatus};
use memcore::text::{count, short_line};
use serde_json::json;

use crate::app::App;
use crate::output::{FAINT, WARNING, local_time, paint, printable, row};

pub fn stats(app: &App) -> Result<()> {
    let stats = app.memory()?.stats()?;
    let mut lines = vec![row("Project", printable(stats.project.display()))];
    if stats.excluded {
        lines.push(row("", paint(WARNING, "excluded: nothing from it is stored or sent")));
    } else if !stats.learning {
        lines.push(row("", paint(WARNING, "learning is off")));
    }
    lines.extend(stats.memory.iter().flat_map(file_rows));

    lines.extend(rule_rows(&stats.rules));
    let mut queued = if stats.queue.is_empty() { "empty".into() } else { count(stats.queue.len(), "job") };
    if stats.sessions_waiting > 0 {
        queued += &format!("; {} not due yet", count(stats.sessions_waiting, "session"));
    }
    lines.push(row("Queue", queued));
    for job in &stats.queue {
        lines.push(row("", printable(format!("{}: {}", job.job, job.status))));
        if let Some(error) = &job.last_error {
            lines.push(row("", paint(FAINT, format!("  attempt {}: {error}", job.attempts))));
        }
    }

    let spend = &stats.spend;
    let usd = format!("${:.2} of ${:.2}", spend.today.usd, spend.usd_per_day);
    lines.push(row("Spend today", format!("{usd}, {} of {} calls", spend.today.calls, spend.calls_per_day)));
    lines.extend(spend.cap_reached.iter().map(|cap| row("", paint(WARNING, cap))));
    if let Some(pause) = &stats.paused {
        lines.push(row(
            "Paused",
            paint(WARNING, format!("until {}: {}", local_time(pause.until), pause.reason)),
        ));
    }
    lines.extend(stats.service.iter().flat_map(service_rows));
    if !stats.refused_operations.is_empty() {
        let reasons: Vec<String> =
            stats.refused_operations.iter().map(|(reason, times)| format!("{reason}: {times}")).collect();
        let total: u64 = stats.refused_operations.values().sum();
        lines.push(row("Refused", format!("{total} of the model's operations ({})", reasons.join("; "))));
    }
    if stats.damaged_transcript_lines > 0 {
        lines.push(row("Skipped", count(stats.damaged_transcript_lines as usize, "damaged transcript line")));
    }
    lines.extend(stats.warnings.iter().map(|warning| row("Warning", paint(WARNING, warning))));
    app.print(&stats, lines)
}

fn rule_rows(rules: &[RuleView]) -> Vec<String> {
    const MAX_LISTED: usize = 5;
    if rules.is_empty() {
        return Vec::new();
    }
    let on = rules.iter().filter(|rule| rule.state == RuleState::On).count();
    let mut acted = Vec::from_iter(rules.iter().filter(|rule| rule.tally.held > 0));
    acted.sort_by_key(|rule| std::cmp::Reverse(rule.tally.held));
    let mut rows =
        vec![row("Rules", format!("{on} of {} on; `claude-memory rules` lists them all", rules.len()))];
    rows.extend(acted.iter().take(MAX_LISTED).map(|RuleView { id, text, tally, .. }| {
        let record = format!("followed {} of {}", tally.followed, count(tally.held, "time"));
        row("", format!("{}  {record}: {}", paint(FAINT, id), short_line(text, 60)))
    }));
    rows
}

fn service_rows(status: &SharingStatus) -> Vec<String> {
    let pulled = |at| format!("{}, pulled {}", count(status.memories, "memory"), local_time(at));
    let mut copy = status.pulled_at.map_or("nothing pulled yet".into(), pulled);
    copy.extend((status.waiting > 0).then(|| format!("; {} waiting", count(status.waiting, "change"))));
    let trouble = status.error.iter().chain(&status.notes).map(|line| row("", paint(WARNING, line)));
    [row("Service", copy)].into_iter().chain(trouble).collect()
}

fn file_rows(file: &FileStats) -> Vec<String> {
    let (lines, chars) = (file.size.lines, file.size.chars);
    let (name, size) = match file.load_limit {
        Some(max) => {
            ("Memory", format!("{lines} of {} lines, {chars} of {} characters", max.lines, max.chars))
        }
        None => ("Global", format!("{}, {chars} characters", count(lines, "line"))),
    };
    let mut rows =
        vec![row(name, format!("{size}; {}, {} pinned", count(file.entries, "entry"), file.pinned))];
    if file.not_loaded > 0 {
        let entries = count(file.not_loaded, "entry");
        rows.push(row(
            "",
            paint(WARNING, format!("{entries} past the load limits. Run `claude-memory gc`.")),
        ));
    }
    rows.push(row("", paint(FAINT, file.path.display())));
    rows
}

pub fn log(app: &App, wanted: usize) -> Result<()> {
    let lines = memcore::log::tail(&app.layout, wanted).map_err(memcore::Error::from)?;
    let none = (lines.is_empty() && wanted > 0).then(|| "Nothing is logged yet.".into());
    app.print(json!({"lines": lines}), lines.into_iter().chain(none))
}
