//! Why each job can or cannot run now. The worker acts on it and `stats` shows it.

use std::collections::HashMap;
use std::fmt;

use chrono::{Local, TimeDelta};
use memagents::claude_code::account::Obstacle;
use memcore::settings::Provider;
use memcore::{Settings, Time};
use memmodel::Payer;
use memstore::Context;
use memstore::db::{Job, Work};

use crate::Result;

const BACK_OFF_FACTOR: i64 = 4;
const MAX_BACK_OFF: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Debug, PartialEq)]
pub enum JobStatus {
    Ready,
    NoAccount(Obstacle),
    BackingOff(Time),
    /// An earlier span of the same session goes first, so that later words can supersede it.
    Behind,
    Paused(Time),
    Capped(memmodel::Cap),
    SetAside,
    BrokenSettings,
}

pub fn job_statuses(context: &Context) -> Result<Vec<(Job, JobStatus)>> {
    let now = context.now();
    let mut obstacles = HashMap::new();
    let usage = context.store.usage(now)?;
    let mut judged: Vec<(Job, JobStatus)> = Vec::new();
    for job in context.store.jobs()? {
        let Ok(settings) = context.settings(&job.project) else {
            judged.push((job, JobStatus::BrokenSettings));
            continue;
        };
        let is_earlier_span = |(other, status): &(Job, JobStatus)| {
            let both_learn = matches!((other.work, job.work), (Work::Learn(_), Work::Learn(_)));
            both_learn
                && other.session == job.session
                && !matches!(status, JobStatus::SetAside | JobStatus::NoAccount(_))
        };
        let task = memmodel::Task::of(job.work);
        let payer = Payer::of_job(&job);
        let obstacle = *obstacles
            .entry((job.provider.clone(), job.project.directory.clone()))
            .or_insert_with(|| payer.own_route(context).err());
        let status = if job.attempts >= settings.retry.attempts {
            JobStatus::SetAside
        } else if let Some(obstacle) = obstacle.filter(|obstacle| holds_back(*obstacle, &job, &settings)) {
            JobStatus::NoAccount(obstacle)
        } else if let Some(retry_at) = retry_at(&job, &settings, now) {
            JobStatus::BackingOff(retry_at)
        } else if matches!(job.work, Work::CleanUp(_)) {
            // It does what it can without a model.
            JobStatus::Ready
        } else if let Some(pause) = memmodel::active_pause(context, &payer, task, &settings)? {
            if pause.is_asked_for {
                JobStatus::BackingOff(pause.until)
            } else {
                JobStatus::Paused(pause.until)
            }
        } else if let Some(cap) = memmodel::Cap::reached(&usage, task, job.attended, &settings.spend) {
            JobStatus::Capped(cap)
        } else if judged.iter().any(is_earlier_span) {
            JobStatus::Behind
        } else {
            JobStatus::Ready
        };
        judged.push((job, status));
    }
    Ok(judged)
}

/// Another account has its own worker. An account that no worker can use need not hold back every job.
fn holds_back(obstacle: Obstacle, job: &Job, settings: &Settings) -> bool {
    let needs_account = memmodel::Task::of(job.work).provider(settings) == Provider::Client
        && !matches!(job.work, Work::CleanUp(_))
        && !settings.privacy.any_account;
    obstacle == Obstacle::OtherAccount || needs_account
}

/// `None` when the job is not backing off. A failure in the future means that the clock was set back.
fn retry_at(job: &Job, settings: &Settings, now: Time) -> Option<Time> {
    let factor = BACK_OFF_FACTOR.pow(job.attempts.clamp(1, 10) - 1);
    let seconds = i64::from(settings.retry.first_wait_seconds) * factor;
    let wait = TimeDelta::seconds(seconds.min(MAX_BACK_OFF.num_seconds()));
    job.failed_at.filter(|&at| job.attempts > 0 && (at..at + wait).contains(&now)).map(|at| at + wait)
}

impl fmt::Display for JobStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let clock = |time: &Time| time.with_timezone(&Local).format("%H:%M");
        match self {
            Self::Ready => write!(formatter, "ready"),
            Self::NoAccount(obstacle) => write!(formatter, "waiting, since {obstacle}"),
            Self::BackingOff(until) => write!(formatter, "failed, and is tried again at {}", clock(until)),
            Self::Behind => write!(formatter, "waiting for an earlier part of its session"),
            Self::Paused(until) => write!(formatter, "paused until {}", clock(until)),
            Self::Capped(cap) => write!(formatter, "waiting, since {cap}"),
            Self::SetAside => write!(formatter, "set aside after repeated failures; `flush` tries it again"),
            Self::BrokenSettings => write!(formatter, "waiting for a settings file to be mended"),
        }
    }
}
