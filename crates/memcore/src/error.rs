//! Defines this crate's errors. Each message names the file, the cause and the next step.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong, and what the user can do about it. `doctor` shows the two apart.
#[derive(Debug, thiserror::Error)]
#[error("{cause}. {fix}")]
pub struct Diagnosis {
    pub cause: String,
    pub fix: String,
}

impl Diagnosis {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", self.diagnosis())]
pub enum Error {
    Io(io::Error),
    NoHome,
    BadSessionId(String),
    NotAFile(PathBuf),
    UnsafeLink(PathBuf),
    TooLarge {
        path: PathBuf,
        limit_mb: u64,
    },
    UnknownEncoding {
        path: PathBuf,
        line: usize,
    },
    ReadOnly(PathBuf),
    Contended(PathBuf),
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

impl Error {
    pub fn diagnosis(&self) -> Diagnosis {
        let file = |path: &PathBuf, cause: &str| format!("{} {cause}", path.display());
        let (cause, fix) = match self {
            Self::Io(error) => (error.to_string(), next_step(error)),
            Self::NoHome => ("cannot find Claude Code's folder".into(), "Set HOME, or CLAUDE_CONFIG_DIR."),
            Self::BadSessionId(id) => {
                (format!("{id:?} is not a session id"), "`claude-memory sessions` lists the ids.")
            }
            Self::NotAFile(path) => {
                (file(path, "is not a regular file"), "Move it away, or put a file in its place.")
            }
            Self::UnsafeLink(path) => (
                file(
                    path,
                    "is reached through a link that leaves the repository's own files, so it is not used",
                ),
                "Put a copy in the link's place.",
            ),
            Self::TooLarge { path, limit_mb } => (
                file(path, &format!("is over the limit of {limit_mb} MB and was left alone")),
                "Split it, or move it away.",
            ),
            Self::UnknownEncoding { path, line } => (
                file(path, &format!("is not UTF-8 (see line {line}) and was left alone")),
                "Save it as UTF-8.",
            ),
            Self::ReadOnly(path) => {
                (file(path, "is read-only and was left alone"), "Make it writable to let memcore change it.")
            }
            Self::Contended(path) => (file(path, "kept changing while it was being saved"), "Try again."),
            Self::BeingWritten(path) => (
                format!("another program is still writing {}, so it was left alone", path.display()),
                "Try again when it has finished.",
            ),
            Self::Settings(problem) => (
                problem.trim_end_matches('.').into(),
                "Run `claude-memory config list` to see every problem.",
            ),
        };
        Diagnosis::new(cause, fix)
    }
}

fn next_step(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "Check its owner and permissions. If this ran in a sandbox, run it in your own terminal instead."
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "Free some disk space and try again."
        }
        _ => "Check that path and try again.",
    }
}
