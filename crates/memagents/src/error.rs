//! Defines this crate's errors. Each message names the cause and the next step.

use std::io;
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] memcore::Error),
    #[error("{path} is outside {config}. Only transcripts inside {agent}'s folder are read.{fix}")]
    ForeignTranscript { path: PathBuf, config: PathBuf, agent: &'static str, fix: &'static str },
    #[error(
        "its input is not a hook's JSON ({0}). Claude Code runs this program; by hand, use claude-memory."
    )]
    HookInput(serde_json::Error),
    #[error("cannot start {0}: {1}. Install memcore again.")]
    NoWorker(PathBuf, io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Core(error.into())
    }
}
