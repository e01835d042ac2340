//! Works out what the latest sessions were about, and where each branch was left: in a model's words, or else
//! by the user's last request and Claude's last reply.

use membrief::state::LeftOff;
use memcore::transcript::{Author, Kind, Turn, is_narration, paste};
use memcore::{Forgotten, Passage, Project, Settings, Time, text};

use crate::db::Session;
use crate::{Context, Result, sessions};

/// Where a branch was left is looked for among these.
const LATEST_SESSIONS: usize = 200;
const MAX_BRANCHES: usize = 30;
const OPEN_SESSIONS: usize = 5;
const NAMED_SESSIONS: usize = 5;
/// A request is looked for among this many of a session's last messages.
const LAST_MESSAGES: usize = 200;
const REQUEST_CHARS: usize = 200;
const OPENING_CHARS: usize = 120;
const ENDING_CHARS: usize = 200;
/// "Thanks" and "go on" do not say what a session was about.
const MIN_REQUEST_WORDS: usize = 5;
/// Nor does "yes, go ahead and do that".
const MIN_WORDS_WITH_YES: usize = 12;

/// Each list has the newest session first.
#[derive(Default)]
pub(super) struct Latest {
    /// Where the latest session of each branch left off.
    pub of_branches: Vec<LeftOff>,
    /// Where each open session would leave off if it ended now.
    pub open: Vec<LeftOff>,
    /// The last few sessions, each with its title as its text.
    pub named: Vec<LeftOff>,
}

pub(super) fn of_sessions(
    context: &Context,
    project: &Project,
    settings: &Settings,
    forgotten: &Forgotten,
) -> Result<Latest> {
    let (store, mut latest) = (&context.store, Latest::default());
    let jobs = store.jobs()?;
    for (session, at) in newest_first(context, project, forgotten)? {
        let (id, branch) = (&session.id, &session.progress.branch);
        let (text, reply, blockers) = Default::default();
        let blank = LeftOff { session: id.clone(), branch: branch.clone(), at, text, reply, blockers };
        if latest.named.len() < NAMED_SESSIONS && session.attended && settings.history.enabled {
            let is_new = |title: &String| latest.named.iter().all(|named| named.text != *title);
            let title = title_of_work(context, &session)?.filter(is_new);
            latest.named.extend(title.map(|text| LeftOff { text, ..blank.clone() }));
        }
        // Without history, text is kept only until a model has read it.
        let may_quote = session.attended && (settings.history.enabled || settings.learning.enabled);
        let is_open = !session.ended && session.watched;
        if is_open && may_quote && latest.open.len() < OPEN_SESSIONS {
            let learnt_up_to = if settings.learning.enabled { session.queued_seq } else { 0 };
            latest.open.extend(last_exchange(context, learnt_up_to, &blank)?);
        }
        let branches = &mut latest.of_branches;
        if branches.len() == MAX_BRANCHES || branches.iter().any(|other| other.branch == *branch) {
            continue;
        }
        let (text, blockers) = store.left_off(id)?;
        let is_waiting = !settings.learning.enabled || jobs.iter().any(|job| job.session == *id);
        let was_read = session.queued_seq > session.old_seq && !is_waiting;
        let is_unread = is_waiting || !was_read && session.imported && text.is_empty();
        let stands_in = is_unread && !is_open && may_quote;
        match if stands_in { last_exchange(context, 0, &blank)? } else { None } {
            Some(exchange) => branches.push(LeftOff { blockers, ..exchange }),
            // If a model has read this session and found nothing open, what an older one left is over.
            None if !text.is_empty() || !blockers.is_empty() || was_read && session.attended => {
                branches.push(LeftOff { text, blockers, ..blank })
            }
            None => {}
        }
    }
    latest.of_branches.retain(|left_off| !left_off.text.is_empty() || !left_off.blockers.is_empty());
    Ok(latest)
}

