//! Checks a call against the day's spending caps, and against the share of them that its kind of work has.

use std::fmt;

use memcore::settings::Spend;
use memstore::db::{DayUsage, Usage};
use serde::{Serialize, Serializer};

use crate::Task;

/// The rest of a day's cap is kept for session memory.
pub const SHARE_BESIDES_NOTES: f64 = 0.8;
const SHARE_UNATTENDED: f64 = 0.25;

/// A spending cap that forbids a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cap {
    kind: Kind,
    usd_per_day: f64,
    calls_per_day: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    ZeroPerDay,
    ZeroPerCall,
    Daily,
    BesidesNotes,
    Unattended,
}

impl Cap {
    /// Returns the cap that forbids another call of this kind today.
    pub fn reached(usage: &DayUsage, task: Task, attended: bool, caps: &Spend) -> Option<Self> {
        let Spend { usd_per_day, calls_per_day, usd_per_call, .. } = *caps;
        let reaches = |used: Usage, share: f64| {
            f64::from(used.calls) >= f64::from(calls_per_day) * share || used.usd >= usd_per_day * share
        };
        let checks = [
            (Kind::ZeroPerDay, calls_per_day == 0 || usd_per_day <= 0.0),
            (Kind::ZeroPerCall, usd_per_call <= 0.0),
            (Kind::Daily, reaches(usage.all, 1.0)),
            (
                Kind::BesidesNotes,
                task != Task::SessionNotes && reaches(usage.besides_notes, SHARE_BESIDES_NOTES),
            ),
            (Kind::Unattended, !attended && reaches(usage.unattended, SHARE_UNATTENDED)),
        ];
        checks.into_iter().find(|(_, is_reached)| *is_reached).map(|(kind, _)| Self {
            kind,
            usd_per_day,
            calls_per_day,
        })
    }

    pub fn ends_tomorrow(self) -> bool {
        !matches!(self.kind, Kind::ZeroPerDay | Kind::ZeroPerCall)
    }

    pub fn advice(self) -> &'static str {
        if self.ends_tomorrow() {
            "Calls resume tomorrow, or when you raise the cap. `claude-memory config list --all` shows the caps under `spend`."
        } else {
            "Work waits until you raise the cap. `claude-memory config list --all` shows the caps under `spend`."
        }
    }
}

impl fmt::Display for Cap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let daily = format!("daily cap of ${:.2} or {} calls", self.usd_per_day, self.calls_per_day);
        match self.kind {
            Kind::ZeroPerDay => write!(formatter, "model calls are off because of the {daily}"),
            Kind::ZeroPerCall => write!(formatter, "model calls are off, since the cap for one call is $0"),
            Kind::Daily => write!(formatter, "the {daily} is reached"),
            Kind::BesidesNotes => {
                write!(formatter, "80% of the {daily} is used, and the rest is reserved for session notes")
            }
            Kind::Unattended => {
                write!(formatter, "`claude -p` sessions have used their 25% of the {daily}")
            }
        }
    }
}

impl Serialize for Cap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAPS: Spend = Spend { usd_per_day: 2.0, calls_per_day: 20, usd_per_call: 0.5 };

    fn kind(calls: [u32; 3], task: Task, attended: bool, caps: &Spend) -> Option<Kind> {
        let [all, besides_notes, unattended] = calls.map(|calls| Usage { calls, ..Usage::default() });
        Cap::reached(&DayUsage { all, besides_notes, unattended }, task, attended, caps).map(|cap| cap.kind)
    }

    #[test]
    fn the_last_fifth_is_for_session_notes_alone() {
        assert_eq!(kind([15, 15, 0], Task::Learn, true, &CAPS), None);
        assert_eq!(kind([16, 16, 0], Task::Learn, true, &CAPS), Some(Kind::BesidesNotes));
        assert_eq!(kind([19, 16, 0], Task::SessionNotes, true, &CAPS), None);
        assert_eq!(kind([20, 16, 0], Task::SessionNotes, true, &CAPS), Some(Kind::Daily));
    }

    #[test]
    fn unattended_sessions_stop_at_a_quarter_and_hold_back_no_person() {
        assert_eq!(kind([4, 4, 4], Task::Learn, false, &CAPS), None);
        assert_eq!(kind([5, 5, 5], Task::Learn, false, &CAPS), Some(Kind::Unattended));
        assert_eq!(kind([5, 5, 5], Task::Learn, true, &CAPS), None);
    }

    #[test]
    fn money_counts_as_calls_do() {
        let spent = Usage { usd: 2.0, ..Usage::default() };
        let usage = DayUsage { all: spent, besides_notes: spent, unattended: Usage::default() };
        assert!(Cap::reached(&usage, Task::SessionNotes, true, &CAPS).is_some_and(Cap::ends_tomorrow));
    }

    #[test]
    fn any_cap_of_zero_switches_calls_off() {
        assert_eq!(
            kind([0; 3], Task::Learn, true, &Spend { calls_per_day: 0, ..CAPS }),
            Some(Kind::ZeroPerDay)
        );
        assert_eq!(
            kind([0; 3], Task::Learn, true, &Spend { usd_per_day: 0.0, ..CAPS }),
            Some(Kind::ZeroPerDay)
        );
        assert_eq!(
            kind([0; 3], Task::Learn, true, &Spend { usd_per_call: 0.0, ..CAPS }),
            Some(Kind::ZeroPerCall)
        );
    }
}
