//! Answers "has this been forgotten?" for every reader: the search index, the brief, recall and maintenance.
//!
//! The store builds a `Forgotten` from the database. Hooks get one from the caches that the store writes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::journals::Block;
use crate::memory::decisions::Logged;
use crate::{Layout, SessionId, Sketch, Time, files, text};

/// The share of an entry's words that a text needs to say the same. In the entry's own session it needs less.
const SAME_FROM: f32 = 0.6;
const SAME_IN_SESSION_FROM: f32 = 0.4;

#[derive(Debug, Default)]
pub struct Forgotten {
    /// The sessions that were forgotten or opted out.
    pub sessions: Vec<SessionId>,
    /// The keys of the projects that were forgotten whole, each with the time of that.
    pub projects: Vec<(String, Time)>,
    pub entries: Vec<Tombstone>,
}

/// A text that a reader has found, with what is known of its source.
#[derive(Clone, Copy, Default)]
pub struct Passage<'a> {
    pub text: &'a str,
    pub time: Time,
    /// Is `None` for a file that forgetting a project moves away, since what is there now is not forgotten.
    pub project_key: Option<&'a str>,
    pub session: Option<&'a SessionId>,
    pub message_id: Option<&'a str>,
    pub topic_file: Option<&'a Path>,
}

/// Stands for an entry that has left a memory file. It holds only hashes of the entry's words.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tombstone {
    /// The entry's key. Of a purged entry nothing else is known.
    #[serde(default)]
    pub key: String,
    pub words: Sketch,
    pub left_at: Time,
    /// Is set when the user took it out, and not a model or a clean-up.
    pub by_user: bool,
    /// Is set when another wording has taken its place, whoever wrote that.
    #[serde(default)]
    pub was_replaced: bool,
    /// The session and the message that it was learnt from.
    pub origin: Option<(SessionId, String)>,
    /// Has a `topic_hash` for each of its topic files.
    pub topics: Vec<String>,
}

impl Forgotten {
    /// Tells whether the passage's session or project is forgotten. Not even a search may show it then.
    pub fn hides(&self, passage: Passage) -> bool {
        let covers =
            |(key, up_to): &(String, Time)| passage.project_key == Some(key) && passage.time <= *up_to;
        passage.session.is_some_and(|session| self.sessions.contains(session))
            || self.projects.iter().any(covers)
    }

    /// Tells whether the passage is hidden, or would bring back an entry that the user took out. A search may
    /// find the second kind, but it is never injected or sent to a model.
    pub fn suppresses(&self, passage: Passage) -> bool {
        self.hides(passage) || self.has_tombstone_for(passage, true)
    }

    /// Tells whether the passage says what an entry said that a model or a clean-up has taken out since.
    pub fn outdates(&self, passage: Passage) -> bool {
        self.has_tombstone_for(passage, false)
    }

    /// Tells whether a decision that was logged at this time is an entry which has been replaced since.
    pub(crate) fn overrules(&self, choice: &str, time: Time) -> bool {
        let choice = Sketch::of(choice);
        self.entries.iter().filter(|entry| entry.was_replaced && time <= entry.left_at).any(|entry| {
            // An entry with a topic file may be only the start of a long choice.
            let says_no_more = choice.share_in(&entry.words) >= 1.0 || !entry.topics.is_empty();
            entry.words.is_about_the_same(&choice, 1.0) && says_no_more
        })
    }

    fn has_tombstone_for(&self, passage: Passage, by_user: bool) -> bool {
        let mut entries = self.entries.iter().filter(|entry| entry.by_user == by_user).peekable();
        if entries.peek().is_none() {
            return false;
        }
        let (words, topic) = (Sketch::of(passage.text), passage.topic_file.map(Tombstone::topic_hash));
        entries.any(|entry| {
            let (session, message) =
                entry.origin.as_ref().map(|(session, id)| (session, id.as_str())).unzip();
            let share = if session.is_some() && session == passage.session {
                SAME_IN_SESSION_FROM
            } else {
                SAME_FROM
            };
            // What the user took out stays hidden in any phrasing. What was replaced must not hide its correction.
            let says_it = || {
                entry.words.share_in(&words) >= share
                    && (by_user || entry.words.is_about_the_same(&words, share))
            };
            topic.as_ref().is_some_and(|topic| entry.topics.contains(topic))
                || message.is_some() && message == passage.message_id
                || passage.time <= entry.left_at && says_it()
        })
    }
}

impl<'a> Passage<'a> {
    /// Describes a journal's block, without its text.
    pub fn of_journal(block: &'a Block, project_key: Option<&'a str>) -> Self {
        Self { time: block.time, session: block.session.as_ref(), project_key, ..Self::default() }
    }
}

