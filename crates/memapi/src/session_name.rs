//! Finds the session that the user means: by its id, by the start of it that the log and `stats` print, or by default.

use std::str::FromStr;

use memagents::claude_code::transcript;
use memcore::SessionId;

use crate::{Error, Memory, Result};

const SHORT_CHARS: usize = 8;
/// The short id of a Codex session has its second group too.
const LONGER_SHORT_CHARS: usize = 13;

#[derive(Clone)]
pub enum SessionName {
    Whole(SessionId),
    Short(String),
}

impl FromStr for SessionName {
    type Err = memcore::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let fits =
            |(at, byte): (usize, u8)| if at == SHORT_CHARS { byte == b'-' } else { byte.is_ascii_hexdigit() };
        if [SHORT_CHARS, LONGER_SHORT_CHARS].contains(&name.len()) && name.bytes().enumerate().all(fits) {
            return Ok(Self::Short(name.to_ascii_lowercase()));
        }
        name.parse().map(Self::Whole)
    }
}

impl Memory {
    /// Returns the session that was named, else the one that the command runs in, else the project's newest.
    pub fn session(&self, name: Option<SessionName>) -> Result<SessionId> {
        match name {
            Some(SessionName::Whole(id)) => Ok(id),
            Some(SessionName::Short(short)) => self.session_starting_with(&short)?.ok_or_else(|| {
                Error::Refused(format!(
                    "no known session starts with {short}. `claude-memory sessions` lists the ids."
                ))
            }),
            None => self.default_session(),
        }
    }

    /// Finds the stored session whose id starts with this text, which must have at least the short id.
    pub(crate) fn session_starting_with(&self, start: &str) -> Result<Option<SessionId>> {
        let mut known = self.context()?.store.session_ids(None)?;
        known.retain(|id| start.len() >= SHORT_CHARS && id.as_str().starts_with(start));
        match &known[..] {
            [one, other, ..] => {
                Err(Error::Refused(format!("{start} matches both {one} and {other}. Give the whole id.")))
            }
            _ => Ok(known.pop()),
        }
    }

    fn default_session(&self) -> Result<SessionId> {
        let (context, project) = self.stored()?;
        let named = |variable| context.environment.text(variable)?.parse().ok();
        let own = named("CLAUDE_CODE_SESSION_ID").or_else(|| named("CODEX_THREAD_ID"));
        let newest = || transcript::newest(project, &context.layout).map(|(session, _)| session);

        own.or_else(newest).or(context.store.session_ids(Some(project))?.pop()).ok_or_else(|| {
            Error::Refused(format!(
                "{} has no session yet. Use Claude Code there first, or name another folder with --project.",
                project.directory.display()
            ))
        })
    }
}
