//! Follows the queue of prompts that were typed while Claude worked.
//!
//! Clients up to 2.1.80 record such a prompt only as an `enqueue` with the text, and a `remove` without
//! it when Claude is given the prompt. The cursor keeps where the text is, so that a purge has one place
//! fewer to reach.

use std::collections::VecDeque;

use memcore::text;
use serde::{Deserialize, Serialize};

const MAX_PROMPTS: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Waiting {
    /// The offset of the `enqueue` line in the transcript.
    offset: u64,
    fingerprint: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PromptQueue {
    waiting: VecDeque<Waiting>,
    /// Fingerprints of the prompts that became turns at their `remove`. A record may still repeat them.
    taken: VecDeque<String>,
}

impl PromptQueue {
    pub fn enqueue(&mut self, words: &str, offset: u64) {
        push(&mut self.waiting, Waiting { offset, fingerprint: text::fingerprint(words) });
    }

    /// Returns the offset of the prompt that Claude was given: the one with these words, or the oldest.
    pub fn remove(&mut self, words: Option<&str>) -> Option<u64> {
        let Waiting { offset, fingerprint } = match words {
            Some(words) => self.withdraw(words)?,
            None => self.waiting.pop_front()?,
        };
        push(&mut self.taken, fingerprint);
        Some(offset)
    }

    /// Notes a prompt that has a record of its own. Returns whether it is not yet a turn.
    pub fn deliver(&mut self, words: &str) -> bool {
        if self.withdraw(words).is_some() || self.taken.is_empty() {
            return true;
        }
        let fingerprint = text::fingerprint(words);
        let repeated = self.taken.iter().position(|taken| *taken == fingerprint);
        repeated.and_then(|at| self.taken.remove(at)).is_none()
    }

    /// Drops the oldest prompt, which starts a turn. Its record may differ, as when several are joined.
    pub fn dequeue(&mut self) {
        self.waiting.pop_front();
        self.start_turn();
    }

    /// Forgets the prompts that were taken, because the same words in a later turn are a new message.
    pub fn start_turn(&mut self) {
        self.taken.clear();
    }

    /// Empties the queue, because the user took the prompts back into the input box.
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    fn withdraw(&mut self, words: &str) -> Option<Waiting> {
        let fingerprint = self.waiting.front().map(|_| text::fingerprint(words))?;
        let at = self.waiting.iter().position(|waiting| waiting.fingerprint == fingerprint)?;
        self.waiting.remove(at)
    }
}

fn push<T>(items: &mut VecDeque<T>, item: T) {
    if items.len() == MAX_PROMPTS {
        items.pop_front();
    }
    items.push_back(item);
}
