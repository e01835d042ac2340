//! Holds what is known about an entry. The record stays after the entry has left its file.

use memcore::memory::{Entry, PIN, caseless_key, entry_key, topic};
use memcore::text::{self, Sketch};
use memcore::{SessionId, Time, redact};
use serde::{Deserialize, Serialize};

use super::Actor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Live,
    Archived,
    /// It was removed by hand, by Claude or by an undo.
    Removed,
    Forgotten,
    /// Only the key, a hash, is left.
    Purged,
}

/// Says how an entry left. Behaviour depends on this, and never on the reason, which a model may have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Departure {
    /// Archived with nothing in its place, as for lack of room.
    SetAside,
    /// Another entry has taken its place.
    Replaced,
    /// Forgotten, deleted or undone.
    TakenOut,
    /// Lost in another writer's rewrite, which the user may not have meant.
    Dropped,
}

/// Says why the user does not want an entry in memory, even if it is said again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserChoice {
    Rejected,
    /// It stands in a file such as CLAUDE.md, and its triggers still act.
    Promoted,
}

/// The words that an entry was learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub session: SessionId,
    pub message_id: String,
    pub said_at: Time,
    pub said_by_user: bool,
    pub evidence: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Redacted, unlike the file, which is the user's.
    pub text: String,
    pub state: State,
    pub author: Actor,
    pub section: Option<String>,
    /// `None` for an entry that was there before us.
    pub since: Option<Time>,
    pub left_at: Option<Time>,
    /// When it had last left, if it has been brought back since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlived: Option<Time>,
    /// Why it left, for people to read.
    pub reason: String,
    /// Is `None` while it is in memory, after a purge, and in a record from version 0.1.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<Departure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_choice: Option<UserChoice>,
    pub origin: Option<Origin>,
    /// The texts that this one superseded or merged.
    pub replaced: Vec<String>,
    pub tags: Vec<String>,
    pub confirmations: u32,
    pub confirmed_at: Option<Time>,
    /// The latest sessions that confirmed it.
    pub confirmed_in: Vec<SessionId>,
    /// Paths in the text that have been seen to exist, so their absence later means something.
    pub known_paths: Vec<String>,
    /// The options of its triggers, while it is out of memory or in an export. Otherwise the rule file has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<String>,
}

impl Record {
    pub(crate) const DELETED: &str = "it was deleted from the file";
    pub(crate) const REJECTED: &str = "you rejected it";

    pub fn found(entry: &Entry, since: Option<Time>) -> Self {
        Self {
            text: redact(&entry.text),
            section: entry.section.as_deref().map(redact),
            since,
            ..Self::default()
        }
    }

    /// Returns when the words behind it were said, or else when it was written.
    pub fn said_at(&self) -> Option<Time> {
        self.origin.as_ref().map(|origin| origin.said_at).or(self.since)
    }

    pub fn leave(&mut self, state: State, departure: Departure, reason: &str, now: Time) {
        (self.state, self.departure, self.user_choice) = (state, Some(departure), None);
        (self.reason, self.left_at) = (reason.to_owned(), Some(now));
    }

    pub(super) fn live_text(&self) -> Option<&str> {
        (self.state == State::Live).then_some(&self.text)
    }

    /// Returns `departure`, or works it out for a record of version 0.1.0, which had only the reason's words.
    pub(crate) fn how_it_left(&self) -> Option<Departure> {
        let is_id = |id: &str| id.len() == 7 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        self.departure.or(match self.state {
            State::Live => None,
            State::Archived if self.reason.strip_prefix("it became ").is_some_and(is_id) => {
                Some(Departure::Replaced)
            }
            State::Archived => Some(Departure::SetAside),
            State::Purged if self.reason.is_empty() => None,
            _ => Some(Departure::TakenOut),
        })
    }

    /// Tells whether it was taken out or superseded, and not only archived for lack of room.
    pub fn no_longer_holds(&self) -> bool {
        self.state != State::Live
            && !matches!(self.how_it_left(), Some(Departure::SetAside | Departure::Dropped))
    }

    pub fn is_pinned(&self) -> bool {
        self.text.contains(PIN) || self.section.as_ref().is_some_and(|heading| heading.contains(PIN))
    }

    /// Tells whether another writer deleted it from its file. No model words the reason for this state.
    pub(crate) fn was_deleted(&self) -> bool {
        self.state == State::Removed && self.reason == Self::DELETED
    }

