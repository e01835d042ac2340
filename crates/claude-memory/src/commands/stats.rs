use anyhow::Result;
use memapi::{FileStats, Stats};
use memcore::text::count;

use crate::app::App;
use crate::output::{FAINT, STRONG, WARNING, local_time, paint, printable};

pub fn run(app: &App) -> Result<()> {
    app.print(&app.memory()?.stats()?, lines)
}

fn lines(stats: &Stats) -> Vec<String> {
    let mut lines = vec![row("Project", &printable(&stats.project.to_string_lossy()))];
    if stats.excluded {
        lines.push(row("", &paint(WARNING, "excluded: nothing from it is stored or sent")));
    } else if !stats.learning {
        lines.push(row("", &paint(WARNING, "learning is off")));
    }
    lines.extend(stats.memory.iter().flat_map(file_rows));

    let queued = if stats.queue.is_empty() { "empty".into() } else { count(stats.queue.len(), "job") };
    let waiting = (stats.sessions_waiting > 0)
        .then(|| format!("; {} not due yet", count(stats.sessions_waiting, "session")));
    lines.push(row("Queue", &(queued + &waiting.unwrap_or_default())));
    for job in &stats.queue {
        lines.push(row("", &printable(&format!("{}: {}", job.job, job.status))));
        lines.extend(
            job.last_error
                .iter()
                .map(|error| row("", &paint(FAINT, format!("  attempt {}: {error}", job.attempts)))),
        );
    }

    let spend = &stats.spend;
    let (usd, calls) = (spend.today.usd, spend.today.calls);
    lines.push(row(
        "Spend today",
        &format!("${usd:.2} of ${:.2}, {calls} of {} calls", spend.usd_per_day, spend.calls_per_day),
    ));
    lines.extend(spend.cap_reached.iter().map(|cap| row("", &paint(WARNING, cap))));
    let paused =
        stats.paused.iter().map(|pause| format!("until {}: {}", local_time(pause.until), pause.reason));
    lines.extend(paused.map(|pause| row("Paused", &paint(WARNING, pause))));
    lines.extend(stats.service.iter().flat_map(service_rows));
    if !stats.refused_operations.is_empty() {
        let reasons: Vec<String> =
            stats.refused_operations.iter().map(|(reason, times)| format!("{reason}: {times}")).collect();
        let total: u64 = stats.refused_operations.values().sum();
        lines.push(row("Refused", &format!("{total} of the model's operations ({})", reasons.join("; "))));
    }
    if stats.damaged_transcript_lines > 0 {
        lines
            .push(row("Skipped", &count(stats.damaged_transcript_lines as usize, "damaged transcript line")));
    }
    lines.extend(stats.warnings.iter().map(|warning| row("Warning", &paint(WARNING, warning))));
    lines
}

fn service_rows(status: &memapi::SharingStatus) -> Vec<String> {
    let copy = status.pulled_at.map_or("nothing pulled yet".into(), |at| {
        format!("{}, pulled {}", count(status.memories, "memory"), local_time(at))
    });
    let waiting = if status.waiting > 0 {
        format!("; {} waiting", count(status.waiting, "change"))
    } else {
        String::new()
    };
    let trouble = status.error.iter().chain(&status.notes).map(|line| row("", &paint(WARNING, line)));
    [row("Service", &(copy + &waiting))].into_iter().chain(trouble).collect()
}

fn file_rows(file: &FileStats) -> Vec<String> {
    let (lines, chars) = (file.size.lines, file.size.chars);
    let (name, size) = match file.load_limit {
        Some(limit) => {
            ("Memory", format!("{lines} of {} lines, {chars} of {} characters", limit.lines, limit.chars))
        }
        None => ("Global", format!("{}, {chars} characters", count(lines, "line"))),
    };
    let mut rows =
        vec![row(name, &format!("{size}; {}, {} pinned", count(file.entries, "entry"), file.pinned))];
    if file.not_loaded > 0 {
        let warning =
            format!("{} past the load limits. Run `claude-memory gc`.", count(file.not_loaded, "entry"));
        rows.push(row("", &paint(WARNING, warning)));
    }
    rows.push(row("", &paint(FAINT, file.path.display())));
    rows
}

fn row(name: &str, value: &str) -> String {
    format!("{} {value}", paint(STRONG, format!("{name:<12}")))
}
