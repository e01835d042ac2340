//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Client(#[from] memmodel::Failure),
    /// A request that makes sense but cannot be met. The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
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
