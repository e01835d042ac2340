//! Lists the coding agents that memcore knows, and chooses each one's adapters.
//!
//! Hooks must stay small, so they reach no adapter through a trait object that has more than they need.

use std::path::PathBuf;

use memcore::settings::OtherAgent;
use memcore::{Environment, Layout, SessionId, Settings};
use serde::{Deserialize, Serialize};

use crate::claude_code::hooks::Payload;
use crate::{HookDialect, HookInput, Response, Result, TranscriptSource, claude_code, codex, gemini};

/// The program that ran a session. Data that was stored without one is Claude Code's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    #[default]
    ClaudeCode,
    Codex,
    Gemini,
}

impl From<OtherAgent> for Agent {
    fn from(agent: OtherAgent) -> Self {
        match agent {
            OtherAgent::Codex => Self::Codex,
            OtherAgent::Gemini => Self::Gemini,
        }
    }
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Gemini];

    /// Returns the name that people know it by.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// Returns the name for the one who answers in it.
    pub fn assistant(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini",
        }
    }

    /// Returns its name in `history.agents`, unless it is Claude Code.
    pub fn as_other(self) -> Option<OtherAgent> {
        match self {
            Self::ClaudeCode => None,
            Self::Codex => Some(OtherAgent::Codex),
            Self::Gemini => Some(OtherAgent::Gemini),
        }
    }

    /// Tells whether the user wants this agent's sessions in memory.
    pub fn is_on(self, settings: &Settings) -> bool {
        self == Self::ClaudeCode || settings.history.agents.iter().any(|agent| Self::from(*agent) == self)
    }

    /// Tells whether it puts MEMORY.md and global memory into a session by itself.
    pub fn loads_memory(self) -> bool {
        self == Self::ClaudeCode
    }

    pub fn transcripts(self) -> &'static dyn TranscriptSource {
        match self {
            Self::ClaudeCode => &claude_code::Transcripts,
            Self::Codex => &codex::Transcripts,
            Self::Gemini => &gemini::Transcripts,
        }
    }

    /// Returns the reader if hooks have it. For another agent they make do with what the worker has read.
    pub fn transcripts_in_hooks(self) -> Option<impl TranscriptSource> {
        (self == Self::ClaudeCode).then_some(claude_code::Transcripts)
    }

    /// Finds the agent that has a transcript of this session, and that transcript.
    pub fn find_transcript(session: &SessionId, layout: &Layout) -> Option<(Self, PathBuf)> {
        Self::ALL.into_iter().find_map(|agent| Some((agent, agent.transcripts().find(session, layout)?)))
    }

    /// Decodes a hook's input, and tells from it which agent runs the hook. Incomplete JSON gives an
    /// `Error::HookInput` for which `is_eof` holds.
    pub fn decode_hook(json: &[u8], layout: &Layout, environment: &Environment) -> Result<(Self, HookInput)> {
        let payload = Payload::parse(json)?;
        if codex::Hooks::has_sent(&payload) {
            Ok((Self::Codex, codex::Hooks::decode(payload, layout)?))
        } else {
            Ok((Self::ClaudeCode, claude_code::Hooks::decode(payload, layout, environment)?))
        }
    }

    /// See [`HookDialect::encode`].
    pub fn encode(self, response: Response) -> String {
        if self == Self::Codex { codex::Hooks.encode(response) } else { claude_code::Hooks.encode(response) }
    }

    /// See [`HookDialect::own_words`].
    pub fn own_words(self, prompt: &str) -> Option<String> {
        if self == Self::Codex {
            codex::Hooks.own_words(prompt)
        } else {
            claude_code::Hooks.own_words(prompt)
        }
    }
}
