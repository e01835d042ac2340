//! Gathers the figures for `claude-memory stats` and the viewer's charts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::{Days, NaiveDate};
use memcore::files::TextFile;
use memcore::memory::{Document, LOAD_LIMIT, Scope, Size};
use memcore::{Project, SessionId, local_date, settings};
use memmodel::Task;
use memstore::db::{Span, Usage};
use memstore::{Context, ingest};
use memworker::Depth;
use memworker::queue::{JobStatus, job_statuses};
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result, RuleView, rules};

const RECENT_DAYS: u64 = 30;

#[derive(Debug, Serialize)]
pub struct Stats {
    pub project: PathBuf,
    pub excluded: bool,
    pub learning: bool,
    pub searchable_sessions: usize,
    pub recent: Recent,
    pub memory: Vec<FileStats>,
    pub rules: Vec<RuleView>,
    pub proposals_waiting: usize,
    pub queue: Vec<QueuedJob>,
    /// Sessions with new text that is not due yet.
    pub sessions_waiting: usize,
    pub spend: Spend,
    pub paused: Option<memmodel::ActivePause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<memstore::db::SharingStatus>,
    pub refused_operations: BTreeMap<String, u64>,
    pub damaged_transcript_lines: u64,
    pub warnings: Vec<String>,
}

/// What memcore gave to sessions and what it spent in the last `days`, over all projects.
#[derive(Debug, Default, Serialize)]
pub struct Recent {
    pub days: u64,
    pub briefs: u64,
    /// Counts the prompts and failed tool calls that got notes.
    pub recalls: u64,
    pub compactions: u64,
    pub tokens: u64,
    pub usd: f64,
    pub calls: u32,
}

#[derive(Debug, Serialize)]
pub struct FileStats {
    pub scope: Scope,
    pub path: PathBuf,
    pub size: Size,
    /// An estimate for the part that every session loads.
    pub tokens: usize,
    /// `None` for the global file, which is loaded whole.
    pub load_limit: Option<Size>,
    pub entries: usize,
    pub pinned: usize,
    pub not_loaded: usize,
}

#[derive(Debug, Serialize)]
pub struct QueuedJob {
    pub job: String,
    pub session: SessionId,
    pub status: String,
    /// What to do, if it waits for an account that cannot be used here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account_advice: Option<String>,
    pub set_aside: bool,
    pub attempts: u32,
    pub last_error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Spend {
    pub today: Usage,
    pub usd_per_day: f64,
    pub calls_per_day: u32,
    pub cap_reached: Option<memmodel::Cap>,
}

/// One day's usage over all projects. The last three fields count the tokens that were injected.
#[derive(Debug, Serialize)]
pub struct Day {
    pub day: NaiveDate,
    pub usd: f64,
    pub calls: u32,
    pub brief: u64,
    pub recall: u64,
    pub compaction: u64,
}

#[derive(Debug, Serialize)]
pub struct DailyUsage {
    pub days: Vec<Day>,
    pub usd_per_day: f64,
    pub calls_per_day: u32,
}

impl Memory {
    /// Returns the usage of the last `count` days, ending with today, and the daily caps.
    pub fn usage(&self, count: u32) -> Result<DailyUsage> {
        let (context, project) = self.stored()?;
        let first = local_date(context.now()) - Days::new(count.saturating_sub(1).into());
        let injected = memcore::injected::by_day(&context.layout, first)?;
        let day = |day: NaiveDate| {
            let Usage { usd, calls, .. } = context.store.usage_on(day)?.all;
            let [brief, recall, compaction, hold] = injected.get(&day).copied().unwrap_or_default().tokens;
            Ok(Day { day, usd, calls, brief, recall: recall + hold, compaction })
        };
        let days = first.iter_days().take(count as usize).map(day).collect::<Result<_>>()?;
        let caps = context.readable_settings(project).spend;
        Ok(DailyUsage { days, usd_per_day: caps.usd_per_day, calls_per_day: caps.calls_per_day })
    }

