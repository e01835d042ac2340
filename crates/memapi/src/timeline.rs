//! Adds to a page of sessions what the viewer shows of each: its journal lines and its notes.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use chrono::NaiveDate;
use memcore::journals::{self, Block, Day, Folder};
use memcore::session::Notes;
use memcore::transcript::paste;
use memcore::{Project, Time, text};
use memstore::Context;
use serde::Serialize;

use crate::{Memory, Result, SessionFilter, SessionView};

const OPENING_CHARS: usize = 240;

#[derive(Debug, Serialize)]
pub struct Timeline {
    pub sessions: Vec<Overview>,
    /// What to skip for the next page, if there is one.
    pub next: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct ActiveDays {
    /// Newest first.
    pub days: Vec<NaiveDate>,
    pub sessions: Vec<Overview>,
    /// The `until` of the next page, if there is one.
    pub older: Option<NaiveDate>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Overview {
    #[serde(flatten)]
    pub session: SessionView,
    /// The time of the last message.
    pub at: Time,
    /// The start of the first message, and its record's id.
    pub opening: String,
    pub first_turn: String,
    pub messages: usize,
    pub left_off: String,
    pub journal: Vec<String>,
    pub notes: Option<Notes>,
}

impl Memory {
    /// Lists one page of sessions, newest first. Sessions whose text is forgotten or no longer kept are left out.
    pub fn timeline(&self, skip: usize, count: usize) -> Result<Timeline> {
        let end = skip.saturating_add(count);
        let latest = self.sessions(&SessionFilter { limit: end, ..SessionFilter::default() })?;
        let (context, project) = self.stored()?;
        let sessions = overviews(context, project, latest.sessions.into_iter().skip(skip))?;
        Ok(Timeline { sessions, next: latest.more.then_some(end) })
    }

    /// Lists the latest days up to `until`, each with every session that was active on it. The page has whole days,
    /// as many as it takes to show `count` sessions.
    pub fn active_days(&self, until: Option<&str>, count: usize) -> Result<ActiveDays> {
        let list = |since: Option<NaiveDate>, until: Option<NaiveDate>, limit| {
            let [since, until] = [since, until].map(|day| day.map(|day| day.to_string()));
            self.sessions(&SessionFilter { since, until, limit, ..SessionFilter::default() })
        };
        let last = self.when("until", until)?.map(|when| memcore::local_date(when.start));
        let is_in_time = |day: &NaiveDate| last.is_none_or(|last| *day <= last);
        let latest = list(None, last, count)?;
        let last_days = latest.sessions.iter().filter_map(|one| one.days.iter().copied().rfind(is_in_time));
        let first = last_days.min().filter(|_| latest.more);
        let listed = if first.is_some() { list(first, last, usize::MAX)? } else { latest };
        let before = first.and_then(|first| first.pred_opt());
        let has_older = before.is_some() && list(None, before, 0)?.more;

        let (context, project) = self.stored()?;
        let sessions = overviews(context, project, listed.sessions)?;
        let days = sessions.iter().flat_map(|overview| overview.session.days.iter().copied());
        let days = BTreeSet::from_iter(days.filter(|day| is_in_time(day) && Some(*day) >= first));
        let older = before.filter(|_| has_older);
        Ok(ActiveDays { days: days.into_iter().rev().collect(), sessions, older, warnings: listed.warnings })
    }
}

/// Describes sessions of one project. One that has no message is left out.
pub(crate) fn overviews(
    context: &Context,
    project: &Project,
    sessions: impl IntoIterator<Item = SessionView>,
) -> Result<Vec<Overview>> {
    let folders = journals::folders(&context.layout, project, &context.environment);
    let days: Vec<_> = folders.iter().flat_map(Folder::days).map(|day| (day, OnceCell::new())).collect();
    sessions.into_iter().filter_map(|one| overview(context, one, &days).transpose()).collect()
}

/// Each day's blocks are read once, for the first session that needs them.
fn overview(
    context: &Context,
    session: SessionView,
    days: &[(Day, OnceCell<Vec<Block>>)],
) -> Result<Option<Overview>> {
    let Some((messages, [first, last])) = context.store.first_and_last_message(&session.id)? else {
        return Ok(None);
    };
    let at = last.timestamp.unwrap_or(session.ended);
    let closed = context.store.session(&session.id)?.map_or(at, |stored| stored.active_at.max(at));
    let dates = memcore::local_date(session.started)..=memcore::local_date(closed);
    let blocks = days
        .iter()
        .filter(|(day, _)| dates.contains(&day.date) && !day.is_tracked())
        .flat_map(|(day, blocks)| blocks.get_or_init(|| day.blocks().unwrap_or_default()))
        .filter(|block| block.session.as_ref() == Some(&session.id));
    Ok(Some(Overview {
        at,
        opening: text::short_line(&paste::map_pasted(&first.text, str::to_owned), OPENING_CHARS),
        first_turn: first.uuid.clone(),
        messages,
        left_off: context.store.left_off(&session.id)?.0,
        journal: blocks.flat_map(|block| block.lines.clone()).collect(),
        notes: Notes::load(&context.layout.session_notes(&session.id)).unwrap_or_default(),
        session,
    }))
}
