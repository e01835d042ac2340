//! Reads the memories that the client has not loaded: topic files, decisions, late entries and imports.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use memcore::extra_notes::{ExtraNote, NoteSource};
use memcore::files::{self, TextFile};
use memcore::memory::decisions::{self, Logged};
use memcore::memory::{Category, Document, Entry, Scope, topic};
use memcore::{Passage, Time, redact, text};
use serde::{Deserialize, Serialize};

use crate::inputs::BriefInputs;
use crate::relevance::Relevance;
use crate::session_keywords::{SessionKeywords, stems};
use crate::state::{Annotation, Annotations};
use crate::{BriefRequest, Host, Item, Profile, Section};

/// Only this much of a text is scored, because the start of a topic file says what it is about.
const SCORED_CHARS: usize = 2_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    /// The text as the brief would show it.
    pub text: String,
    /// The file that has the whole text, relative to the memory folder. For an extra note, its origin.
    pub file: String,
    pub kind: String,
    pub time: Option<Time>,
    /// Pins and the user's feedback do not decay.
    pub is_lasting: bool,
    pub is_stale: bool,
    pub matches_git: bool,
    /// Set when the client has loaded an entry that says the same.
    pub is_loaded: bool,
    #[serde(rename = "is_supplement")]
    pub is_extra_note: bool,
    /// This and the next three are its `Relevance`. Flattening that would add to the size of the hook.
    pub tag_relevance: f64,
    pub content_relevance: f64,
    pub content_quality: f64,
    pub conversation_relevance: Option<f64>,
    #[serde(skip)]
    pub(crate) git_keywords: usize,
}

#[derive(Default)]
pub(crate) struct Collected {
    pub candidates: Vec<Candidate>,
    /// The texts of the entries that the client loads.
    pub loaded: Vec<String>,
    pub confirmed_feedback: Vec<String>,
    /// Whether there are entries that the worker has not seen come or go.
    pub has_unseen_entries: bool,
    pub warnings: Vec<String>,
}

struct Collector<'a> {
    request: &'a BriefRequest<'a>,
    inputs: &'a BriefInputs,
    profile: Profile,
    session: Option<SessionKeywords>,
    git_stems: Vec<String>,
    found: Collected,
}

struct Topic {
    text: String,
    modified: Option<Time>,
}

impl Candidate {
    pub(crate) fn with_relevance(self, relevance: Relevance) -> Self {
        let Relevance { tag_relevance, content_relevance, content_quality, conversation_relevance } =
            relevance;
        Self { tag_relevance, content_relevance, content_quality, conversation_relevance, ..self }
    }

    pub(crate) fn item(&self, now: Time) -> Item {
        let age = self.time.map_or("age unknown".into(), |time| text::age(time, now));
        let stale = if self.is_stale { ", names a file that is gone" } else { "" };
        let label = format!("{age}{}{}{stale}", if self.file.is_empty() { "" } else { ", " }, self.file);
        Item { label, time: self.time, ..Item::new(Section::Memory, self.text.clone()) }
    }
}