    /// Tells whether it is a proposal that was rejected, and so has never been in memory.
    pub(crate) fn was_never_added(&self) -> bool {
        self.state == State::Removed && self.reason == Self::REJECTED
    }

    pub fn is_promoted(&self) -> bool {
        self.user_choice == Some(UserChoice::Promoted) && self.state == State::Archived
    }

    pub fn was_dropped(&self) -> bool {
        self.state == State::Removed && self.departure == Some(Departure::Dropped)
    }

    /// Returns only how and when the entry left, without its text.
    pub fn tombstone(&self) -> Self {
        let Self { state, left_at, departure, user_choice, .. } = *self;
        Self { state, left_at, departure, user_choice, reason: self.reason.clone(), ..Self::default() }
    }

    /// Tells whether this live entry was written, confirmed or brought back after the other record of it left.
    pub fn outlasts(&self, other: &Self) -> bool {
        self.confirmed_at.max(self.since) > other.left_at || self.outlived >= other.left_at
    }

    /// Redacts a record that comes from elsewhere.
    pub fn redacted(&self) -> Self {
        let all = |texts: &[String]| texts.iter().map(|text| redact(text)).collect();
        Self {
            text: redact(&self.text),
            reason: redact(&self.reason),
            origin: self.origin.clone().map(|origin| Origin { evidence: redact(&origin.evidence), ..origin }),
            replaced: all(&self.replaced),
            tags: all(&self.tags),
            triggers: all(&self.triggers),
            ..self.clone()
        }
    }

    pub fn revive(&mut self) {
        (self.outlived, self.user_choice) = (self.left_at.or(self.outlived), None);
        (self.state, self.departure, self.reason, self.left_at) = (State::Live, None, String::new(), None);
    }

    /// Tells whether `text` is this entry or a close rewording. One that swaps a word, or says much more, is not.
    pub(crate) fn says(&self, key: &str, text: &str) -> bool {
        const MIN_SIMILARITY: f64 = 0.75;
        /// Is enough where one text only adds words to the other.
        const MIN_SIMILARITY_IF_CONTAINED: f64 = 0.6;
        let (own, new) = (Sketch::with_stop_words(topic::summary(&self.text)), Sketch::with_stop_words(text));
        let is_close = own.says_the_same(&new, MIN_SIMILARITY) || new.says_the_same(&own, MIN_SIMILARITY);
        key == entry_key(text) || is_close && own.similarity(&new) >= MIN_SIMILARITY_IF_CONTAINED
    }

    /// Tells whether learning `text` from `origin` would bring this entry back on words said before it left.
    pub fn forbids(&self, key: &str, text: &str, origin: &Origin) -> bool {
        const MIN_SIMILARITY: f64 = 0.59;
        if self.left_at.is_none_or(|left_at| origin.said_at > left_at) {
            return false;
        }
        let (own, new) = (Sketch::with_stop_words(topic::summary(&self.text)), Sketch::with_stop_words(text));
        let same_words = self.origin.as_ref().is_some_and(|first| {
            let first_quote = text::normalise(&first.evidence);
            let quote = text::normalise(&origin.evidence);
            first.message_id == origin.message_id
                && (first_quote.contains(&quote) || quote.contains(&first_quote))
        });
        let new_key = entry_key(text);
        let is_same = key == new_key || self.state == State::Purged && key == caseless_key(&new_key);
        // What we archived may be followed by a close rewording; what the user removed may not.
        is_same || self.state != State::Archived && (same_words || own.says_the_same(&new, MIN_SIMILARITY))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reasons_words_count_only_in_the_exact_form_that_version_0_1_0_wrote() {
        for (stored, no_longer_holds) in [
            (json!({"state": "archived", "reason": "it became 4be19c2"}), true),
            (json!({"state": "archived", "reason": "it became obsolete"}), false),
            (json!({"state": "archived", "reason": "it became 4be19c2 last week"}), false),
            (json!({"state": "removed", "reason": "it was deleted from the file"}), true),
            (json!({"state": "purged"}), true),
            (json!({"state": "archived", "reason": "it became 4be19c2", "departure": "set_aside"}), false),
            (json!({"state": "archived", "reason": "[erased]", "departure": "replaced"}), true),
        ] {
            let record: Record = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(record.no_longer_holds(), no_longer_holds, "{stored}");
            assert_eq!(record.tombstone().no_longer_holds(), no_longer_holds, "{stored}");
        }
    }
}
