//! Where sessions left off: in a model's words, or else by the user's last request.

use membrief::state::LeftOff;
use memcore::transcript::{Author, Kind, Turn, paste};
use memcore::{Project, Settings, Time, text};

use crate::db::{Session, Span};
use crate::{Context, Result, ingest};

/// Where the last session left off is looked for among these.
const LATEST_SESSIONS: usize = 40;
const OPEN_SESSIONS: usize = 5;
const REQUEST_CHARS: usize = 200;
/// "Thanks" and "go on" do not say what a session was about.
const MIN_REQUEST_WORDS: usize = 5;

/// The latest for each branch, newest first.
pub(super) fn by_branch(context: &Context, project: &Project, settings: &Settings) -> Result<Vec<LeftOff>> {
    let mut found: Vec<LeftOff> = Vec::new();
    for session in context.store.latest_sessions(project, LATEST_SESSIONS)? {
        let branch = session.progress.branch.clone();
        let at = last_time(context, &session)?;
        let is_newer = |other: &LeftOff| other.branch == branch && other.at >= at;
        if found.iter().any(is_newer)
            || context.store.is_kept_out(Some(&session.id), Some(&project.key()), at)?
        {
            continue;
        }
        let (mut text, blockers) = context.store.left_off(&session.id)?;
        let is_unread = !settings.learning.enabled || has_job(context, &session)?;
        if is_unread && session.ended && session.attended && !session.imported {
            text = last_request(&context.store.turns(&session.id)?, settings).unwrap_or(text);
        }
        // A model has read this session and found nothing open, so what an older one left is over.
        let is_closed = session.queued_seq > session.old_seq && session.attended && !is_unread;
        if !text.is_empty() || !blockers.is_empty() || is_closed {
            found.retain(|other| other.branch != branch);
            found.push(LeftOff { session: session.id, branch, at, text, blockers });
        }
    }
    found.retain(|left_off| !left_off.text.is_empty() || !left_off.blockers.is_empty());
    found.sort_by_key(|left_off| std::cmp::Reverse(left_off.at));
    Ok(found)
}

/// What each open session would leave if it ended now.
pub(super) fn of_open_sessions(
    context: &Context,
    project: &Project,
    settings: &Settings,
) -> Result<Vec<LeftOff>> {
    let mut found = Vec::new();
    for session in context.store.latest_sessions(project, OPEN_SESSIONS)? {
        let at = last_time(context, &session)?;
        if session.ended
            || !session.attended
            || !session.watched
            || context.store.is_kept_out(Some(&session.id), Some(&project.key()), at)?
        {
            continue;
        }
        let learnt_up_to = if settings.learning.enabled { session.queued_seq } else { 0 };
        let unread = context.store.own_turns(&session.id, Span::after(learnt_up_to))?;
        found.extend(last_request(&unread, settings).map(|text| LeftOff {
            branch: session.progress.branch.clone(),
            session: session.id,
            at,
            text,
            blockers: Vec::new(),
        }));
    }
    Ok(found)
}

fn last_time(context: &Context, session: &Session) -> Result<Time> {
    Ok(context.store.last_turn(&session.id)?.and_then(|turn| turn.timestamp).unwrap_or(session.active_at))
}

fn has_job(context: &Context, session: &Session) -> Result<bool> {
    Ok(context.store.jobs()?.iter().any(|job| job.session == session.id))
}

/// Stands in while no model has read these turns.
fn last_request(turns: &[Turn], settings: &Settings) -> Option<String> {
    let prompts = turns.iter().rev().filter(|turn| turn.kind == Kind::Prompt && turn.author == Author::Typed);
    let mut typed = prompts.map(|turn| paste::map_pasted(&turn.text, |_| String::new()));
    let request = typed.find(|words| text::words(words).len() >= MIN_REQUEST_WORDS)?;
    ingest::is_worth_a_call(turns, settings)
        .then(|| format!("The user's last request was: {}", text::short_line(&request, REQUEST_CHARS)))
}
