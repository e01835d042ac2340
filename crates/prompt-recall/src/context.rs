//! Tells what the session's context already holds, so that none of it is offered again.

use std::cell::OnceCell;

use memagents::TranscriptSource;
use membrief::state::ProjectState;
use memcore::files::{self, TextFile};
use memcore::memory::{Document, Entry, Scope, loaded_part};
use memcore::session::{Digest, Shown};
use memcore::transcript::{Cursor, Event, Kind as TurnKind};
use memcore::{Forgotten, Passage, Sketch, Time};
use memhooks::{Hook, MAX_FILE_MB};
use memindex::{EntryPlace, Filter, Item, Kind, SessionKind};

/// A text is a repeat if another has this share of its words.
const REPEAT_FROM: f32 = 0.8;
const MOSTLY_SHOWN_FROM: f32 = 0.6;
/// A longer transcript is past its first prompt, and is not read.
const MAX_OPENING_BYTES: u64 = 100_000;

/// The session's context. Files are read only when a hit needs them, because most prompts have no hit.
pub struct Context<'a> {
    pub hook: &'a Hook,
    pub now: Time,
    pub shown: Shown,
    /// Has for each scope its entries' ids, and whether each is within the client's load limit.
    entries: [OnceCell<Vec<(String, bool)>>; 2],
    has_auto_memory: OnceCell<bool>,
    is_first_prompt: OnceCell<bool>,
    forgotten: OnceCell<Forgotten>,
}

impl<'a> Context<'a> {
    pub fn load(hook: &'a Hook) -> Self {
        let shown = Shown::load(&hook.layout, &hook.session);
        Self {
            hook,
            now: hook.environment.now(),
            shown,
            entries: Default::default(),
            has_auto_memory: OnceCell::new(),
            is_first_prompt: OnceCell::new(),
            forgotten: OnceCell::new(),
        }
    }

    /// Returns a filter for this project's items of these kinds, without the turns still in the context.
    pub fn filter(&self, kinds: &[Kind]) -> Filter {
        let Hook { layout, session, project, environment, .. } = self.hook;
        let mut filter = Filter {
            project: Some(project.clone()),
            clones: memcore::clones(layout, project, environment),
            kinds: kinds.to_vec(),
            since: None,
            without: vec![(session.clone(), self.shown.compacted_at.unwrap_or_default())],
            without_kinds: vec![SessionKind::Automatic],
        };
        // Some people work only through an SDK host. Their sessions still recall each other.
        if self.hook.environment.session_attended() {
            filter.without_kinds.push(SessionKind::Unattended);
        }
        if self.shown.is_fork {
            let digest = Digest::load(layout, session);
            // Until the worker has read the fork, any conversation may be the one that it copies.
            if digest.transcript.as_os_str().is_empty() {
                filter.kinds = vec![Kind::Memory];
            }
            filter.without.extend(digest.inherited);
        }
        filter
    }

    /// Tells whether Claude has done nothing yet in this session.
    pub fn is_first_prompt(&self) -> bool {
        *self.is_first_prompt.get_or_init(|| self.has_no_work())
    }

    fn has_no_work(&self) -> bool {
        let Hook { agent, transcript, layout, session, .. } = self.hook;
        let Some(source) = agent.transcripts_in_hooks() else {
            return !self.shown.is_fork && !Digest::load(layout, session).has_reply();
        };
        let mut has_begun = transcript.metadata().is_ok_and(|file| file.len() > MAX_OPENING_BYTES);
        if !has_begun {
            // A slash command such as `/model` may come before the first prompt.
            let is_work =
                |kind: TurnKind| !kind.is_user() && !matches!(kind, TurnKind::Skill | TurnKind::Title);
            let mut visit = |event| has_begun |= matches!(event, Event::Turn(turn) if is_work(turn.kind));
            // The transcript does not exist before the first prompt.
            let _ = source.read(transcript, &Cursor::default(), MAX_OPENING_BYTES, &mut visit);
        }
        !has_begun
    }