/// Collects every candidate. `paths` are the memory folder's own files.
pub(crate) fn collect(
    request: &BriefRequest,
    inputs: &BriefInputs,
    paths: &[PathBuf],
    sources: &[NoteSource],
) -> Collected {
    let BriefRequest { layout, project, environment, .. } = request;
    let profile = Profile::detect(project);
    let left_off =
        inputs.left_off.iter().flat_map(|left_off| [&left_off.text].into_iter().chain(&left_off.blockers));
    let left_off = left_off.map(String::as_str).collect::<Vec<_>>().join(" ");
    let session =
        SessionKeywords::at_start(inputs.branch.as_deref().unwrap_or_default(), &left_off, &profile.name);
    let git_stems = stems(&inputs.git.keywords);
    let mut collector =
        Collector { request, inputs, profile, session, git_stems, found: Collected::default() };

    let logs = [project.memory_file(), project.archive(), project.decisions()];
    let read_topic = |path: &PathBuf| {
        (path.clone(), Topic { text: collector.read_public(path), modified: files::modified(path) })
    };
    // Collecting would link a sort into the hook.
    let mut topics = BTreeMap::new();
    topics.extend(paths.iter().filter(|path| !logs.contains(path)).map(read_topic));
    let log = paths.iter().find(|path| **path == project.decisions());
    let mut logged = decisions::parse(&log.map(|path| collector.read_public(path)).unwrap_or_default());
    let mut linked = HashSet::new();
    for scope in Scope::ALL {
        let path = scope.memory_file(layout, project);
        let document = Document::parse(collector.read(&path));
        if document.text().is_empty() && path.metadata().is_ok_and(|file| file.len() > 0) {
            // It could not be read. If that was for its size, its annotations are as large.
            continue;
        }
        let notes = files::read_cache::<Annotations>(&Annotations::path(layout, &path));
        let loaded_length = match scope {
            _ if request.host == Host::Other => 0,
            Scope::Global => usize::MAX,
            Scope::Project if project.has_auto_memory(layout, environment) => document.loaded_length(),
            Scope::Project => 0,
        };
        collector.found.has_unseen_entries |= notes.entries.len() > document.entries().len();
        for entry in document.entries() {
            let links = if scope == Scope::Project { topic::links(&entry.text) } else { Vec::new() };
            let own = links.iter().filter_map(|link| topics.get_key_value(&project.memory.join(&link.file)));
            let own: Vec<_> = own.filter(|(path, _)| linked.insert(*path)).collect();
            let is_own = |decision: &mut Logged| scope == Scope::Project && decision.is_about(&entry.text);
            let decision = logged.extract_if(.., is_own).last();
            collector.found.has_unseen_entries |= !notes.entries.contains_key(&entry.key);
            let note = notes.entries.get(&entry.key).cloned().unwrap_or_default();
            collector.add_entry(entry, entry.span.end <= loaded_length, note, &own, decision);
        }
    }
    let forgotten = &inputs.forgotten;
    for (path, topic) in topics.iter().filter(|(path, _)| !linked.contains(path)) {
        if !forgotten.suppresses(Passage { topic_file: Some(path), ..Passage::default() }) {
            collector.add(topic_candidate(path, topic, request), &topic::with_description(&topic.text), &[]);
        }
    }
    for decision in logged.into_iter().filter(|decision| !decision.is_outdated(forgotten)) {
        let time = decision.time.unwrap_or_default();
        if !forgotten.suppresses(Passage { text: &decision.choice, time, ..Passage::default() }) {
            collector.add_decision(Candidate::default(), decision, &[]);
        }
    }
    sources.iter().for_each(|source| collector.add_source(source));
    collector.found
}

