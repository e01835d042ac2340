//! Searches conversations and memory.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use memcore::transcript::Author;
use memcore::{SessionId, Time};
use memindex::{Excerpt, Filter, Item, Kind, Query, Reader, Role};

use memstore::Context;
use memstore::caches::index::{self, Coverage};
use memworker::{CaughtUp, Depth};
use serde::Serialize;

use crate::memory::Opened;
use crate::spread::{self, Page, Scored};
use crate::{Memory, Result};

const SNIPPET_CHARS: usize = 200;

#[derive(Debug)]
pub struct Search {
    /// May be empty if `since` is given, which then lists the newest items.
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
    /// How many of the first hits gave their places to other sessions' hits.
    pub passed_over: usize,
    /// Another spelling of a query that found nothing. It does find something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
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
    pub session_title: Option<String>,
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
        let since = self.when("since", search.since.as_deref())?.map(|when| when.start);
        let (context, project) = self.stored()?;
        let mut kinds = search.kinds.clone();
        if kinds.is_empty() && search.text.trim().is_empty() {
            // Most of the newest items are commands, which would crowd out what was said.
            kinds.extend(Kind::ALL.into_iter().filter(|kind| *kind != Kind::Command));
        }
        let filter = Filter {
            project: (!search.all_projects).then(|| project.clone()),
            kinds,
            since,
            ..Filter::default()
        };
        let ((Page { mut hits, more, passed_over }, suggestion), warnings) =
            self.read_index(search.all_projects, |reader| {
                let find = |text: &str, limit| find(reader, text, search.exact, &filter, limit, now);
                let page = find(&search.text, search.limit)?;
                let is_empty = page.hits.is_empty() && !page.more;
                let suggestion =
                    match is_empty.then(|| reader.respell(&search.text, &filter)).transpose()?.flatten() {
                        Some(text) if !find(&text, 1)?.hits.is_empty() => Some(text),
                        _ => None,
                    };
                Ok((page, suggestion))
            })?;
        add_titles(context, &mut hits)?;
        Ok(Results { hits, more, passed_over, suggestion, warnings })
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

fn find(
    reader: &Reader,
    text: &str,
    exact: bool,
    filter: &Filter,
    limit: usize,
    now: Time,
) -> memindex::Result<Page<Hit>> {
    let mut query = Query::parse(text, now);
    let substring = match text.trim() {
        "" => Some(""),
        _ if exact => Some(text),
        trimmed => (!query.has_terms()).then(|| unquoted(trimmed)),
    };
    let fetch = |count, without: Option<&SessionId>| {
        let without = Vec::from_iter(without.map(|session| (session.clone(), Time::default())));
        let filter = &Filter { without, ..filter.clone() };
        Ok(match substring {
            Some("") if filter.since.is_none() => Vec::new(),
            Some(wanted) => reader.scan(wanted, filter, count)?.into_iter().map(|item| (item, 1.0)).collect(),
            None => reader
                .search(&mut query, filter, count)?
                .into_iter()
                .map(|hit| (hit.item, hit.score))
                .collect(),
        })
    };
    let Page { hits, more, passed_over } = spread::page(limit, fetch)?;
    let hit = |(item, score): Scored| match substring {
        Some("") => Hit::from_start(item, score),
        Some(wanted) => {
            Hit::new(Excerpt::of_substring(&item.whole_text(), wanted, SNIPPET_CHARS), item, score)
        }
        None => Hit::new(query.excerpt(&item.whole_text(), SNIPPET_CHARS), item, score),
    };
    Ok(Page { hits: hits.into_iter().map(hit).collect(), more, passed_over })
}

fn add_titles(context: &Context, hits: &mut [Hit]) -> Result<()> {
    let mut titles = HashMap::new();
    for Hit { session_id, session_title, .. } in hits {
        let Some(id) = &*session_id else { continue };
        if !titles.contains_key(id) {
            titles.insert(id, memstore::sessions::title(context, id)?);
        }
        session_title.clone_from(&titles[id]);
    }
    Ok(())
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

    /// Names the hit's session, if its text is stored: `session 1a2b3c4d: Speed up the cart`.
    pub fn session(&self) -> Option<String> {
        Some(format!("session {}: {}", self.session_id.as_ref()?.short(), self.session_title.as_ref()?))
    }

    /// Makes a hit whose snippet is the start of its text.
    pub(crate) fn from_start(item: Item, score: f32) -> Self {
        let text = memcore::text::short_line(&item.text, SNIPPET_CHARS);
        Self::new(Excerpt { text, ..Excerpt::default() }, item, score)
    }

    fn new(excerpt: Excerpt, item: Item, score: f32) -> Self {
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
            session_title: None,
            message_id: item.message_id,
            role: item.role,
            author: item.author,
            origin: item.origin,
            files: item.files,
        }
    }
}
