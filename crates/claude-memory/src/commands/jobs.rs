//! Runs the worker, or its work right now: `flush`, `index`, `maintain` and the hidden commands.

use std::cell::OnceCell;

use anyhow::Result;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use memapi::{IndexProgress, Outcome, Report};
use memcore::files::Lock;
use memcore::text::count;
use serde_json::{Value, json};

use crate::app::App;
use crate::exit::{Unfinished, ensure_none};
use crate::output::{FAINT, paint, printable, runnable, warn};

pub fn flush(app: &App, rescue: bool) -> Result<()> {
    let report = memapi::flush(&app.layout, &app.environment, rescue)?;
    let is_idle = report.jobs.is_empty() && report.errors.is_empty();
    let lines = if is_idle { vec!["No jobs are waiting.".into()] } else { job_lines(&report, true) };
    app.print(report_json(&report), lines)?;
    check_report(&report)
}

pub fn index(app: &App, rebuild: bool) -> Result<()> {
    // It draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(0).with_style(style);
    let embedding_style = ProgressStyle::with_template("Embedding {wide_bar} {pos}/{len}, {eta} left")?;
    let first_left = OnceCell::new();
    let indexed = app.memory()?.index(rebuild, |progress| match progress {
        IndexProgress::Reading(progress) => {
            let is_reading = progress.bytes_read < progress.total_bytes;
            bar.set_message(if is_reading { "Reading transcripts" } else { "Indexing" });
            bar.set_length(progress.total_bytes);
            bar.set_position(progress.bytes_read);
        }
        IndexProgress::Embedding(left) => {
            let total = first_left.get_or_init(|| {
                bar.set_style(embedding_style.clone());
                bar.reset();
                bar.set_length(left as u64);
                left
            });
            bar.set_position(total.saturating_sub(left) as u64);
        }
    });
    bar.finish_and_clear();
    let indexed = indexed?;
    indexed.warnings.iter().for_each(warn);
    let (read, size) =
        (count(indexed.transcripts_read, "new or changed transcript"), HumanBytes(indexed.bytes_read));
    let (items, sessions) = (count(indexed.items as usize, "item"), count(indexed.sessions, "session"));
    let line =
        format!("Read {read} ({size}). The search index has {items}, from {sessions} and your memory files.");
    let embedded = (indexed.embedded > 0)
        .then(|| format!("Embedded {} for search by meaning.", count(indexed.embedded, "text")));
    app.print(&indexed, [line].into_iter().chain(embedded))
}

pub fn maintain(app: &App, force: bool) -> Result<()> {
    let memory = app.memory()?;
    let (mut tasks, mut lines, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for (task, outcome) in memory.maintain(force)? {
        let outcome = outcome.map_err(|error| error.to_string());
        tasks.push(json!({"task": task, "result": outcome.as_ref().ok(), "error": outcome.as_ref().err()}));
        match outcome {
            Ok(result) => lines.push(printable(format!("{}: {result}", task.name()))),
            Err(error) => failures.push(format!("{}: {error}", task.name())),
        }
    }
    let folder = app.layout.distilled(&memory.project);
    lines.extend(folder.exists().then(|| paint(FAINT, format!("The files are in {}.", folder.display()))));
    app.print(json!({"tasks": tasks, "folder": folder.to_string_lossy()}), lines)?;
    Ok(ensure_none(failures).map_err(|causes| Unfinished(causes.to_string()))?)
}

/// Queues the sessions that ran before there were binaries. The launcher and the installer call it.
pub fn catch_up(app: &App) -> Result<()> {
    let events = memapi::release_held_events(&app.layout, &app.environment)?;
    app.print(json!({"events": events}), [format!("Caught up on {}.", count(events, "event"))])
}

/// Runs the background process that hooks start. Its errors go to the log, since nobody is watching.
pub fn worker(App { layout, environment, .. }: &App, wait: bool) -> Result<()> {
    // Whatever started Claude Code may wait for a pipe or a lock that has reached us through the hook.
    memcore::platform::close_inherited_files();
    // The project's folder may be deleted or unmounted while we wait.
    std::env::set_current_dir("/")?;
    let served = memapi::serve(layout, environment);
    if let Some(error) = served.as_ref().err().filter(|_| layout.data().exists()) {
        memcore::log::write(layout, environment.now(), format_args!("worker: {error}"));
    }
    if wait {
        drop(Lock::wait(&memagents::wake::worker_lock(layout, environment))?);
    }
    Ok(served?)
}

pub fn report_json(report: &Report) -> Value {
    let jobs = report.jobs.iter().map(|(job, outcome)| {
        let (status, detail) = match outcome {
            Outcome::Done(result) => ("done", result.clone()),
            Outcome::Waiting(error) => ("waiting", error.to_string()),
            Outcome::Failed(error) => ("failed", error.to_string()),
        };
        json!({"job": job.to_string(), "session": job.session, "status": status, "detail": detail})
    });
    let errors: Vec<String> = report.errors.iter().map(ToString::to_string).collect();
    json!({"jobs": jobs.collect::<Vec<_>>(), "errors": errors, "still_queued": report.left})
}

/// Describes the jobs that did not fail. `check_report` puts the failures on standard error.
pub fn job_lines(report: &Report, with_waiting: bool) -> Vec<String> {
    let lines = report.jobs.iter().filter_map(|(job, outcome)| match outcome {
        Outcome::Done(result) => Some(format!("done: {job}: {result}")),
        Outcome::Waiting(error) if with_waiting => Some(format!("waiting: {job}: {error}")),
        _ => None,
    });
    lines.map(runnable).map(printable).collect()
}

pub fn check_report(report: &Report) -> Result<()> {
    let failed = report.jobs.iter().filter_map(|(job, outcome)| match outcome {
        Outcome::Failed(error) => Some(format!("{job}: {error}")),
        _ => None,
    });
    let unfinished =
        |causes| Unfinished(format!("{causes}\nNothing is lost. `claude-memory flush` tries again."));
    Ok(ensure_none(report.errors.iter().map(ToString::to_string).chain(failed)).map_err(unfinished)?)
}
