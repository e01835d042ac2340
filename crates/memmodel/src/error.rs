//! Errors whose messages name the cause and the next step.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] memstore::Error),
    #[error(transparent)]
    Call(#[from] crate::Failure),
    #[error("{}. {}", .0, crate::cap_advice(.0))]
    Capped(String),
    /// A prompt file that the settings name cannot be used.
    #[error("{0}")]
    Prompt(String),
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
