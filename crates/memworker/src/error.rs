//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Model(#[from] memmodel::Failure),
    #[error("{}. {}", .0, .0.advice())]
    Capped(memmodel::Cap),
    #[error(transparent)]
    Service(#[from] memservice::ServiceFailure),
    /// A request that makes sense but cannot be met. The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
}

impl From<memmodel::Error> for Error {
    fn from(error: memmodel::Error) -> Self {
        match error {
            memmodel::Error::Store(error) => Self::Store(error),
            memmodel::Error::Call(failure) => Self::Model(failure),
            memmodel::Error::Capped(cap) => Self::Capped(cap),
            memmodel::Error::Prompt { .. } => Self::Refused(error.to_string()),
        }
    }
}

impl From<memcore::Error> for Error {
    fn from(error: memcore::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}