impl Tombstone {
    pub fn cache_path(layout: &Layout, memory_file: &Path) -> PathBuf {
        layout.memory_cache(memory_file, "retired")
    }

    pub fn load_cached(layout: &Layout, memory_file: &Path) -> Vec<Self> {
        files::read_cache(&Self::cache_path(layout, memory_file))
    }

    pub fn topic_hash(file: &Path) -> String {
        text::fingerprint(files::name_of(file))
    }
}

impl Logged {
    /// Tells whether a later decision replaces this one, or its entry was replaced, as when Claude edits it.
    pub fn is_outdated(&self, forgotten: &Forgotten) -> bool {
        self.is_replaced || forgotten.overrules(&self.choice, self.time.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str = "Deploy the billing service with blue green switching";

    fn at(hour: u32) -> Time {
        format!("2026-03-04T{hour:02}:00:00Z").parse().unwrap()
    }

    fn session(digit: char) -> SessionId {
        "00000000-0000-4000-8000-000000000000".replace('0', &digit.to_string()).parse().unwrap()
    }

    fn said(text: &str, hour: u32) -> Passage<'_> {
        Passage { text, time: at(hour), ..Passage::default() }
    }

    fn without_entry(by_user: bool) -> Forgotten {
        let entry = Tombstone {
            key: String::new(),
            words: Sketch::of(ENTRY),
            left_at: at(12),
            by_user,
            was_replaced: !by_user,
            origin: Some((session('1'), "m1".into())),
            topics: vec![Tombstone::topic_hash(Path::new("./deploy.md"))],
        };
        Forgotten { entries: vec![entry], ..Forgotten::default() }
    }

    #[test]
    fn a_forgotten_session_is_hidden_at_any_time_and_a_project_only_up_to_its_time() {
        let (own, other) = (session('1'), session('2'));
        let forgotten = Forgotten {
            sessions: vec![own.clone()],
            projects: vec![("shop".into(), at(12))],
            entries: Vec::new(),
        };
        let cases = [
            (Some(&own), None, 20, true),
            (Some(&other), None, 11, false),
            (None, Some("shop"), 12, true),
            (None, Some("shop"), 13, false),
            (None, Some("blog"), 11, false),
        ];
        for (session, project_key, hour, is_hidden) in cases {
            let passage = Passage { session, project_key, ..said("anything", hour) };
            assert_eq!(
                [forgotten.hides(passage), forgotten.suppresses(passage)],
                [is_hidden; 2],
                "{project_key:?} {hour}"
            );
        }
    }

    #[test]
    fn what_the_user_took_out_is_suppressed_but_can_be_searched_for_and_said_again() {
        let forgotten = without_entry(true);
        assert!(forgotten.suppresses(said(ENTRY, 11)));
        assert!(forgotten.suppresses(said("Never deploy the billing service with blue green switching", 11)));
        assert!(!forgotten.hides(said(ENTRY, 11)) && !forgotten.outdates(said(ENTRY, 11)));
        assert!(!forgotten.suppresses(said(ENTRY, 13)));
        assert!(!forgotten.suppresses(said("", 11)));
    }

    #[test]
    fn fewer_words_are_enough_in_the_entrys_own_session() {
        let (forgotten, passage) = (without_entry(true), said("We deploy the billing service today", 11));
        assert!(forgotten.suppresses(Passage { session: Some(&session('1')), ..passage }));
        assert!(!forgotten.suppresses(Passage { session: Some(&session('2')), ..passage }));
        assert!(!forgotten.suppresses(passage));
    }

    #[test]
    fn its_message_and_its_topic_file_are_suppressed_whatever_they_say() {
        let (forgotten, passage) = (without_entry(true), said("other words", 20));
        assert!(forgotten.suppresses(Passage { message_id: Some("m1"), ..passage }));
        assert!(
            forgotten.suppresses(Passage { topic_file: Some(Path::new("/memory/deploy.md")), ..passage })
        );
        assert!(!forgotten.suppresses(Passage { message_id: Some("m2"), ..passage }));
    }

    #[test]
    fn a_replaced_entry_outdates_its_repeats_but_not_its_correction() {
        let forgotten = without_entry(false);
        assert!(forgotten.outdates(said(ENTRY, 11)) && !forgotten.suppresses(said(ENTRY, 11)));
        assert!(!forgotten.outdates(said("Never deploy the billing service with blue green switching", 11)));
        assert!(forgotten.overrules(ENTRY, at(11)) && !forgotten.overrules(ENTRY, at(13)));
    }
}