    /// Tells whether this is a journal line or a note about the conversation that Claude is in.
    pub fn is_about_this_session(&self, item: &Item) -> bool {
        let is_before_compaction = self.shown.compacted_at.is_some_and(|time| item.time < time);
        item.session.as_ref() == Some(&self.hook.session)
            && (item.kind == Kind::Session || !is_before_compaction)
    }

    /// Tells whether this memory was written after the client read the files.
    pub fn is_newer_than_context(&self, item: &Item) -> bool {
        item.kind == Kind::Memory
            && !item.undated
            && self.shown.loaded_at.is_some_and(|time| item.time > time)
    }

    pub fn has_shown(&self, id: &str, words: &Sketch) -> bool {
        // The brief shows a journal's lines one by one, and only the start of a topic file.
        let parts = Sketch::union(self.shown.lines().iter().filter(|line| repeats(line, words)));
        self.shown.ids.iter().any(|shown| shown == id)
            || words.share_in(&parts) >= MOSTLY_SHOWN_FROM
            || self.shown.lines().iter().any(|line| repeats(words, line))
    }

    /// Tells whether the client has loaded this entry. Returns `None` if its file no longer has it.
    pub fn is_loaded(&self, item: &Item, scope: Scope) -> Option<bool> {
        let Hook { layout, project, agent, .. } = self.hook;
        let parse =
            || Document::parse(TextFile::read_text(&scope.memory_file(layout, project)).unwrap_or_default());
        let is_within_load_limit = match current_place(item) {
            Some(place) => place.is_within_load_limit,
            None => {
                let entries = self.entries[scope as usize].get_or_init(|| {
                    let document = parse();
                    let loaded_length = document.loaded_length();
                    let live = |entry: &Entry| (scope.id(&entry.key), entry.span.end <= loaded_length);
                    document.entries().iter().map(live).collect()
                });
                entries.iter().find(|(id, _)| *id == item.id)?.1
            }
        };
        Some(
            agent.loads_memory()
                && (scope == Scope::Global || is_within_load_limit && self.has_auto_memory()),
        )
    }

    fn has_auto_memory(&self) -> bool {
        let Hook { layout, project, environment, .. } = self.hook;
        *self.has_auto_memory.get_or_init(|| project.has_auto_memory(layout, environment))
    }

    /// Returns the text that the client has loaded from both files.
    pub fn loaded_memory(&self) -> String {
        let Hook { layout, project, agent, .. } = self.hook;
        if !agent.loads_memory() {
            return String::new();
        }
        let [own, global] = Scope::ALL
            .map(|scope| TextFile::read_text(&scope.memory_file(layout, project)).unwrap_or_default());
        global + "\n" + if self.has_auto_memory() { loaded_part(&own) } else { "" }
    }

    /// Tells whether this text of an item is forgotten, or says what an entry said that has left memory since.
    pub fn is_forgotten(&self, item: &Item, text: &str) -> bool {
        let Hook { layout, project, .. } = self.hook;
        let forgotten =
            self.forgotten.get_or_init(|| ProjectState::load(layout, project).forgotten(layout, project));
        let passage = Passage { text, time: item.time, ..Passage::default() };
        if item.kind == Kind::Memory {
            // A clean-up archives for lack of room, which leaves a topic file or a decision as true as it was.
            let topic_file = item.files.first().map(AsRef::as_ref);
            return forgotten.suppresses(Passage { text: &item.text, topic_file, ..passage });
        }
        let (session, message_id) = (item.session.as_ref(), item.message_id.as_deref());
        let key = (item.kind != Kind::Session).then(|| project.key());
        let passage = Passage { session, message_id, project_key: key.as_deref(), ..passage };
        forgotten.suppresses(passage) || item.kind != Kind::Command && forgotten.outdates(passage)
    }
}

/// Returns where the index saw an entry, unless its file has changed since, or is too large for a hook.
pub fn current_place(item: &Item) -> Option<&EntryPlace> {
    let place = item.place.as_ref()?;
    let file = item.files.first()?.metadata().ok()?;
    (files::stamp(&file) == place.stamp && file.len() <= MAX_FILE_MB << 20).then_some(place)
}

pub fn repeats(text: &Sketch, other: &Sketch) -> bool {
    text.is_about_the_same(other, REPEAT_FROM)
}