    /// Gathers the figures. What cannot be read becomes a warning, since this is where people look when something is wrong.
    pub fn stats(&self) -> Result<Stats> {
        let Opened { context, project, caught_up } = self.read(Depth::Due)?;
        let mut warnings: Vec<String> = caught_up.errors.iter().map(ToString::to_string).collect();
        let settings = context.readable_settings(project);
        warnings
            .retain(|warning| settings.problems.iter().all(|problem| !warning.contains(&problem.message)));
        warnings.extend(settings.problems.iter().map(ToString::to_string));
        let files = Scope::ALL.map(|scope| {
            file_stats(context, project, scope).map_err(|error| warnings.push(error.to_string()))
        });
        let recent = recent(context).map_err(|error| warnings.push(error.to_string())).unwrap_or_default();
        let rules = rules::list(context, project);
        warnings.extend(rules.warnings);
        warnings.sort();
        warnings.dedup();

        let mut sessions_waiting = 0;
        for session in context.store.watched_sessions()? {
            let turns = context.store.own_turns(&session.id, Span::after(session.queued_seq))?;
            sessions_waiting += usize::from(ingest::is_worth_a_call(&turns, &settings));
        }
        let queued = job_statuses(context)?.into_iter().map(|(job, status)| QueuedJob {
            job: job.to_string(),
            status: status.to_string(),
            account_advice: match status {
                JobStatus::NoAccount(obstacle) => Some(obstacle.advice()),
                _ => None,
            },
            set_aside: status == JobStatus::SetAside,
            session: job.session,
            attempts: job.attempts,
            last_error: job.error,
        });
        let usage = context.store.usage(context.now())?;
        let caps @ &settings::Spend { usd_per_day, calls_per_day, .. } = &settings.spend;
        let cap_reached = memmodel::Cap::reached(&usage, Task::Learn, usage.unattended.calls == 0, caps);
        let caller = memmodel::Caller::for_command(context, project, &settings);
        let pauses: Vec<_> =
            Task::ALL.iter().map(|task| caller.active_pause(*task)).collect::<Result<_, _>>()?;
        Ok(Stats {
            project: project.root.clone(),
            excluded: settings.excludes(project, &context.environment),
            learning: settings.learning.enabled,
            searchable_sessions: context.store.searchable_sessions(project)?,
            recent,
            memory: files.into_iter().flatten().collect(),
            rules: rules.rules,
            // A memory file that cannot be read has its own warning.
            proposals_waiting: memstore::edit::Waiting::list(context, project)
                .map_or(0, |waiting| waiting.len()),
            queue: queued.collect(),
            sessions_waiting,
            spend: Spend { today: usage.all, usd_per_day, calls_per_day, cap_reached },
            paused: pauses.into_iter().flatten().next(),
            service: memworker::sharing::status(context, project)?,
            refused_operations: context.store.refusal_counts(project)?,
            damaged_transcript_lines: context.store.damaged_lines(project)?,
            warnings,
        })
    }
}

fn recent(context: &Context) -> Result<Recent> {
    let first = local_date(context.now()) - Days::new(RECENT_DAYS - 1);
    let injected = memcore::injected::by_day(&context.layout, first)?;
    let mut recent = Recent { days: RECENT_DAYS, ..Recent::default() };
    for day in first.iter_days().take(RECENT_DAYS as usize) {
        let given = injected.get(&day).copied().unwrap_or_default();
        let [briefs, recalls, compactions, _] = given.times;
        let usage = context.store.usage_on(day)?.all;
        recent.briefs += briefs;
        recent.recalls += recalls;
        recent.compactions += compactions;
        recent.tokens += given.tokens.iter().sum::<u64>();
        recent.usd += usage.usd;
        recent.calls += usage.calls;
    }
    Ok(recent)
}

fn file_stats(context: &Context, project: &Project, scope: Scope) -> Result<FileStats> {
    let path = scope.memory_file(&context.layout, project);
    let document = Document::parse(TextFile::read_text(&path)?);
    let load_limit = (scope == Scope::Project).then_some(LOAD_LIMIT);
    let loaded = load_limit.map_or(document.text().len(), |_| document.loaded_length());
    Ok(FileStats {
        scope,
        path,
        size: document.size(),
        tokens: memcore::text::tokens(&document.text()[..loaded]),
        load_limit,
        entries: document.entries().len(),
        pinned: document.entries().iter().filter(|entry| entry.pinned).count(),
        not_loaded: load_limit.map_or(0, |_| document.unloaded_entries().len()),
    })
}