impl Collector<'_> {
    fn add_source(&mut self, source: &NoteSource) {
        let key = source.is_foreign.then(|| self.request.project.key());
        for ExtraNote { origin: file, kind, tags, time, text, .. } in source.read(&mut self.found.warnings) {
            let note =
                Passage { time: time.unwrap_or_default(), project_key: key.as_deref(), ..Passage::default() };
            let lines =
                text.lines().filter(|text| !self.inputs.forgotten.suppresses(Passage { text, ..note }));
            let text = lines.collect::<Vec<_>>().join("\n");
            if !text.ends_with(':') {
                let candidate = Candidate { file, kind, time, is_extra_note: true, ..Candidate::default() };
                self.add(candidate, &text, &tags);
            }
        }
    }

    /// Reads a file without its `<private>` spans. Later only parts are redacted, which may lack the tags.
    fn read_public(&mut self, path: &Path) -> String {
        memcore::markdown_without_private(&self.read(path)).into_owned()
    }

    fn read(&mut self, path: &Path) -> String {
        TextFile::read_text(path)
            .inspect_err(|error| self.found.warnings.push(error.to_string()))
            .unwrap_or_default()
    }

    /// Adds an entry's topic files and decision, and the entry itself if the client has not loaded it.
    fn add_entry(
        &mut self,
        entry: &Entry,
        is_loaded: bool,
        note: Annotation,
        topics: &[(&PathBuf, &Topic)],
        decision: Option<Logged>,
    ) {
        let is_feedback = entry.category() == Some(Category::Feedback);
        let preferences = &self.request.settings.preferences;
        if is_feedback && preferences.enabled && note.confirming_sessions >= preferences.min_sessions {
            self.found.confirmed_feedback.push(text::one_line(&redact(topic::summary(&entry.text))));
        }
        self.found.loaded.extend(is_loaded.then(|| topic::summary(&entry.text).to_owned()));
        let kind = entry.category().map(Category::name);
        let own = Candidate {
            kind: kind.unwrap_or_default().to_owned(),
            time: note.time,
            is_lasting: entry.pinned || is_feedback,
            // Claude has the choice, and can open the log or the topic file for its reasons.
            is_loaded: is_loaded && (decision.is_some() || entry.category() == Some(Category::Decision)),
            is_stale: self.inputs.state.stale.0.contains(&entry.key),
            ..Candidate::default()
        };
        for (path, topic) in topics {
            let file = topic_candidate(path, topic, self.request);
            let kind = kind.map_or(file.kind, str::to_owned);
            let time = own.time.or(file.time);
            let lead = if is_loaded || topics.len() > 1 { "" } else { topic::summary(&entry.text) };
            let body = topic::current(topic::body(&topic.text));
            let has_lead = body.contains(lead.trim_end_matches('…'));
            let content = if has_lead { body.to_owned() } else { format!("{lead} — {body}") };
            let is_lasting = own.is_lasting || file.is_lasting;
            let candidate = Candidate { kind, time, file: file.file, is_lasting, ..own.clone() };
            self.add(candidate, &content, &note.tags);
        }
        match decision {
            Some(decision) if !decision.reasons.is_empty() => self.add_decision(own, decision, &note.tags),
            _ if is_loaded || !topics.is_empty() || decisions::is_pointer(&entry.text) => {}
            _ => self.add(own, &topic::unlinked(&entry.text), &note.tags),
        }
    }

    fn add_decision(&mut self, entry: Candidate, decision: Logged, tags: &[String]) {
        // The log's date is the decision's, where the entry's may be only when we first saw it.
        let (file, time) = (decisions::FILE_NAME.into(), decision.time.or(entry.time));
        let candidate = Candidate { kind: "decision".into(), file, time, ..entry };
        let sentence = |line: &str| format!("{}. ", line.trim_end_matches('.'));
        self.add(candidate, &decision.text().lines().map(sentence).collect::<String>(), tags);
    }

    /// Adds a candidate. Its text is redacted and shortened later, if it is shown.
    fn add(&mut self, candidate: Candidate, content: &str, tags: &[String]) {
        let content = text::shorten(content.trim(), SCORED_CHARS);
        if !content.contains(char::is_alphanumeric) {
            return;
        }
        let own_tags = [&self.profile.name, &self.profile.language].into_iter().filter(|tag| !tag.is_empty());
        let tags: Vec<String> = own_tags.chain(tags).cloned().collect();
        let lower = content.to_lowercase();
        let is_word_start = |at: usize| !lower[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
        let starts_word = |keyword: &String| {
            lower.contains(keyword) && lower.match_indices(keyword).any(|(at, _)| is_word_start(at))
        };
        let relevance = Relevance::of(&content, &tags, &self.profile, self.session.as_ref());
        self.found.candidates.push(Candidate {
            git_keywords: self.git_stems.iter().filter(|keyword| starts_word(keyword)).count(),
            text: content,
            ..candidate.with_relevance(relevance)
        });
    }
}

fn topic_candidate(path: &Path, topic: &Topic, request: &BriefRequest) -> Candidate {
    let kind = topic::kind(&topic.text).unwrap_or_default().to_lowercase();
    Candidate {
        file: text::one_line(&memcore::files::slashed(
            path.strip_prefix(&request.project.memory).unwrap_or(path),
        )),
        is_lasting: matches!(kind.as_str(), "feedback" | "user"),
        time: topic.modified,
        kind,
        ..Candidate::default()
    }
}
