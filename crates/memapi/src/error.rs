//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Job(memworker::Error),
    #[error("{0} has no session yet. Use Claude Code there first, or name another folder with --project.")]
    NoSession(std::path::PathBuf),
    /// A request that makes sense but cannot be met. The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
}

impl From<memworker::Error> for Error {
    fn from(error: memworker::Error) -> Self {
        match error {
            memworker::Error::Store(error) => Self::Store(error),
            other => Self::Job(other),
        }
    }
}

impl From<memmodel::Error> for Error {
    fn from(error: memmodel::Error) -> Self {
        memworker::Error::from(error).into()
    }
}

impl From<memcore::Error> for Error {
    fn from(error: memcore::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<memindex::Error> for Error {
    fn from(error: memindex::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}

impl Error {
    pub(crate) fn is_broken_settings(&self) -> bool {
        matches!(self, Self::Store(memstore::Error::Core(memcore::Error::Settings(_))))
    }
}
