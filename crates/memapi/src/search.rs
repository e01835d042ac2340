//! Searches conversations and memory.

use std::ops::Range;
use std::path::PathBuf;

use memcore::transcript::Author;
use memcore::{SessionId, Time};
use memindex::{Excerpt, Filter, Item, Kind, Query, Reader, Role};

use memstore::caches::index::{self, Coverage};
use memworker::{CaughtUp, Depth};
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

pub(crate) const SNIPPET_CHARS: usize = 200;

#[derive(Debug)]
pub struct Search {
    pub text: String,
    pub all_projects: bool,
    pub limit: usize,
    /// Searches for a substring, in upper or lower case.
    pub exact: bool,
    /// Holds a date or a span of time, as the user wrote it.
    pub since: Option<String>,
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
}

#[derive(Debug, Serialize)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// Whether the limit left some out.
    pub more: bool,
    /// What could not be searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub id: String,
    pub kind: Kind,
    pub project: PathBuf,
    pub timestamp: Time,
    /// Set when `timestamp` is only when the file last changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
    pub score: f32,
    pub text: String,
    pub snippet: String,
    /// Where the query's words stand in `snippet`.
    #[serde(skip)]
    marks: Vec<Range<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// Who wrote a message that has the role `user`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
}

impl Memory {
    pub fn search(&self, search: &Search) -> Result<Results> {
        let now = self.environment.now();
        let since =
            |when: &str| memindex::parse_since(when, now).ok_or_else(|| Error::InvalidSince(when.into()));
        let since = search.since.as_deref().map(since).transpose()?;
        let (_, project) = self.stored()?;
        let filter = Filter {
            project: (!search.all_projects).then(|| project.clone()),
            kinds: search.kinds.clone(),
            since,
            ..Filter::default()
        };
        let (mut hits, warnings) =
            self.read_index(search.all_projects, |reader| find(reader, search, &filter, now))?;
        let more = hits.len() > search.limit;
        hits.truncate(search.limit);
        Ok(Results { hits, more, warnings })
    }

    /// Runs `read` on the search index once that is up to date. Also returns the warnings.
    pub(crate) fn read_index<T>(
        &self,
        all_projects: bool,
        read: impl Fn(&Reader) -> memindex::Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let Opened { context, project, caught_up } =
            self.read_conversations(if all_projects { Depth::AllTranscripts } else { Depth::Transcripts })?;
        let own = Coverage::Projects(std::slice::from_ref(project));
        let coverage = if all_projects { Coverage::All(Some(project)) } else { own };
        let (found, unreadable) = index::read(context, coverage, read)?;
        let mut warnings = [caught_up.warnings, unreadable].concat();
        warnings.dedup();
        Ok((found, warnings))
    }

    /// Works like `read`, but with broken settings it serves the conversations that are stored, and warns.
    pub(crate) fn read_conversations(&self, depth: Depth) -> Result<Opened<'_>> {
        self.read(depth).or_else(|error| match error.of_store() {
            Some(memstore::Error::Core(memcore::Error::Settings(_))) => {
                let caught_up = CaughtUp { warnings: vec![error.to_string()], ..CaughtUp::default() };
                Ok(Opened { caught_up, ..self.read(Depth::Nothing)? })
            }
            _ => Err(error),
        })
    }
}

fn find(reader: &Reader, search: &Search, filter: &Filter, now: Time) -> memindex::Result<Vec<Hit>> {
    let mut query = Query::parse(&search.text, now);
    let limit = search.limit.saturating_add(1);
    if search.text.trim().is_empty() {
        return Ok(Vec::new());
    }
    if search.exact || !query.has_terms() {
        let wanted = if search.exact { &search.text } else { unquoted(search.text.trim()) };
        let hit = |item: Item| {
            Hit::new(Excerpt::of_substring(&item.whole_text(), wanted, SNIPPET_CHARS), item, 1.0)
        };
        return Ok(reader.scan(wanted, filter, limit)?.into_iter().map(hit).collect());
    }
    let found = reader.search(&mut query, filter, limit)?.into_iter();
    Ok(found
        .map(|hit| Hit::new(query.excerpt(&hit.item.whole_text(), SNIPPET_CHARS), hit.item, hit.score))
        .collect())
}

fn unquoted(text: &str) -> &str {
    Some(text.trim_matches('"')).filter(|inner| !inner.is_empty()).unwrap_or(text)
}

impl Hit {
    pub fn age(&self, now: Time) -> String {
        if self.undated { "age unknown".into() } else { memcore::text::age(self.timestamp, now) }
    }

    /// Says who said it, or else where it is from, or its kind.
    pub fn source(&self) -> &str {
        match (self.kind, self.role) {
            (Kind::Message, Some(Role::User)) => {
                self.author.filter(|author| *author != Author::Typed).map_or("user", Author::label)
            }
            (Kind::Message, _) => "assistant",
            (kind, _) => self.origin.as_deref().unwrap_or(kind.name()),
        }
    }

    /// Splits the snippet into pieces, each with whether it matches the query.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for mark in &self.marks {
            pieces.extend([(&self.snippet[at..mark.start], false), (&self.snippet[mark.clone()], true)]);
            at = mark.end;
        }
        pieces.push((&self.snippet[at..], false));
        pieces
    }

    pub(crate) fn new(excerpt: Excerpt, item: Item, score: f32) -> Self {
        Self {
            project: item.owner.label().to_owned(),
            text: item.whole_text(),
            id: item.id,
            kind: item.kind,
            timestamp: item.time,
            undated: item.undated,
            score,
            snippet: excerpt.text,
            marks: excerpt.marks,
            session_id: item.session,
            message_id: item.message_id,
            role: item.role,
            author: item.author,
            origin: item.origin,
            files: item.files,
        }
    }
}
