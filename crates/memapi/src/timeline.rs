//! Adds to a page of sessions what the viewer shows of each: its journal lines and its notes.

use std::cell::OnceCell;

use memcore::journals::{self, Block, Day, Folder};
use memcore::session::Notes;
use memcore::transcript::paste;
use memcore::{Time, text};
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
        let folders = journals::folders(&context.layout, project, &context.environment);
        let days: Vec<_> = folders.iter().flat_map(Folder::days).map(|day| (day, OnceCell::new())).collect();
        let page = latest
            .sessions
            .into_iter()
            .skip(skip)
            .filter_map(|one| overview(context, one, &days).transpose());
        Ok(Timeline { sessions: page.collect::<Result<_>>()?, next: latest.more.then_some(end) })
    }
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
