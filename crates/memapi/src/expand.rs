//! Shows a search hit in full: the turns around it, and how to resume its session.

use memcore::memory::Scope;
use memcore::{Project, SessionId, text};
use memindex::{Excerpt, Filter, Item, Kind};
use memstore::Context;
use memstore::caches::index::turns;

use serde::Serialize;

use crate::search::{Hit, SNIPPET_CHARS};
use crate::{Error, Memory, Result};

/// Keeps a hit among hundreds of commands from printing them all.
const MAX_TURNS_PER_MESSAGE: usize = 5;

#[derive(Debug, Serialize)]
pub struct Expansion {
    pub id: String,
    /// The turns in order, with the hit among them. A hit from Markdown stands alone.
    pub turns: Vec<Hit>,
    pub session_id: Option<SessionId>,
    /// `None` when the client no longer has the transcript.
    pub resume: Option<String>,
}

impl Memory {
    /// Shows the hit or transcript record with this id, and this many messages on each side.
    pub fn expand(&self, id: &str, messages: usize) -> Result<Expansion> {
        let (context, project) = self.stored()?;
        let id = id.trim().trim_matches(['[', ']']).to_ascii_lowercase();
        let missing = || {
            Error::Refused(format!(
                "nothing has the id {:?}. `claude-memory search` lists each hit's id.",
                text::shorten(&id, 40)
            ))
        };
        let row = id.strip_prefix('t').and_then(|row| row.parse().ok());
        let (id, items) = match context.store.find_turn(row, &id)? {
            Some((session, row)) => {
                (format!("t{row}"), around(context, &session, row, messages)?.ok_or_else(missing)?)
            }
            None => {
                let id = current_id(context, project, &id)?.unwrap_or_else(|| id.clone());
                let own = Filter { project: Some(project.clone()), ..Filter::default() };
                let (item, _) = self.read_index(false, |reader| match reader.with_id(&id, &own)? {
                    None => reader.with_id(&id, &Filter::default()),
                    found => Ok(found),
                })?;
                (id.clone(), vec![item.ok_or_else(missing)?])
            }
        };
        let session_id = items.first().and_then(|item| item.session.clone());
        let resume =
            session_id.as_ref().map(|session| resume_command(context, session)).transpose()?.flatten();
        let hit = |item: Item| {
            let start = Excerpt { text: text::short_line(&item.text, SNIPPET_CHARS), ..Excerpt::default() };
            Hit::new(start, item, 0.0)
        };
        Ok(Expansion { id, turns: items.into_iter().map(hit).collect(), session_id, resume })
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
    let owner = turns::owner(context, session)?;
    let stored = context.store.stored_turns(session, 0)?;
    let items: Vec<Item> = stored.iter().filter_map(|turn| turns::item(turn, session, &owner)).collect();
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

fn resume_command(context: &Context, id: &SessionId) -> Result<Option<String>> {
    let session = context.store.session(id)?.filter(|session| session.transcript.exists());
    let command =
        |directory: &str| Some(format!("cd {} && claude --resume {id}", shlex::try_quote(directory).ok()?));
    Ok(session.and_then(|session| command(&session.project.directory.to_string_lossy())))
}
