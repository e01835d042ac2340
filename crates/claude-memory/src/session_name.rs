//! A session as the user names it: by its id, or by the start of it that the log and `stats` print.

use std::str::FromStr;

use anyhow::{Result, bail};
use memcore::SessionId;

use crate::app::App;

const SHORT_CHARS: usize = 8;

#[derive(Clone)]
pub enum SessionName {
    Whole(SessionId),
    Short(String),
}

impl FromStr for SessionName {
    type Err = memcore::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.len() == SHORT_CHARS && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(Self::Short(name.to_ascii_lowercase()));
        }
        name.parse().map(Self::Whole)
    }
}

impl SessionName {
    pub fn resolve(self, app: &App) -> Result<SessionId> {
        let short = match self {
            Self::Whole(id) => return Ok(id),
            Self::Short(short) => short,
        };
        let mut known = memapi::session_ids(&app.context_to_read()?)?;
        known.retain(|id| id.short() == short);
        match &known[..] {
            [id] => Ok(id.clone()),
            [] => {
                bail!("no known session starts with {short}. Give the id that /status shows in Claude Code.")
            }
            [one, other, ..] => bail!("{short} starts both {one} and {other}. Give the whole id."),
        }
    }
}
