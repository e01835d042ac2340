//! Finds what the user keeps coming back to: skills, agents, and feedback that they had to repeat.

use std::collections::{BTreeMap, BTreeSet};

use membrief::state::{Habit, Habits};
use memcore::transcript::Kind;
use memcore::{Project, Settings, text};
use serde::Serialize;

use crate::{Context, Result};

#[derive(Debug, Default, Serialize)]
pub struct Preferences {
    pub skills: Vec<Habit>,
    pub agents: Vec<Habit>,
    pub feedback: Vec<Habit>,
    /// The user's own words, whether or not they became an entry.
    pub repeated: Vec<Habit>,
    pub sessions_scanned: usize,
    pub sessions_skipped: usize,
    pub sessions_truncated: usize,
    /// Counts only the extracted text.
    pub bytes_read: usize,
    /// Has a line for each limit that left something out.
    pub limits: Vec<String>,
}

/// Returns the habits for the brief. The scan is repeated only once a session has ended or been taken in.
pub(super) fn habits(
    context: &Context,
    project: &Project,
    settings: &Settings,
    old: Habits,
) -> Result<Habits> {
    let basis = format!("{:?} {}", settings.preferences, context.store.ended_sessions_stamp(project)?);
    let basis = text::fingerprint(basis + &context.store.forgetting_count()?.to_string());
    if !settings.preferences.enabled || old.basis == basis {
        return Ok(if settings.preferences.enabled { old } else { Habits::default() });
    }
    let Preferences { skills, limits, .. } = scan(context, project, settings)?;
    // A line ends with its setting. Its count grows with every session, which is no news.
    let setting = |line: &String| line.rsplit_once('(').map(|(_, setting)| setting.to_owned());
    for line in limits.iter().filter(|line| old.limits.iter().all(|known| setting(known) != setting(line))) {
        context.log(format_args!("{}: {line}", project.name()));
    }
    Ok(Habits { skills, limits, basis })
}

pub fn scan(context: &Context, project: &Project, settings: &Settings) -> Result<Preferences> {
    let unless_zero = |limit: usize| if limit == 0 { usize::MAX } else { limit };
    let max_sessions = unless_zero(settings.preferences.max_sessions);
    let max_bytes = unless_zero(settings.preferences.max_bytes_per_session);
    let sessions = context.store.sessions_by_modification(project)?;
    let mut found = Preferences::default();
    let mut uses = BTreeMap::<(bool, String), BTreeSet<usize>>::new();
    for (number, session) in sessions.iter().take(max_sessions).enumerate() {
        let mut bytes = 0;
        let is_whole = context.store.visit_turns(session, |turn| {
            let has_room = bytes + turn.text.len() <= max_bytes;
            bytes += if has_room { turn.text.len() } else { 0 };
            if has_room && matches!(turn.kind, Kind::Skill | Kind::Agent) {
                uses.entry((turn.kind == Kind::Skill, turn.text)).or_default().insert(number);
            }
            has_room
        })?;
        found.sessions_scanned += 1;
        found.sessions_truncated += usize::from(!is_whole);
        found.bytes_read += bytes;
    }
    found.sessions_skipped = sessions.len() - found.sessions_scanned;

    let used = |is_skill| {
        uses.iter()
            .filter(move |((own, _), _)| *own == is_skill)
            .map(|((_, name), sessions)| (name.clone(), sessions.len()))
    };
    (found.skills, found.agents) = (frequent(used(true), settings), frequent(used(false), settings));
    if found.sessions_skipped > 0 {
        let count = text::count(found.sessions_skipped, "older session");
        found.limits.push(format!(
            "the count of skills and agents leaves out {count} (preferences.max_sessions = {max_sessions})"
        ));
    }
    if found.sessions_truncated > 0 {
        let count = text::count(found.sessions_truncated, "session");
        let limit = format!("preferences.max_bytes_per_session = {max_bytes}");
        found.limits.push(format!("the count of skills and agents reads only part of {count} ({limit})"));
    }
    Ok(found)
}

/// Keeps the names that enough sessions have used, with the most frequent first.
pub fn frequent(counts: impl Iterator<Item = (String, usize)>, settings: &Settings) -> Vec<Habit> {
    let mut habits: Vec<Habit> = counts
        .map(|(name, sessions)| Habit { name, sessions })
        .filter(|habit| habit.sessions >= settings.preferences.min_sessions)
        .collect();
    habits.sort_by_key(|habit| std::cmp::Reverse(habit.sessions));
    habits
}
