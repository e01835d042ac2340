//! Runs `stats` and `log`.

use anyhow::Result;
use memapi::{FileStats, Recent, RuleState, RuleView, SharingStatus, Stats};
use memcore::text::{count, short_line};
use serde_json::json;

use crate::app::App;
use crate::output::{FAINT, caution, hint, local_time, paint, printable, row, runnable};

const MAX_RULES: usize = 3;

/// Prints what memcore did for the user, then what memory holds, and last whatever needs their attention.
pub fn stats(app: &App) -> Result<()> {
    let stats = app.memory()?.stats()?;
    let mut lines = vec![row("Project", printable(stats.project.display()))];
    if stats.excluded {
        lines.push(row("", caution("It is excluded, so nothing from it is stored or sent.")));
    }
    lines.push(row(
        "Searchable",
        match stats.searchable_sessions {
            0 if !stats.excluded => {
                runnable("no sessions yet. `claude-memory index` reads any earlier ones.")
            }
            sessions => count(sessions, "session"),
        },
    ));
    lines.extend(rule_rows(&stats.rules));
    lines.extend(given_rows(&stats.recent));
    lines.extend(spend_rows(&stats));
    lines.push(String::new());
    lines.extend(stats.memory.iter().flat_map(file_rows));
    if stats.proposals_waiting > 0 {
        let waiting = count(stats.proposals_waiting, "proposal");
        lines.push(row("Review", caution(format!("{waiting} waiting. Run `claude-memory review`."))));
    }
    lines.extend(queue_rows(&stats));
    lines.extend(stats.service.iter().flat_map(service_rows));
    if !stats.refused_operations.is_empty() {
        let reasons: Vec<String> =
            stats.refused_operations.iter().map(|(reason, times)| format!("{reason}: {times}")).collect();
        let changes = count(stats.refused_operations.values().sum::<u64>() as usize, "change");
        lines.push(row("Refused", format!("{changes} that the model proposed ({})", reasons.join("; "))));
    }
    if stats.damaged_transcript_lines > 0 {
        lines.push(row("Skipped", count(stats.damaged_transcript_lines as usize, "damaged transcript line")));
    }
    lines.extend(stats.warnings.iter().map(|warning| row("Warning", caution(warning))));
    app.print(&stats, lines)
}

fn rule_rows(rules: &[RuleView]) -> Vec<String> {
    if rules.is_empty() {
        return vec![row("Rules", runnable("none yet. `claude-memory rules suggest` proposes some."))];
    }
    let on = rules.iter().filter(|rule| rule.state == RuleState::On).count();
    let mut acted = Vec::from_iter(rules.iter().filter(|rule| rule.tally.held > 0));
    acted.sort_by_key(|rule| std::cmp::Reverse(rule.tally.held));
    let record = match acted.iter().map(|rule| rule.tally.held).sum() {
        0 => "no call held yet".into(),
        held => {
            let followed = acted.iter().map(|rule| rule.tally.followed).sum();
            format!("held {}, and Claude changed course {}", count(held, "call"), count(followed, "time"))
        }
    };
    let mut rows = vec![row("Rules", format!("{record} ({on} of {} on)", count(rules.len(), "rule")))];
    rows.extend(acted.iter().take(MAX_RULES).map(|RuleView { id, text, tally, .. }| {
        let record = format!("followed {} of {}", tally.followed, count(tally.held, "time"));
        row("", format!("{}  {record}: {}", paint(FAINT, id), printable(short_line(text, 60))))
    }));
    if acted.len() > MAX_RULES {
        rows.push(row("", hint(format!("`claude-memory rules` lists {} more.", acted.len() - MAX_RULES))));
    }
    rows
}

fn given_rows(Recent { days, briefs, recalls, compactions, tokens, .. }: &Recent) -> Vec<String> {
    let occasions = [
        (recalls, "on a prompt or an error"),
        (briefs, "at a session's start"),
        (compactions, "after a compaction"),
    ];
    let given: Vec<String> = (occasions.iter().filter(|(times, _)| **times > 0))
        .map(|(times, occasion)| format!("{times} {occasion}"))
        .collect();
    if given.is_empty() {
        return vec![row("Notes given", format!("none in the last {days} days"))];
    }
    let period = format!("about {tokens} tokens in the last {days} days, in all projects");
    vec![row("Notes given", given.join(", ")), row("", paint(FAINT, period))]
}

fn spend_rows(Stats { spend, recent, paused, .. }: &Stats) -> Vec<String> {
    let usd = format!("${:.2} of ${:.2}", spend.today.usd, spend.usd_per_day);
    let mut rows =
        vec![row("Spend today", format!("{usd}, {} of {} calls", spend.today.calls, spend.calls_per_day))];
    if recent.calls > spend.today.calls {
        let calls = count(recent.calls as usize, "call");
        let total =
            format!("${:.2} and {calls} in the last {} days, in all projects", recent.usd, recent.days);
        rows.push(row("", paint(FAINT, total)));
    }
    rows.extend(spend.cap_reached.iter().map(|cap| row("", caution(cap))));
    rows.extend(
        paused.iter().map(|pause| {
            row("Paused", caution(format!("until {}: {}", local_time(pause.until), pause.reason)))
        }),
    );
    rows
}

fn queue_rows(stats: &Stats) -> Vec<String> {
    let mut queued = if stats.queue.is_empty() { "empty".into() } else { count(stats.queue.len(), "job") };
    if stats.sessions_waiting > 0 {
        queued += &format!("; {} to learn from later", count(stats.sessions_waiting, "session"));
    }
    if !stats.learning {
        queued += "; learning is off";
    }
    let mut rows = vec![row("Queue", queued)];
    for job in &stats.queue {
        rows.push(row("", printable(runnable(format!("{}: {}", job.job, job.status)))));
        if let Some(error) = &job.last_error {
            rows.push(row("", hint(format!("  attempt {}: {error}", job.attempts))));
        }
    }
    rows
}

fn service_rows(status: &SharingStatus) -> Vec<String> {
    let pulled = |at| format!("{}, pulled {}", count(status.memories, "memory"), local_time(at));
    let mut copy = status.pulled_at.map_or("nothing pulled yet".into(), pulled);
    copy.extend((status.waiting > 0).then(|| format!("; {} waiting", count(status.waiting, "change"))));
    let trouble = status.error.iter().chain(&status.notes).map(|line| row("", caution(line)));
    [row("Service", copy)].into_iter().chain(trouble).collect()
}

fn file_rows(file: &FileStats) -> Vec<String> {
    let name = if file.load_limit.is_some() { "Memory" } else { "Global" };
    let held = match file.entries {
        0 if file.tokens == 0 => "no entries yet".into(),
        entries => format!(
            "{}, {} pinned; about {} in every session",
            count(entries, "entry"),
            file.pinned,
            count(file.tokens, "token")
        ),
    };
    let mut rows = vec![row(name, held)];
    if let Some(max) = file.load_limit.filter(|_| file.tokens > 0) {
        let (lines, chars) = (file.size.lines, file.size.chars);
        let size = format!("{lines} of {} lines, {chars} of {} characters", max.lines, max.chars);
        rows.push(row("", format!("{size} that Claude Code loads")));
    }
    if file.not_loaded > 0 {
        let entries = count(file.not_loaded, "entry");
        rows.push(row(
            "",
            caution(format!("Claude does not see the last {entries}. Run `claude-memory gc`.")),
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
