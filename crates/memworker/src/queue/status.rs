//! Works out why each job can or cannot run now. The worker acts on it and `stats` shows it.

use std::collections::HashMap;
use std::fmt;

use chrono::{Local, TimeDelta};
use memagents::claude_code::account::Obstacle;
use memcore::settings::Provider;
use memcore::{Settings, Time};
use memmodel::{Caller, Cap, Task};
use memstore::Context;
use memstore::db::{Job, JobKind};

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
    Capped(Cap),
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
            let both_learn = matches!((other.work, job.work), (JobKind::Learn(_), JobKind::Learn(_)));
            both_learn
                && other.session == job.session
                && !matches!(status, JobStatus::SetAside | JobStatus::NoAccount(_))
        };
        let task = Task::of(job.work);
        let caller = Caller::for_job(context, &job, &settings);
        let obstacle = *obstacles
            .entry((job.provider.clone(), job.project.directory.clone()))
            .or_insert_with(|| caller.own_route().err());
        let status = if job.attempts >= settings.retry.attempts {
            JobStatus::SetAside
        } else if let Some(obstacle) = obstacle.filter(|obstacle| holds_back(*obstacle, &job, &settings)) {
            JobStatus::NoAccount(obstacle)
        } else if let Some(retry_at) = retry_at(&job, &settings, now) {
            JobStatus::BackingOff(retry_at)
        } else if matches!(job.work, JobKind::CleanUp(_)) {
            // It does what it can without a model.
            JobStatus::Ready
        } else if let Some(pause) = caller.active_pause(task)? {
            let status = if pause.is_asked_for { JobStatus::BackingOff } else { JobStatus::Paused };
            status(pause.until)
        } else if let Some(cap) = Cap::reached(&usage, task, job.attended, &settings.spend) {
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

/// Tells whether the job has to wait. Another account has its own worker, but an account that no worker can use
/// holds back only the jobs that need it.
fn holds_back(obstacle: Obstacle, job: &Job, settings: &Settings) -> bool {
    let needs_account = Task::of(job.work).provider(settings) == Provider::Client
        && !matches!(job.work, JobKind::CleanUp(_))
        && !settings.privacy.any_account;
    obstacle == Obstacle::OtherAccount || needs_account
}

/// Returns when a back-off ends. A failure in the future means that the clock was set back.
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
            Self::BackingOff(until) => write!(formatter, "failed; next try at {}", clock(until)),
            Self::Behind => write!(formatter, "waiting for an earlier part of its session"),
            Self::Paused(until) => write!(formatter, "paused until {}", clock(until)),
            Self::Capped(cap) => write!(formatter, "waiting, since {cap}"),
            Self::SetAside => write!(formatter, "failed too often; `claude-memory flush` tries it again"),
            Self::BrokenSettings => write!(formatter, "waiting for a settings file to be fixed"),
        }
    }
}

#[cfg(test)]
mod tests {
    use memcore::memory::Scope;
    use memstore::db::Span;
    use testkit::Scratch;

    use super::JobStatus::*;
    use super::*;
    use crate::tests::Fixture;

    const NOW: Time = Scratch::NOW;

    /// Queues two spans of one session and then a clean-up, and returns the first job's id.
    fn queue_three(Fixture { context, session, .. }: &Fixture) -> i64 {
        let learn = |seq| JobKind::Learn(Span { first: seq, last: seq, slice: None });
        for work in [learn(1), learn(2), JobKind::CleanUp(Scope::Project)] {
            context.store.queue(session, work).unwrap();
        }
        context.store.jobs().unwrap()[0].id
    }

    fn statuses(fixture: &Fixture) -> Vec<JobStatus> {
        job_statuses(&fixture.context).unwrap().into_iter().map(|(_, status)| status).collect()
    }

    #[test]
    fn a_back_off_grows_fourfold_up_to_a_day_and_holds_back_later_spans() {
        let fixture = Fixture::with_settings("retry.attempts = 100");
        let first = queue_three(&fixture);
        assert_eq!(statuses(&fixture), [Ready, Behind, Ready]);
        for (attempts, minutes) in [(1, 2), (2, 8), (5, 512), (6, 24 * 60), (99, 24 * 60)] {
            fixture.context.store.record_failure(first, attempts, "", NOW).unwrap();
            assert_eq!(statuses(&fixture), [BackingOff(NOW + TimeDelta::minutes(minutes)), Behind, Ready]);
        }
    }

    #[test]
    fn a_back_off_ends_at_its_time_or_when_the_clock_is_set_back() {
        let mut fixture = Fixture::with_settings("");
        fixture.context.store.record_failure(queue_three(&fixture), 1, "", NOW).unwrap();
        for (seconds, is_ready) in [(119, false), (120, true), (-1, true)] {
            fixture.set_clock(TimeDelta::seconds(seconds));
            assert_eq!(statuses(&fixture)[0] == Ready, is_ready, "{seconds}");
        }
    }

    #[test]
    fn a_job_that_is_set_aside_holds_back_no_other() {
        let fixture = Fixture::with_settings("");
        fixture.context.store.record_failure(queue_three(&fixture), 5, "", NOW).unwrap();
        assert_eq!(statuses(&fixture), [SetAside, Ready, Ready]);
    }

    #[test]
    fn a_cap_holds_back_all_but_a_clean_up_until_the_next_day() {
        let mut fixture = Fixture::with_settings("spend.calls_per_day = 1");
        queue_three(&fixture);
        fixture.context.store.start_call(Task::Learn, true, 0, NOW).unwrap();
        assert!(matches!(statuses(&fixture)[..], [Capped(_), Capped(_), Ready]));
        fixture.set_clock(TimeDelta::days(1));
        assert_eq!(statuses(&fixture), [Ready, Behind, Ready]);
    }

    #[test]
    fn a_pause_whose_end_the_provider_named_counts_as_a_back_off() {
        let fixture = Fixture::with_settings("");
        queue_three(&fixture);
        let Fixture { context, session, settings, .. } = &fixture;
        let account =
            Caller::for_command(context, &session.project, settings).own_route().unwrap().fingerprint;
        context.store.extend_pause(&account, "", NOW, None).unwrap();
        let until = NOW + TimeDelta::minutes(15);
        assert_eq!(statuses(&fixture), [Paused(until), Paused(until), Ready]);
        context.store.extend_pause(&account, "", NOW, Some(until)).unwrap();
        assert_eq!(statuses(&fixture), [BackingOff(until), BackingOff(until), Ready]);
    }

    #[test]
    fn another_account_or_broken_settings_hold_back_even_a_clean_up() {
        let mut fixture = Fixture::with_settings("");
        fixture.session.provider = "another".into();
        queue_three(&fixture);
        assert_eq!(statuses(&fixture), vec![NoAccount(Obstacle::OtherAccount); 3]);
        testkit::write(fixture.context.layout.settings(), "[privacy");
        assert_eq!(statuses(&fixture), vec![BrokenSettings; 3]);
    }
}
