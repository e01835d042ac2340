//! Reads from the settings how old and how large the stored conversations may be.

use chrono::TimeDelta;
use memagents::Agent;
use memcore::{Time, cleanup_period_days};

use crate::{Context, Result};

#[derive(Default)]
pub struct Limits {
    /// Sessions that were last active before this are not kept.
    pub cutoff: Time,
    /// The setting behind `cutoff`.
    pub reason: &'static str,
    pub max_bytes: u64,
    pub max_changes: u32,
    pub now: Time,
    /// The agents whose transcripts are taken in.
    pub agents: Vec<Agent>,
}

impl Limits {
    /// Fails for a broken settings file, since that may have asked to keep more, or less, than the default.
    pub fn load(context: &Context) -> Result<Self> {
        let settings = context.global_settings()?;
        let agents = Agent::ALL.into_iter().filter(|agent| agent.is_on(&settings)).collect();
        let history = settings.history;
        let now = context.now();
        let (days, reason) = match history.keep_days {
            _ if !history.enabled => (Some(0), "history.enabled"),
            Some(days) => ((days > 0).then_some(days), "history.keep_days"),
            None => (cleanup_period_days(&context.layout), "cleanupPeriodDays"),
        };
        let cutoff =
            days.and_then(|days| now.checked_sub_signed(TimeDelta::days(days.into()))).unwrap_or_default();
        let (max_bytes, max_changes) = (u64::from(history.max_megabytes) << 20, history.max_changes);
        Ok(Self { cutoff, reason, max_bytes, max_changes, now, agents })
    }

    pub fn keeps_anything(&self) -> bool {
        self.cutoff < self.now
    }
}
