//! Shows a search hit with the turns around it, or a session with its requests and its ending.

use memcore::memory::Scope;
use memcore::transcript::{Author, is_narration};
use memcore::{Project, SessionId, text};
use memindex::{Filter, Item, Kind, Role, TITLE_ORIGIN};
use memstore::Context;
use memstore::caches::index::turns;

use serde::Serialize;

use crate::sessions::resume_command;
use crate::{Error, Hit, Memory, Result, SessionView};

/// Keeps a hit among hundreds of commands from printing them all.
const MAX_TURNS_PER_MESSAGE: usize = 5;
/// Of a session, this many requests are shown from each end for each message that a hit would get.
const REQUESTS_PER_MESSAGE: usize = 3;

#[derive(Debug, Serialize)]
pub struct Expansion {
    pub id: String,
    /// The turns in order, with the hit among them. A hit from Markdown stands alone. For a session, they are its
    /// requests and Claude's last reply.
    pub turns: Vec<Hit>,
    /// How many requests are left out in the middle of a session.
    pub omitted: usize,
    pub session_id: Option<SessionId>,
    pub session: Option<SessionView>,
    /// `None` when the client no longer has the transcript.
    pub resume: Option<String>,
}

impl Expansion {
    /// Returns the session if that is what was asked for, and not a hit in it.
    pub fn whole_session(&self) -> Option<&SessionView> {
        self.session.as_ref().filter(|session| session.id.as_str() == self.id)
    }

    /// Tells whether requests are left out just before the turn at this position.
    pub fn has_gap_before(&self, at: usize) -> bool {
        self.omitted > 0 && at == self.turns.iter().filter(|turn| turn.role == Some(Role::User)).count() / 2
    }

    fn new(context: &Context, id: String, items: Vec<Item>, session_id: Option<SessionId>) -> Result<Self> {
        let (stored, session) = match &session_id {
            Some(id) => (context.store.session(id)?, SessionView::of(context, id)?),
            None => (None, None),
        };
        let mut turns = Vec::from_iter(items.into_iter().map(|item| Hit::from_start(item, 0.0)));
        turns.iter_mut().for_each(|turn| turn.agent = stored.as_ref().map(|session| session.agent));
        Ok(Self {
            id,
            turns,
            omitted: 0,
            session_id,
            session,
            resume: stored.as_ref().and_then(|session| resume_command(context, session)),
        })
    }
}

impl Memory {
    /// Shows the hit, transcript record or session with this id, and this many messages on each side of a hit.
    pub fn expand(&self, id: &str, messages: usize) -> Result<Expansion> {
        let id = id.trim().trim_matches(['[', ']']).to_ascii_lowercase();
        self.find_expansion(&id, messages)?.ok_or_else(|| {
            Error::Refused(format!(
                "nothing has the id {:?}. `claude-memory search` and `claude-memory sessions` list ids.",
                text::shorten(&id, 40)
            ))
        })
    }

    /// As `expand`, but returns `None` if nothing has this id, which must be in lower case.
    pub(crate) fn find_expansion(&self, id: &str, messages: usize) -> Result<Option<Expansion>> {
        let (context, project) = self.stored()?;
        let row = id.strip_prefix('t').and_then(|row| row.parse().ok());
        if let Some((session, row)) = context.store.find_turn(row, id)? {
            let items = around(context, &session, row, messages)?;
            return items
                .map(|items| Expansion::new(context, format!("t{row}"), items, Some(session)))
                .transpose();
        }
        let id = current_id(context, project, id)?.unwrap_or_else(|| id.to_owned());
        let own = Filter { project: Some(project.clone()), ..Filter::default() };
        let (item, _) = self.read_index(false, |reader| match reader.with_id(&id, &own)? {
            None => reader.with_id(&id, &Filter::default()),
            found => Ok(found),
        })?;
        // A title has its session's id, and stands for the whole session.
        if let Some(item) = item.filter(|item| item.origin.as_deref() != Some(TITLE_ORIGIN)) {
            let session = item.session.clone();
            return Expansion::new(context, id, vec![item], session).map(Some);
        }
        let Some(session) = self.session_starting_with(&id)? else { return Ok(None) };
        let (items, omitted) = outline(context, &session, messages.saturating_mul(REQUESTS_PER_MESSAGE))?;
        let expansion =
            Expansion { omitted, ..Expansion::new(context, session.to_string(), items, Some(session))? };
        Ok(expansion.session.is_some().then_some(expansion))
    }
}

/// Returns the id of the entry that had this id in version 0.1.0, unless another has it now.
fn current_id(context: &Context, project: &Project, id: &str) -> Result<Option<String>> {
    for scope in Scope::ALL {
        let records = context.store.records(&scope.memory_file(&context.layout, project))?;
        if let Some(key) = records.keys().find(|key| scope.has_id(key, id)) {
            return Ok(Some(scope.id(key)));
        }
    }
    Ok(None)
}

/// Returns a turn with its neighbours, or `None` if it was forgotten.
fn around(context: &Context, session: &SessionId, row: i64, messages: usize) -> Result<Option<Vec<Item>>> {
    let items = items_of(context, session)?;
    let Some(at) = items.iter().position(|item| item.id == format!("t{row}")) else { return Ok(None) };
    let reach = |side: &mut dyn Iterator<Item = &Item>| {
        let mut left = messages;
        let wanted = side.take_while(|item| {
            let has_room = left > 0;
            left = left.saturating_sub(usize::from(item.kind == Kind::Message));
            has_room
        });
        wanted.take(messages.saturating_mul(MAX_TURNS_PER_MESSAGE)).count()
    };
    let before = reach(&mut items[..at].iter().rev());
    let after = reach(&mut items[at + 1..].iter());
    Ok(Some(items[at - before..=at + after].to_vec()))
}

/// Returns this many requests from each end of a session, and its last reply. Also counts the other requests.
fn outline(context: &Context, session: &SessionId, count: usize) -> Result<(Vec<Item>, usize)> {
    let mut items = items_of(context, session)?;
    let is_reply = |item: &&Item| item.kind == Kind::Message && item.role == Some(Role::Assistant);
    let last_reply =
        items.iter().filter(is_reply).rfind(|item| !is_narration(&item.text)).map(|item| item.id.clone());
    let is_request = |item: &Item| item.role == Some(Role::User) && item.author != Some(Author::Machine);
    let requests = items.iter().filter(|item| is_request(item)).count();
    let (omitted, mut number) = (count..requests.saturating_sub(count), 0);
    items.retain(|item| match is_request(item) {
        true => {
            number += 1;
            !omitted.contains(&(number - 1))
        }
        false => Some(&item.id) == last_reply.as_ref(),
    });
    Ok((items, omitted.len()))
}

fn items_of(context: &Context, session: &SessionId) -> Result<Vec<Item>> {
    let owner = turns::owner(context, session)?;
    let stored = context.store.stored_turns(session, 0)?;
    Ok(stored.iter().filter_map(|turn| turns::item(turn, session, &owner)).collect())
}
