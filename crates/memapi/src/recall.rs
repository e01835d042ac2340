//! Answers `/recall`, whose one text may be words, a time or an id.

use memindex::When;

use crate::{Expansion, Memory, Result, Results, Search, SessionFilter, Sessions};

/// These keep a result within what a hook may print.
const SESSIONS: usize = 15;
const HITS: usize = 10;
const MESSAGES_AROUND: usize = 2;

pub enum Recalled {
    Sessions(Sessions),
    Expansion(Box<Expansion>),
    Hits(Results),
}

impl Memory {
    /// Lists the latest sessions for no text, and those of that time for a time. Opens an id, and searches for
    /// anything else.
    pub fn recall(&self, text: &str, all_projects: bool) -> Result<Recalled> {
        // By itself, `8080` is no year and `month` no span of time.
        let may_be_time =
            text.contains([' ', '-']) || text.to_lowercase().ends_with("day") || is_short_span(text);
        let when = When::parse(text, self.environment.now()).filter(|_| may_be_time);
        if text.is_empty() || when.is_some() {
            let since = when.map(|_| text.to_owned());
            let until = when.and_then(|when| when.end).map(|_| text.to_owned());
            let filter =
                SessionFilter { since, until, all_projects, limit: SESSIONS, ..SessionFilter::default() };
            return self.sessions(&filter).map(Recalled::Sessions);
        }
        if !text.contains(char::is_whitespace)
            && let Some(expansion) = self.find_expansion(&text.to_ascii_lowercase(), MESSAGES_AROUND)?
        {
            return Ok(Recalled::Expansion(Box::new(expansion)));
        }
        let search = Search {
            text: text.into(),
            all_projects,
            limit: HITS,
            exact: false,
            rerank: false,
            since: None,
            kinds: Vec::new(),
        };
        self.search(&search).map(Recalled::Hits)
    }
}

/// Recognises `10d` or `6h`.
fn is_short_span(text: &str) -> bool {
    text.strip_suffix(['h', 'd', 'w']).is_some_and(|count| count.parse::<u8>().is_ok())
}
