//! Detects rewinds. The client leaves abandoned records in place, and gives the next prompt the same parent
//! as the first abandoned one.

use std::collections::VecDeque;

use memcore::text;
use serde::{Deserialize, Serialize};

/// Prompts further back than this are behind many compactions, where the client cannot rewind to.
const MAX_PROMPTS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Prompt {
    parent: String,
    own: String,
    seq: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rewinds {
    prompts: VecDeque<Prompt>,
}

impl Rewinds {
    /// Returns the `seq` of the earlier prompt that the record `own` replaces, if it replaces one.
    pub fn abandoned_by(&mut self, own: &str, parent: &str) -> Option<u64> {
        let (own, parent) = (text::fingerprint(own), text::fingerprint(parent));
        let at = self.prompts.iter().rposition(|prompt| prompt.parent == parent && prompt.own != own)?;
        self.prompts.drain(at..).next().map(|prompt| prompt.seq)
    }

    pub fn record_prompt(&mut self, own: &str, parent: &str, seq: u64) {
        if self.prompts.len() == MAX_PROMPTS {
            self.prompts.pop_front();
        }
        let (own, parent) = (text::fingerprint(own), text::fingerprint(parent));
        self.prompts.push_back(Prompt { parent, own, seq });
    }
}