/// Lists the sessions that are not forgotten by their last turns, since a copied transcript's own time is new.
fn newest_first(context: &Context, project: &Project, forgotten: &Forgotten) -> Result<Vec<(Session, Time)>> {
    let (key, mut sessions) = (project.key(), Vec::new());
    for session in context.store.latest_sessions(project, LATEST_SESSIONS)? {
        let time = context.store.last_turn(&session.id)?.and_then(|turn| turn.timestamp);
        let time = time.unwrap_or(session.active_at);
        let passage =
            Passage { time, session: Some(&session.id), project_key: Some(&key), ..Passage::default() };
        if !forgotten.hides(passage) {
            sessions.push((session, time));
        }
    }
    sessions.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
    Ok(sessions)
}

/// Returns the session's title, unless it was only a chore or another tool's call.
fn title_of_work(context: &Context, session: &Session) -> Result<Option<String>> {
    if context.store.has_only_machine_prompts(&session.id)? {
        return Ok(None);
    }
    let is_work = |title: &String| !text::is_chore(title) && text::words(title).len() > 1;
    Ok(sessions::title(context, &session.id)?.filter(is_work))
}

/// Quotes the last real request after turn `seq`, and the end of the last reply. They stand in while no model
/// has read these turns.
fn last_exchange(context: &Context, seq: u64, blank: &LeftOff) -> Result<Option<LeftOff>> {
    let mut messages = context.store.last_messages(&blank.session, LAST_MESSAGES)?;
    messages.retain(|message| message.seq > seq);
    let Some((at, text)) = messages.iter().enumerate().find_map(|(at, turn)| Some((at, request(turn)?)))
    else {
        return Ok(None);
    };
    // A reply that the user has since answered no longer says how things stand.
    let latest =
        messages[..at].iter().take_while(|turn| turn.kind == Kind::Reply || text::is_chore(&turn.text));
    let mut replies =
        latest.filter(|turn| turn.kind == Kind::Reply).map(|turn| turn.text.as_str()).enumerate();
    // A finished chore leaves the reply before it standing, unless that asked for the chore.
    let last = replies.find(|(_, reply)| !text::is_chore(&text::last_sentences(reply, ENDING_CHARS)));
    let standing = last.filter(|(after, reply)| *after == 0 || !reply.trim_end().ends_with('?'));
    let reply = standing.and_then(|(_, reply)| outcome(reply)).unwrap_or_default();
    Ok(Some(LeftOff { text, reply, ..blank.clone() }))
}

/// Describes a turn if it asks for some work.
fn request(turn: &Turn) -> Option<String> {
    if turn.kind == Kind::Plan {
        let heading = sessions::plan_heading(&turn.text)?;
        return Some(format!(
            "The user last approved the plan: {}",
            text::short_line(&heading, REQUEST_CHARS)
        ));
    }
    let typed = (turn.kind == Kind::Prompt && turn.author == Author::Typed)
        .then(|| text::short_line(&paste::map_pasted(&turn.text, |_| String::new()), REQUEST_CHARS))?;
    let min_words = if text::agrees(&typed) { MIN_WORDS_WITH_YES } else { MIN_REQUEST_WORDS };
    (text::words(&typed).len() >= min_words && !text::is_chore(&typed))
        .then(|| format!("The user's last request was: {typed}"))
}

/// Quotes a reply's first sentence, which mostly has the result, and its end, which has what is open. Returns
/// `None` if it announces a next step.
fn outcome(reply: &str) -> Option<String> {
    let ending = text::last_sentences(reply, ENDING_CHARS);
    let last = text::sentences(&ending).last()?;
    if last.ends_with(':') || is_narration(last) {
        return None;
    }
    let says_something = |first: &&str| text::words(first).len() > 2 && !text::is_chore(first);
    let first = text::sentences(reply).next().filter(|_| ending.starts_with('…')).filter(says_something);
    let first =
        text::short_line(first.unwrap_or_default().replace("**", "").trim_start_matches('#'), OPENING_CHARS);
    Some(text::one_line(&format!("Claude's last reply: {first} {ending}")))
}
