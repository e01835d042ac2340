//! Lists the coding agents that memcore knows.

use std::path::PathBuf;

use memcore::{Layout, SessionId};
use serde::{Deserialize, Serialize};

use crate::{HookDialect, TranscriptSource, claude_code};

/// The program that ran a session. Data that was stored without one is Claude Code's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    #[default]
    ClaudeCode,
}

impl Agent {
    pub const ALL: [Self; 1] = [Self::ClaudeCode];

    /// Returns the agent's two adapters. It is inlined so that a hook links only the one that it uses.
    #[inline(always)]
    fn adapters(self) -> (&'static dyn TranscriptSource, &'static dyn HookDialect) {
        match self {
            Self::ClaudeCode => (&claude_code::Transcripts, &claude_code::Hooks),
        }
    }

    #[inline]
    pub fn transcripts(self) -> &'static dyn TranscriptSource {
        self.adapters().0
    }

    #[inline]
    pub fn hooks(self) -> &'static dyn HookDialect {
        self.adapters().1
    }

    /// Finds the agent that has a transcript of this session, and that transcript.
    pub fn find_transcript(session: &SessionId, layout: &Layout) -> Option<(Self, PathBuf)> {
        Self::ALL.into_iter().find_map(|agent| Some((agent, agent.transcripts().find(session, layout)?)))
    }
}
