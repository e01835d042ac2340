//! Defines this crate's errors. Each message names the cause and the next step.

use std::path::PathBuf;

use memcore::Diagnosis;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] memcore::Error),
    #[error(transparent)]
    Agent(#[from] memagents::Error),
    #[error("{}", self.diagnosis())]
    Database(rusqlite::Error),
    #[error("{}", self.diagnosis())]
    DamagedDatabase(String),
    #[error("{}", self.diagnosis())]
    NewerDatabase(PathBuf),
    #[error("{}", self.diagnosis())]
    NewerRow,
    #[error("{}", self.diagnosis())]
    ReadOnly,
    #[error(transparent)]
    Index(#[from] memindex::Error),
    #[error("there is no transcript for session {0}. `claude-memory sessions` lists the ids.")]
    NoTranscript(String),
    #[error(
        "no entry has the id {0:?}. `claude-memory show` lists the ids, and `show archive` the archived ones."
    )]
    NoEntry(String),
    #[error("{0:?} matches more than one entry. Give more of the id.")]
    AmbiguousId(String),
    #[error("there is no change {0} in this project. `claude-memory history` lists them.")]
    NoChange(i64),
    #[error(
        "the erasing is not finished: another program is reading memcore/state.db, so the old text is still in that file. Close that program and run `claude-memory flush`."
    )]
    NotScrubbed,
    #[error("{}: {}. Nothing was imported: fix that, and import it again.", .0.display(), .1)]
    BadImport(PathBuf, String),
    /// A request that makes sense but cannot be met; the text says why and what to do.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// Gives the cause and the next step apart, for the errors that `doctor` can meet.
    pub fn diagnosis(&self) -> Diagnosis {
        match self {
            Self::Core(error) => error.diagnosis(),
            Self::Database(cause) => Diagnosis::new(
                format!("memcore/state.db: {cause}"),
                "Check the disk's free space and the file's permissions, then try again.",
            ),
            Self::DamagedDatabase(cause) => Diagnosis::new(
                format!("memcore/state.db is damaged ({cause})"),
                "Try again: the next run keeps a copy of it, and recovers everything that can be read.",
            ),
            Self::NewerDatabase(path) => Diagnosis::new(
                format!("{} was written by a newer memcore and was left untouched", path.display()),
                "Update memcore.",
            ),
            Self::NewerRow => Diagnosis::new(
                "memcore/state.db has a row that was written by a newer memcore, and it was left untouched",
                "Update memcore. If no newer one has ever run here, the row is damaged, and `claude-memory flush --rescue` drops it.",
            ),
            Self::ReadOnly => Diagnosis::new(
                "this has to write to Claude Code's folder, which is read-only here, so nothing was changed",
                "If this ran in a sandbox, run it in your own terminal. In Claude Code, /remember and /forget work too. Otherwise check the folder's owner and permissions.",
            ),
            other => Diagnosis::new(other.to_string(), "Fix that, and run this again."),
        }
    }
}

/// A stored value that is well formed but has a shape or a name that this version does not know. Damage seldom
/// leaves a value well formed, so a newer memcore is taken to have written it.
#[derive(Debug, thiserror::Error)]
#[error("a value of an unknown form")]
pub(crate) struct NewerValue;

pub(crate) fn is_newer(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::FromSqlConversionFailure(_, _, cause) if cause.is::<NewerValue>())
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match error {
            _ if is_newer(&error) => Self::NewerRow,
            // Not the cause, which may quote stored text.
            FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) => {
                Self::DamagedDatabase("a row cannot be read".into())
            }
            _ if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)) => {
                Self::DamagedDatabase(error.to_string())
            }
            _ if error.sqlite_error_code() == Some(rusqlite::ErrorCode::ReadOnly) => Self::ReadOnly,
            _ => Self::Database(error),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Core(error.into())
    }
}
