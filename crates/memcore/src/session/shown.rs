//! Records what we have put into a session's context since it started or was last compacted.

use std::io;

use serde::{Deserialize, Serialize};

use crate::{Layout, SessionId, Sketch, Time, files};

const MAX_LINES: usize = 500;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    lines: Vec<Sketch>,
    /// The ids of the items that were shown.
    pub ids: Vec<String>,
    /// What was said before this has left the context.
    pub compacted_at: Option<Time>,
    /// When the client last read the memory files. It does not notice later entries.
    pub loaded_at: Option<Time>,
    /// The `LastLine` of the session's notes as Claude last saw them.
    pub notes_line: u64,
    /// Whether the context began as a copy of another session's.
    pub is_fork: bool,
    /// Whether `ids` covers the brief that the context began with.
    pub had_brief: bool,
}

impl Shown {
    /// Loads the record. If it is missing or damaged, something may be shown twice.
    pub fn load(layout: &Layout, session: &SessionId) -> Self {
        files::read_cache(&layout.shown(session))
    }

    pub fn save(&self, layout: &Layout, session: &SessionId) -> io::Result<()> {
        files::replace_cache(&layout.shown(session), &serde_json::to_vec(self)?)
    }

    /// Returns the record for a fork, which has what this session was shown but none of its notes.
    pub fn for_fork(self) -> Self {
        Self { compacted_at: None, notes_line: 0, is_fork: true, ..self }
    }

    pub fn add(&mut self, text: &str) {
        self.lines.extend(text.lines().filter(|line| !line.is_empty()).map(Sketch::of));
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        self.ids.drain(..self.ids.len().saturating_sub(MAX_LINES));
    }

    pub fn lines(&self) -> &[Sketch] {
        &self.lines
    }
}
