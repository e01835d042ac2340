//! Defines this crate's errors. Each message names the file, the cause and the next step.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}. {next}", next = next_step(.0))]
    Io(io::Error),
    #[error("cannot find Claude Code's folder. Set HOME, or CLAUDE_CONFIG_DIR.")]
    NoHome,
    #[error("{0:?} is not a session id. Give the UUID that /status shows in Claude Code.")]
    BadSessionId(String),
    #[error("{0} is not a regular file. Move it away, or put a file in its place.")]
    NotAFile(PathBuf),
    #[error(
        "{0} is reached through a link that leaves the repository's own files, so it is not used. Put a copy in the link's place."
    )]
    UnsafeLink(PathBuf),
    #[error("{path} is over the limit of {limit_mb} MB and was left alone. Split it, or move it away.")]
    TooLarge { path: PathBuf, limit_mb: u64 },
    #[error("{path} is not UTF-8 (see line {line}) and was left alone. Save it as UTF-8.")]
    UnknownEncoding { path: PathBuf, line: usize },
    #[error("{0} is read-only and was left alone. Make it writable to let memcore change it.")]
    ReadOnly(PathBuf),
    #[error("{0} kept changing while it was being saved. Try again.")]
    Contended(PathBuf),
    #[error("another program is still writing {0}, so it was left alone. Try again once that has saved.")]
    BeingWritten(PathBuf),
    #[error("{0}")]
    Settings(String),
}

// Not `#[from]`: the message already holds the cause, which a report would then print twice.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn next_step(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "Check its owner and permissions. In Claude Code's Bash sandbox, run the command in a terminal instead."
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "Free some disk space and try again."
        }
        _ => "Check that path and try again.",
    }
}
