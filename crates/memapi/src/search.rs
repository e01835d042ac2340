//! Searches conversations and memory.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use memagents::Agent;
use memcore::memory::Scope;
use memcore::transcript::Author;
use memcore::{SessionId, Time};
use memindex::{Excerpt, Filter, Item, Kind, Meaning, Query, Reader, Role};
use memstore::caches::index::{self, Coverage};
use memstore::{Context, identity};
use memworker::{CaughtUp, Depth};
use serde::Serialize;

use crate::meaning::{Models, RERANKED_HITS};
use crate::memory::Opened;
use crate::sessions::other_agent;
use crate::spread::{self, Page};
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
    /// Has a second model read the first hits, which is slower and gives the best order.
    pub rerank: bool,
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
    /// Another spelling of a query whose words no hit has. It does find something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// The words of the query that nothing has, when the hits are only for its other words.
    #[serde(skip)]
    pub unknown_words: Vec<String>,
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
    #[serde(skip)]
    is_by_meaning_alone: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_title: Option<String>,
    /// The agent that ran that session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Agent>,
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
            clones: identity::clones(context, project),
            kinds,
            since,
            ..Filter::default()
        };
        let query = Query::parse(&search.text, now);
        // A phrase that is found nowhere may yet be dropped, and only then is the query's meaning of use.
        let has_meaning = !search.exact && query.has_terms() && query.may_be_descriptive();
        let load = || {
            Models::load(context, &context.readable_settings(project).semantic, &search.text, search.rerank)
        };
        let models = has_meaning.then(load).unwrap_or_default();
        let ((Page { mut hits, more, passed_over }, suggestion, unknown_words), mut warnings) = self
            .read_index(search.all_projects, |reader| {
                let by_words = Finder { reader, filter: &filter, exact: search.exact, now, meaning: None };
                let meaning = models.meaning(context, reader, &search.text)?;
                let meaning = meaning.as_ref().map(|meaning| (meaning, &models));
                let page = Finder { meaning, ..by_words }.find(&search.text, search.limit)?;
                let lacks_words = page.hits.iter().all(|hit| hit.is_by_meaning_alone)
                    && (!page.hits.is_empty() || !page.more);
                let suggestion =
                    match lacks_words.then(|| reader.respell(&search.text, &filter)).transpose()?.flatten() {
                        Some(text) if !by_words.find(&text, 1)?.hits.is_empty() => Some(text),
                        _ => None,
                    };
                let mut unknown = if lacks_words || search.exact {
                    Vec::new()
                } else {
                    reader.unknown_words(&search.text, &query)?
                };
                // A word may also be found as the start or a part of another.
                unknown.retain(|word| {
                    page.hits.iter().all(|hit| !hit.text.to_lowercase().contains(&word.to_lowercase()))
                });
                Ok((page, suggestion, unknown))
            })?;
        warnings.extend(models.warning);
        describe_sessions(context, &mut hits)?;
        Ok(Results { hits, more, passed_over, suggestion, unknown_words, warnings })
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

#[derive(Clone, Copy)]
struct Finder<'a> {
    reader: &'a Reader,
    filter: &'a Filter,
    exact: bool,
    now: Time,
    meaning: Option<(&'a Meaning<'a>, &'a Models)>,
}

impl Finder<'_> {
    fn find(&self, text: &str, limit: usize) -> memindex::Result<Page<Hit>> {
        let query = Query::parse(text, self.now);
        match text.trim() {
            "" if self.filter.since.is_none() => Ok(Page { hits: Vec::new(), more: false, passed_over: 0 }),
            "" => self.scan("", limit),
            _ if self.exact => self.scan(text, limit),
            trimmed if !query.has_terms() => self.scan(unquoted(trimmed), limit),
            _ => self.rank(text, query, limit),
        }
    }

    fn scan(&self, wanted: &str, limit: usize) -> memindex::Result<Page<Hit>> {
        let fetch =
            |count, without: Option<&SessionId>| self.reader.scan(wanted, &self.without(without), count);
        Ok(spread::page(limit, fetch, |item| item)?.map(|item| match wanted {
            "" => Hit::from_start(item, 1.0),
            _ => Hit::new(Excerpt::of_substring(&item.whole_text(), wanted, SNIPPET_CHARS), item, 1.0),
        }))
    }

    fn rank(&self, text: &str, mut query: Query, limit: usize) -> memindex::Result<Page<Hit>> {
        let (meaning, models) = self.meaning.unzip();
        let fetch = |count: usize, without: Option<&SessionId>| {
            let reranking = models.filter(|models| models.reranker.is_some() && without.is_none());
            let wanted = reranking.map_or(count, |_| count.max(RERANKED_HITS));
            let mut hits = self.reader.search_with(&mut query, meaning, &self.without(without), wanted)?;
            reranking.into_iter().for_each(|models| models.rerank(text, &query, &mut hits));
            Ok(hits)
        };
        let page = spread::page(limit, fetch, |hit| &hit.item)?;
        Ok(page.map(|hit| Hit {
            is_by_meaning_alone: hit.own_terms.union(hit.adjacent_terms).is_empty(),
            ..Hit::new(hit.excerpt(&query, SNIPPET_CHARS), hit.item, hit.score)
        }))
    }

    fn without(&self, session: Option<&SessionId>) -> Filter {
        let without = Vec::from_iter(session.map(|session| (session.clone(), Time::default())));
        Filter { without, ..self.filter.clone() }
    }
}

fn describe_sessions(context: &Context, hits: &mut [Hit]) -> Result<()> {
    let mut known = HashMap::new();
    for Hit { session_id, session_title, agent, .. } in hits {
        let Some(id) = &*session_id else { continue };
        if !known.contains_key(id) {
            let agent = context.store.session(id)?.map(|session| session.agent);
            known.insert(id, (memstore::sessions::title(context, id)?, agent));
        }
        (*session_title, *agent) = known[id].clone();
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

    /// Tells whether the hit is an entry, in memory or in the archive. Its id is then the entry's.
    pub fn is_entry(&self) -> bool {
        matches!(self.kind, Kind::Memory | Kind::Archive)
            && self.origin.is_none()
            && self.id.len() == Scope::ID_CHARS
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

    /// Names the hit's session, if its text is stored: `session 1a2b3c4d: Speed up the cart`, or `Codex session …`.
    pub fn session(&self) -> Option<String> {
        let agent = self.agent.and_then(other_agent).map(|name| format!("{name} ")).unwrap_or_default();
        Some(format!(
            "{agent}session {}: {}",
            self.session_id.as_ref()?.short(),
            self.session_title.as_ref()?
        ))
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
            is_by_meaning_alone: false,
            session_id: item.session,
            session_title: None,
            agent: None,
            message_id: item.message_id,
            role: item.role,
            author: item.author,
            origin: item.origin,
            files: item.files,
        }
    }
}
