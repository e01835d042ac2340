//! The entries that have left a memory file, cached so that a hook does not offer them again from
//! the talk, journal line or topic file that says the same.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Layout, SessionId, Sketch, Time, files};

/// The share of an entry's words that a text needs to say the same; less in the entry's own session.
const SAME_FROM: f32 = 0.6;
const SAME_IN_SESSION_FROM: f32 = 0.4;

#[derive(Debug, Serialize, Deserialize)]
pub struct Retired {
    pub words: Sketch,
    pub left_at: Time,
    /// Set when the user took it out, as opposed to a model or a clean-up.
    pub by_user: bool,
    /// Set when another wording has taken its place, whoever wrote that.
    #[serde(default)]
    pub was_replaced: bool,
    /// The session and message that it was learnt from.
    pub origin: Option<(SessionId, String)>,
    /// Fingerprints of the names of its topic files.
    pub topics: Vec<String>,
}

impl Retired {
    pub fn path(layout: &Layout, index: &Path) -> PathBuf {
        layout.memory_cache(index, "retired")
    }

    pub fn load(layout: &Layout, index: &Path) -> Vec<Self> {
        files::read_cache(&Self::path(layout, index))
    }

    /// Whether a text from before the entry left says what the entry said.
    pub fn is_echoed_by(&self, words: &Sketch, time: Time, session: Option<&SessionId>) -> bool {
        let is_own = self.origin.as_ref().is_some_and(|(own, _)| Some(own) == session);
        let share = if is_own { SAME_IN_SESSION_FROM } else { SAME_FROM };
        // What the user took out stays hidden in any phrasing. What was replaced must not hide its correction.
        time <= self.left_at
            && if self.by_user {
                self.words.share_in(words) >= share
            } else {
                self.words.is_about_the_same(words, share)
            }
    }

    /// Whether a decision that was logged at this time is this entry, which has been replaced since.
    pub fn overrules(&self, choice: &Sketch, time: Time) -> bool {
        // An entry with a topic file may be only the start of a long choice.
        let says_no_more = choice.share_in(&self.words) >= 1.0 || !self.topics.is_empty();
        self.was_replaced && time <= self.left_at && self.words.is_about_the_same(choice, 1.0) && says_no_more
    }

    pub fn linked_to(&self, topic: &Path) -> bool {
        topic.file_name().is_some_and(|name| self.topics.contains(&Self::topic_name(&name.to_string_lossy())))
    }

    pub fn topic_name(file: &str) -> String {
        crate::text::fingerprint(file.rsplit('/').next().unwrap_or(file))
    }
}
