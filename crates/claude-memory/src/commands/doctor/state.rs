//! The database, the index, and the work that waits in them.

use std::collections::BTreeMap;

use memapi::{QueuedJob, Stats};
use memcore::Project;
use memcore::text::count;
use memstore::db;
use memstore::ingest::held;

use super::Finding;
use crate::app::App;
use crate::output::local_time;

pub fn check(app: &App, project: &Project) -> Vec<Finding> {
    let mut findings = match db::database_damage(&app.layout) {
        Some(damage) => vec![Finding::problem(
            "state",
            format!("state.db is damaged ({damage})"),
            "Run `claude-memory flush`, which sets it aside and saves all that can be read. Memory files are not affected.",
        )],
        None => from_database(app, project).unwrap_or_else(|error| vec![Finding::error("state", error)]),
    };
    findings.push(match meminstall::index_items(&app.layout) {
        Ok(Some(items)) => Finding::ok("index", count(items as usize, "item")),
        Ok(None) => {
            Finding::warning("index", "not built yet", "Start a session, or run `claude-memory index`.")
        }
        Err(error) => Finding::error("index", error),
    });
    findings
}

fn from_database(app: &App, project: &Project) -> anyhow::Result<Vec<Finding>> {
    let memory = app.memory()?;
    let context = memory.context()?;
    let others = meminstall::collisions(context, project)?;
    let names: Vec<String> = others.iter().map(|root| root.display().to_string()).collect();
    let mut findings = vec![if names.is_empty() {
        Finding::ok("collisions", "no other project has this memory folder")
    } else {
        Finding::warning(
            "collisions",
            format!("this memory folder is also that of {}", names.join(", ")),
            "Rename one of them, or give each its own autoMemoryDirectory in .claude/settings.local.json.",
        )
    }];
    let stats = memory.stats()?;
    findings.extend([queue(&stats), set_aside(&stats), spend(&stats)]);
    findings.extend(accounts(&stats));
    if let held @ 1.. = held::waiting(&app.layout)?.len() {
        let detail = format!("{} from before the build not yet taken in", count(held, "event"));
        findings.push(Finding::warning("queue", detail, "Run `claude-memory setup`."));
    }
    let access = if context.is_read_only() { ", but read-only here, as in the Bash sandbox" } else { "" };
    findings.push(Finding::ok("state", format!("state.db is sound{access}")));
    Ok(findings)
}

fn queue(stats: &Stats) -> Finding {
    let jobs: Vec<&QueuedJob> = stats.queue.iter().filter(|job| !job.set_aside).collect();
    if let Some(pause) = &stats.paused {
        let detail = format!("model calls are paused until {}: {}", local_time(pause.until), pause.reason);
        return Finding::warning("queue", detail, "Mend that, then run `claude-memory flush`.");
    }
    match jobs.iter().find(|job| job.last_error.is_some()).or(jobs.first()) {
        None => Finding::ok("queue", "empty"),
        Some(job) => Finding::warning(
            "queue",
            format!("{} (one of them: {}){}", count(jobs.len(), "job"), job.status, last_error(job)),
            "`claude-memory stats` lists them, and `claude-memory flush` runs them now.",
        ),
    }
}

/// One finding for each reason why jobs wait for an account.
fn accounts(stats: &Stats) -> Vec<Finding> {
    let mut waiting = BTreeMap::new();
    for job in &stats.queue {
        if let Some(advice) = &job.account_advice {
            *waiting.entry((&job.status, advice)).or_default() += 1;
        }
    }
    let finding = |((status, advice), jobs)| {
        Finding::warning("account", format!("{} {status}", count(jobs, "job")), advice)
    };
    waiting.into_iter().map(finding).collect()
}

fn set_aside(stats: &Stats) -> Finding {
    let jobs: Vec<&QueuedJob> = stats.queue.iter().filter(|job| job.set_aside).collect();
    match jobs.last() {
        None => Finding::ok("set aside", "no jobs"),
        Some(job) => Finding::problem(
            "set aside",
            format!("{} failed too often{}", count(jobs.len(), "job"), last_error(job)),
            "Mend that, then run `claude-memory flush`.",
        ),
    }
}

fn last_error(job: &QueuedJob) -> String {
    job.last_error.as_ref().map(|error| format!(": {error}")).unwrap_or_default()
}

fn spend(Stats { spend, .. }: &Stats) -> Finding {
    let (usd, calls) = (spend.today.usd, spend.today.calls);
    let today =
        format!("${usd:.2} of ${:.2} and {calls} of {} calls today", spend.usd_per_day, spend.calls_per_day);
    match &spend.cap_reached {
        None => Finding::ok("spend", today),
        Some(cap) => Finding::warning("spend", format!("{today}: {cap}"), cap.advice()),
    }
}
