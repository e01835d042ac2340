//! Works out where sessions left off: in a model's words, or else by the user's last request.

use membrief::state::LeftOff;
use memcore::transcript::{Author, Kind, Turn, paste};
use memcore::{Forgotten, Passage, Project, Settings, text};

use crate::db::Span;
use crate::{Context, Result, ingest};

/// Where the last session left off is looked for among these.
const LATEST_SESSIONS: usize = 40;
const OPEN_SESSIONS: usize = 5;
const REQUEST_CHARS: usize = 200;
/// "Thanks" and "go on" do not say what a session was about.
const MIN_REQUEST_WORDS: usize = 5;

/// Returns where the latest session of each branch left off, newest first, and then where each open session
/// would leave off if it ended now.
pub(super) fn of_sessions(
    context: &Context,
    project: &Project,
    settings: &Settings,
    forgotten: &Forgotten,
) -> Result<(Vec<LeftOff>, Vec<LeftOff>)> {
    let (store, key) = (&context.store, project.key());
    let (mut latest, mut open) = (Vec::<LeftOff>::new(), Vec::new());
    for (rank, session) in store.latest_sessions(project, LATEST_SESSIONS)?.into_iter().enumerate() {
        let (id, branch) = (&session.id, &session.progress.branch);
        let at = store.last_turn(id)?.and_then(|turn| turn.timestamp).unwrap_or(session.active_at);
        let passage = Passage { time: at, session: Some(id), project_key: Some(&key), ..Passage::default() };
        if forgotten.hides(passage) {
            continue;
        }
        let left_off =
            |text, blockers| LeftOff { session: id.clone(), branch: branch.clone(), at, text, blockers };
        if rank < OPEN_SESSIONS && !session.ended && session.attended && session.watched {
            let learnt_up_to = if settings.learning.enabled { session.queued_seq } else { 0 };
            let request = last_request(&store.own_turns(id, Span::after(learnt_up_to))?, settings);
            open.extend(request.map(|text| left_off(text, Vec::new())));
        }
        if latest.iter().any(|other| other.branch == *branch && other.at >= at) {
            continue;
        }
        let (mut text, blockers) = store.left_off(id)?;
        let is_unread = !settings.learning.enabled || store.jobs()?.iter().any(|job| job.session == *id);
        if is_unread && session.ended && session.attended && !session.imported {
            text = last_request(&store.turns(id)?, settings).unwrap_or(text);
        }
        // A model has read this session and found nothing open, so what an older one left is over.
        let is_closed = session.queued_seq > session.old_seq && session.attended && !is_unread;
        if !text.is_empty() || !blockers.is_empty() || is_closed {
            latest.retain(|other| other.branch != *branch);
            latest.push(left_off(text, blockers));
        }
    }
    latest.retain(|left_off| !left_off.text.is_empty() || !left_off.blockers.is_empty());
    latest.sort_by_key(|left_off| std::cmp::Reverse(left_off.at));
    Ok((latest, open))
}

/// Quotes the user's last request, which stands in while no model has read these turns.
fn last_request(turns: &[Turn], settings: &Settings) -> Option<String> {
    let prompts = turns.iter().rev().filter(|turn| turn.kind == Kind::Prompt && turn.author == Author::Typed);
    let mut typed = prompts.map(|turn| paste::map_pasted(&turn.text, |_| String::new()));
    let request = typed.find(|words| text::words(words).len() >= MIN_REQUEST_WORDS)?;
    ingest::is_worth_a_call(turns, settings)
        .then(|| format!("The user's last request was: {}", text::short_line(&request, REQUEST_CHARS)))
}
